import numpy as np
import pytest
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import UncertainData, plot

# Not valid as Matplotlib's mathematics, which raises when it is drawn.
NAMES = ["$\\oops$", "b", "c"]


@pytest.fixture(scope="module")
def found():
    """One cluster, of the first 40 of 60 objects, in the first and last column."""
    rng = np.random.default_rng(0)
    values = rng.uniform(0, 100, (60, 3))
    values[:40, ::2] = rng.normal([20, 70], 0.1, (40, 2))
    frame = dict(zip(NAMES, values.T, strict=True))
    data = UncertainData.from_frame(frame, NAMES, (0.1, 0.2))
    result = usc.hypercube_clustering(data, 1.5, min_support=0.5, partition=True, random_state=0)
    assert [c.objects.tolist() for c in result.clusters] == [list(range(40))]
    return result, data, values


def points(ax):
    return [c.get_offsets().data for c in ax.collections if isinstance(c, PathCollection)]


def test_scatter_picks_the_named_columns_and_owns_up_to_thinning(found, ax):
    result, data, values = found
    assert plot.scatter(result, data, ["c", 0], max_objects=25, zoom=False, ax=ax) is ax
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("c", NAMES[0])
    assert {tuple(p) for p in np.vstack(points(ax))} < {tuple(p) for p in values[:, [2, 0]]}
    assert [text.get_text() for text in ax.texts] == ["25 of 60 objects shown"]


def test_scatter_finds_the_columns_that_part_the_clusters(ax):
    values = np.random.default_rng(0).normal(size=(40, 4))
    values[::2, 1::2] += 20
    plot.scatter(usc.k_means(values, 2, random_state=0), values, ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x1", "x3")


def test_a_cluster_is_shown_in_its_subspace_with_the_given_bars(found, ax):
    result, data, values = found
    plot.cluster(result, data, 0, ax=ax)
    assert {ax.get_xlabel(), ax.get_ylabel()} == {NAMES[0], "c"}
    x = values[:40, NAMES.index(ax.get_xlabel())]
    across = [c for c in ax.collections if isinstance(c, LineCollection)][-2]
    assert_allclose(np.array(across.get_segments())[:, :, 0], x[:, None] + [-0.1, 0.2])
    assert np.ptp(ax.get_xlim()) < 2


def test_the_grid_fills_the_relevant_cells(found, ax):
    plot.cluster_columns(*found[:2], ax=ax)
    cells = ax.collections[0].get_array()
    assert cells.mask.tolist() == [[False, True, False]]
    assert cells.max() < 0.05


def test_bands_include_the_uncertainty(ax):
    data = UncertainData.from_gaussian(np.zeros((50, 2)), 1.0)
    plot.parallel_coordinates(usc.k_means(data, 1), data, ax=ax)
    heights = ax.collections[-1].get_paths()[0].vertices[:, 1]
    # One sigma each way, on an axis that reaches 2.33 sigma each way.
    assert np.ptp(heights) == pytest.approx(1 / 2.33, abs=0.05)


def test_parallel_coordinates_mark_relevant_columns(found, ax):
    plot.parallel_coordinates(*found[:2], ax=ax)
    assert ax.lines[0].get_markevery() == [True, False, True]
    assert [label.get_text() for label in ax.get_xticklabels()] == NAMES


def test_a_map_is_not_cut_at_the_date_line(ax):
    data = UncertainData.from_samples([[[10, 178], [10, -178]], [[12, 179], [12, -179]]])
    plot.centers(usc.k_median(data, 1, metric="haversine", random_state=0), data, ax=ax)
    samples, center = points(ax)
    assert np.ptp(samples[:, 0]) == 4
    assert samples[:, 0].min() <= center[0, 0] <= samples[:, 0].max()


def test_the_cost_curve_is_sorted_by_k(found, ax):
    results = [usc.k_means(found[2], k, certify=True, random_state=0) for k in (2, 1)]
    cost, bound = plot.cost_curve(results, ax=ax).lines
    assert_array_equal(cost.get_xydata(), [[r.k, r.cost] for r in results[::-1]])
    assert_array_equal(bound.get_ydata(), [r.lower_bound for r in results[::-1]])


@pytest.mark.parametrize(
    "values", [[[1.0]], [[1.0, np.nan], [1.0, 2], [1.0, np.nan]], [[1.7e9, 0], [1.7e9 + 5, 0]]]
)
def test_awkward_data_is_drawn(values, ax):
    data = UncertainData.from_gaussian(values, 0.01)
    subspaces = usc.hypercube_clustering(data, 10, min_support=0.5, random_state=0)
    for draw in (plot.cluster_columns, plot.parallel_coordinates, plot.profile):
        own = ax.figure.add_subplot()
        assert draw(subspaces, data, ax=own) is own
    for draw in (plot.scatter, plot.cluster):
        assert draw(subspaces, data, ax=ax) is ax
    assert plot.centers(usc.k_means(data, 1), data, ax=ax) is ax
    assert plot.corner(subspaces, data, figure=ax.figure) is ax.figure


def test_a_result_without_clusters_is_drawn_as_such(found, ax):
    data = found[1]
    empty = usc.hypercube_clustering(data, 1e-6, min_support=0.5, random_state=0)
    assert plot.cluster_columns(empty, data, ax=ax).texts[0].get_text() == "no clusters"
    assert plot.profile(empty, data, ax=Figure().subplots()).get_title() == "no clusters"
    assert not plot.parallel_coordinates(empty, data, ax=ax).lines
    assert len(points(plot.scatter(empty, data, ax=ax))[0]) == 60
    with pytest.raises(ValueError, match="no clusters"):
        plot.cluster(empty, data, ax=ax)


def test_mistakes_are_named(found):
    result, data, _ = found
    with pytest.raises(ValueError, match="pass the data that was clustered"):
        plot.scatter(result, data[:5])
    with pytest.raises(ValueError, match="columns names the column 'z'"):
        plot.scatter(result, data, ["z", "b"])
    with pytest.raises(TypeError, match="result must be"):
        plot.scatter(data, result)
    with pytest.raises(TypeError, match="must hold centers"):
        plot.centers(result, data)


def test_the_map_shows_weights_and_unused_sites():
    clients, sites = np.array([[0.0, 0], [1, 0], [9, 9]]), np.array([[0.0, 1], [5, 5], [9, 8]])
    table = usc.UncertainData.from_distances(np.linalg.norm(clients[:, None] - sites, axis=2))
    for ax in (
        usc.plot.centers(usc.k_median(table, 2, sample_weight=[1, 2, 4]), clients, sites=sites),
        usc.plot.centers(
            usc.k_median(clients, 2, candidates=sites, sample_weight=[1, 2, 4]), clients
        ),
    ):
        points, unused, _ = ax.collections
        assert (points.get_sizes() / points.get_sizes()[0]).tolist() == [1, 2, 4]
        assert unused.get_offsets().tolist() == [[5, 5]]
