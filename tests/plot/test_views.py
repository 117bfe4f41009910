"""What is in view and in front, and the marks for errors, limits and covariances."""

import io
from types import SimpleNamespace

import astropy.units as u
import numpy as np
import pytest
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from numpy.testing import assert_allclose

import usc_native as usc
from usc_native import UncertainData, plot


@pytest.fixture(scope="module")
def field():
    """A slanted cluster of the first 150 objects, in a field with far outliers."""
    rng = np.random.default_rng(0)
    values = rng.normal(0, 10, (1500, 3))
    values[:150] = rng.multivariate_normal([5, -3, 0], 0.04 * (0.3 * np.eye(3) + 0.7), 150)
    values[-2:] = [[60] * 3, [-60] * 3]
    data = UncertainData.from_gaussian(values * u.km, 0.02, feature_names=list("abc"))
    result = usc.subspace_clustering(data, random_state=0)
    assert [len(cluster) for cluster in result.clusters] == [pytest.approx(150, abs=3)]
    return result, data


def layers(ax):
    return [c for c in ax.collections if isinstance(c, PathCollection)]


def outlines(ax):
    angles = np.linspace(0, 2 * np.pi, 20)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    ellipses = [x for x in ax.patches if isinstance(x, Ellipse)]
    return [
        ax.transData.inverted().transform(x.get_transform().transform(circle)) for x in ellipses
    ]


def distances(outline, center, covariance):
    offsets = outline - center
    return np.sqrt(np.einsum("ij,jk,ik->i", offsets, np.linalg.inv(covariance), offsets))


def test_the_cluster_fills_the_view_in_front_of_a_faint_field(field, ax):
    result, data = field
    plot.scatter(result, data, ["a", "b"], ax=ax)
    background, members = layers(ax)
    assert background.get_zorder() < members.get_zorder()
    assert background.get_facecolor()[:, 3].max() < members.get_facecolor()[:, 3].min()
    for (low, high), own in zip((ax.get_xlim(), ax.get_ylim()), data.mean[:150].T, strict=False):
        assert high - low < 3 * np.ptp(own)
        assert low < own.min() < own.max() < high
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("a [km]", "b [km]")


def test_without_zoom_everything_is_in_view(field, ax):
    plot.scatter(*field, zoom=False, ax=ax)
    assert np.ptp(ax.get_xlim()) > 120
    assert not ax.texts


def test_a_members_outlier_is_left_out_of_view_and_counted(ax):
    values = np.random.default_rng(0).uniform(size=(100, 2))
    values[0] = 50
    plot.scatter(usc.k_means(values, 1), values, ax=ax)
    assert ax.get_xlim()[1] < 2
    assert ax.texts[0].get_text() == "99 of 100 objects shown"
    assert plot.centers(usc.k_center(values, 1, n_init=1), values, ax=ax).get_xlim()[1] > 50


def test_subspace_ellipses_are_contours_of_the_covariance(field, ax):
    result, data = field
    cluster, pair = result.clusters[0], [2, 0]
    plot.cluster(result, data, 0, pair, ax=ax)
    for sigma, outline in zip((1, 2), outlines(ax), strict=True):
        own = cluster.covariance[np.ix_(pair, pair)]
        assert_allclose(distances(outline, cluster.center[pair], own), sigma)


def test_mixture_ellipses_are_contours_for_columns_of_any_scales(ax):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(200, 2)) @ [[1, -0.8], [0, 0.5]] + 9 * (np.arange(200) % 2)[:, None]
    scale = np.array([1e-9, 1e9])
    result = usc.gaussian_mixture(values * scale, 2, covariance="full", random_state=0)
    plot.scatter(result, values * scale, ellipses=3, ax=ax)
    for outline, mean, own in zip(outlines(ax), result.means, result.covariances, strict=True):
        assert_allclose(distances(outline / scale, mean / scale, own / np.outer(scale, scale)), 3)


def test_thinning_keeps_a_small_cluster_whole_and_the_pdf_small():
    result = SimpleNamespace(labels=np.r_[np.zeros(30, dtype=int), np.full(199_970, -1)])
    values = np.random.default_rng(0).normal(size=(200_000, 2))
    ax = plot.scatter(result, values, ax=Figure().subplots())
    assert [len(layer.get_offsets()) for layer in layers(ax)] == [9970, 30]
    ax.figure.savefig(pdf := io.BytesIO(), format="pdf")
    assert pdf.tell() < 150_000


def test_tied_values_are_jittered_and_the_axis_says_so(ax):
    values = np.column_stack([np.arange(60) % 2, np.linspace(0, 1, 60)])
    plot.scatter(usc.k_means(values, 1), values, ax=ax)
    drawn = layers(ax)[0].get_offsets()
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("x0, jittered", "x1")
    assert len(np.unique(drawn[:, 0])) == 60
    assert_allclose(np.column_stack([drawn[:, 0].round(), drawn[:, 1]]), values)


def test_a_corner_plot_has_every_pair_once(field):
    result, data = field
    figure = plot.corner(result, data, figure=Figure())
    panels = {x.get_subplotspec().num1: x for x in figure.axes}
    assert sorted(panels) == [0, 3, 4, 6, 7, 8]
    members = result.clusters[0].objects
    for place, pair in {3: [0, 1], 6: [0, 2], 7: [1, 2]}.items():
        drawn = layers(panels[place])[-1].get_offsets().tolist()
        assert sorted(drawn) == sorted(data.mean[members][:, pair].tolist())
        assert panels[place].get_xlim() == panels[4 * pair[0]].get_xlim()
    heights, edges, _ = panels[0].patches[1].get_data()
    counts, _ = np.histogram(data.mean[members, 0], edges)
    assert_allclose(heights, counts / counts.sum())
    assert [panels[x].get_xlabel() for x in (6, 7, 8)] == ["a [km]", "b [km]", "c [km]"]


def test_a_profile_gives_means_in_the_users_units_and_bars_in_deviations(ax):
    values = np.array([[100.0, 7], [104, 7], [200, 1], [204, 1]])
    data = UncertainData.from_points(values * u.m, feature_names=["$\\oops$", "b"]).standardize()
    result = usc.k_means(data, 2, random_state=0)
    plot.profile(result, data, result.labels[[0, 2]], ax=ax)
    assert [x.get_text() for x in ax.get_yticklabels()] == ["$\\oops$ [m]", "b [m]"]
    assert [float(x.get_text()) for x in ax.texts] == [152, 102, 202, 4, 7, 1]
    unit = np.diff(ax.get_xticks(minor=True))[0] / 2
    bars = np.array([[bar.get_width() for bar in group] for group in ax.containers]) / unit
    assert_allclose(bars, np.array([[-50, 3], [50, -3]]) / values.std(axis=0))


def test_a_profile_weighs_objects(ax):
    values, weights = np.array([[0.0], [10], [100], [110]]), [9, 1, 1, 9]
    result = SimpleNamespace(labels=np.array([0, 0, 1, 1]))
    plot.profile(result, values, sample_weight=weights, ax=ax)
    assert [float(x.get_text()) for x in ax.texts] == [55, 1, 109]


def test_bic_is_drawn_for_a_search_and_for_a_list(ax):
    values = np.random.default_rng(0).normal(size=(100, 1)) + 9 * (np.arange(100) % 2)[:, None]
    searched = usc.gaussian_mixture(values, random_state=0)
    curve, ring = plot.bic_curve(searched, ax=ax).lines
    assert dict(curve.get_xydata()) == searched.bic_by_components
    assert ring.get_xdata() == [2]
    fits = [usc.gaussian_mixture(values, k, covariance="full", random_state=0) for k in (3, 1)]
    curve = plot.bic_curve(fits, ax=ax).lines[2]
    assert curve.get_xydata().tolist() == [[1, fits[1].bic], [3, fits[0].bic]]
    with pytest.raises(TypeError, match="gaussian_mixture"):
        plot.bic_curve(usc.k_means(values, 2))
