"""Limits, counts, angles and weights in subspace_clustering."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import adjusted_rand_score

import usc_native as usc
from usc_native import UncertainData


def fit(data, **options):
    return usc.subspace_clustering(data, random_state=0, **options)


def censored(values, limit, errors):
    below = values < limit
    return UncertainData.from_gaussian(np.where(below, limit, values), errors, upper_limits=below)


def on_circle(values, turn=0):
    turned = np.column_stack([(values[:, 0] + turn) % 360, values[:, 1:]])
    return UncertainData.from_points(turned).with_period({"x0": 360})


@pytest.mark.parametrize("logged", [False, True])
def test_a_group_wholly_under_a_limit_is_found(logged):
    groups = np.arange(300) % 3
    values = np.random.default_rng(0).normal(np.array([[2, 9], [6, 9], [10, 9]])[groups], 0.5)
    data = censored(values, 4, 0.2)
    result = fit(data.log10() if logged else data)
    assert adjusted_rand_score(groups, result.labels) > 0.97
    hidden = result.clusters[result.labels[0]]
    assert hidden.dimensions.tolist() == [0]
    assert hidden.center[0] < (np.log10(4) if logged else 4)
    # Its members all look alike, which must not pass for precision.
    assert hidden.center_error[0] > 5 * result.clusters[result.labels[1]].center_error[0]


def test_a_cluster_that_a_limit_cuts_is_described_whole():
    groups = np.arange(1200) % 2
    values = np.random.default_rng(1).normal(np.array([[5, 20], [12, 10]])[groups], 1)
    result = fit(censored(values, 5, 0))
    cut = result.clusters[result.labels[0]]
    assert_allclose(cut.center, [5, 20], atol=0.12)
    assert_allclose(cut.spread, 1, atol=0.12)
    assert cut.center_error[0] > cut.center_error[1]


@pytest.mark.parametrize("share", [0.1, 0.6])
@pytest.mark.parametrize("shape", [(300, 2), (100, 40)])
@pytest.mark.parametrize("family", ["uniform", "lognormal"])
def test_censored_noise_has_no_clusters(family, shape, share):
    values = getattr(np.random.default_rng(2), family)(size=shape)
    data = censored(values, np.quantile(values, share), 0.02 * values)
    assert fit(data).clusters == fit(data.log10()).clusters == ()


@pytest.mark.parametrize("columns", [3, 40])
def test_rates_differ_only_where_counts_say_so(columns):
    rng = np.random.default_rng(3)
    people, groups = 10 ** rng.uniform(2, 6, (300, 1)), np.arange(300) % 3
    rates = 10 ** rng.uniform(-3, -2, columns)
    assert fit(UncertainData.from_counts(rng.poisson(people * rates), people)).clusters == ()
    profiles = rates * np.where(np.arange(columns) % 3 == np.arange(3)[:, None], 5, 1)
    result = fit(UncertainData.from_counts(rng.poisson(people * profiles[groups]), people))
    assert len(result.clusters) == 3
    large = people[:, 0] > 3000
    assert adjusted_rand_score(groups[large], result.labels[large]) == 1
    own = result.clusters[result.labels[large][0]]
    assert_allclose(own.center, profiles[groups[large][0], own.dimensions], rtol=0.05)


def test_turning_a_circle_that_clusters_fill_changes_no_label():
    groups = np.arange(600) % 6
    values = np.random.default_rng(4).normal(groups[:, None] * [60, 5], [30, 0.7])
    result, turned = fit(on_circle(values)), fit(on_circle(values, 211.5))
    assert_array_equal(result.labels, turned.labels)
    assert adjusted_rand_score(groups, result.labels) > 0.97
    for group in range(6):
        cluster = turned.clusters[turned.labels[group]]
        assert 0 <= cluster.center[0] < 360
        assert abs((cluster.center[0] - 60 * group - 211.5 + 180) % 360 - 180) < 10
        assert cluster.spread[0] == pytest.approx(30, abs=7)


def test_a_patch_across_the_wrap_gives_what_it_gives_unwrapped():
    values = np.random.default_rng(5).uniform(-3, 3, (800, 3))
    values[:150] *= 0.08
    assert len(fit(values).clusters) == 1
    assert_array_equal(fit(on_circle(values)).labels, fit(values).labels)


@pytest.mark.parametrize("columns", [1, 3])
def test_uniform_angles_have_no_clusters(columns):
    values = np.random.default_rng(6).uniform(0, 360, (1000, columns))
    assert fit(UncertainData.from_points(values).with_period(360)).clusters == ()


@pytest.fixture(scope="module")
def three():
    return np.random.default_rng(7).normal(5 * np.eye(3, 4)[np.arange(300) % 3])


def test_integer_weights_are_repeated_rows(three):
    weights = np.random.default_rng(8).integers(0, 5, 300)
    weighted, repeated = fit(three, sample_weight=weights), fit(three.repeat(weights, axis=0))
    assert len(weighted.clusters) == 3
    assert_array_equal(weighted.labels.repeat(weights), repeated.labels)
    assert_allclose(weighted.score_samples(three), repeated.score_samples(three))
    for own, other in zip(weighted.clusters, repeated.clusters, strict=True):
        for name in ("size", "center", "spread", "center_error"):
            assert_allclose(getattr(own, name), getattr(other, name), rtol=1e-6)


def test_populations_are_no_evidence_and_sizes_are_in_their_unit(three):
    rng = np.random.default_rng(9)
    people = rng.lognormal(10, 1.5, 300)
    assert fit(rng.normal(size=(300, 3)), sample_weight=people).clusters == ()
    result, shares = (
        fit(three, sample_weight=people),
        fit(three, sample_weight=people / people.sum()),
    )
    assert_array_equal(result.labels, shares.labels)
    sizes = sorted(cluster.size for cluster in result.clusters)
    assert_allclose(sizes, np.sort(people.reshape(-1, 3).sum(axis=0)), rtol=0.02)
    assert sum(cluster.size for cluster in shares.clusters) == pytest.approx(1, abs=1e-3)
    between = int(sizes[0] + sizes[1]) // 2
    assert len(fit(three, sample_weight=people, min_size=between).clusters) == 2


@pytest.mark.parametrize("columns", [1, 2])
def test_a_histogram_has_the_clusters_of_its_counts(columns):
    draws = np.random.default_rng(10).normal(
        14 * (np.arange(4000) % 2)[:, None], 3, (4000, columns)
    )
    cells, counts = np.unique(draws.round(), axis=0, return_counts=True)
    assert_allclose(
        [c.size for c in fit(cells, sample_weight=counts).clusters], [2000] * 2, rtol=0.05
    )


def test_bad_weights_are_refused(three):
    with pytest.raises(ValueError, match=r"sample_weight.*row 4"):
        fit(three, sample_weight=np.where(np.arange(300) == 4, -1, 1))
    with pytest.raises(ValueError, match="zero for every object"):
        fit(three, sample_weight=np.zeros(300))


def test_shares_given_as_probabilities_are_pointed_out():
    points = np.random.default_rng(0).normal(np.arange(90)[:, None] % 3 * [9, 5])
    shares = np.full(90, 1 / 90)
    with pytest.warns(UserWarning, match="add up to 1 objects.*sample_weight"):
        fit(UncertainData.from_points(points, shares))
    assert len(fit(points, sample_weight=shares).clusters) == 3
