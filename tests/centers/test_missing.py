"""Distances run over the columns that an object has."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from reference import centers as reference

Data = usc.UncertainData
EXACTLY_K = [usc.k_means, usc.k_median, usc.k_center]
METHODS = [*EXACTLY_K, usc.k_center_bicriteria, usc.k_center_constant_factor]
KINDS = {
    "points": lambda x: Data.from_points(x, 0.8),
    "gaussian": lambda x: Data.from_gaussian(x, 0.3),
    "correlated": lambda x: Data.from_gaussian(
        x, cov=np.tile(0.05 + 0.05 * np.eye(x.shape[1]), (len(x), 1, 1))
    ),
    "intervals": lambda x: Data.from_intervals(x - 0.3, x + 0.3),
    "samples": lambda x: Data.from_samples(np.stack([x - 0.3, x + 0.3], axis=1), [0.3, 0.6]),
}


def blobs(n, d, k, missing, seed=0):
    """Centers that are apart in every column, and points around them with holes."""
    rng = np.random.default_rng(seed)
    truth = 10.0 * np.column_stack([rng.permutation(k) for _ in range(d)])
    points = truth[rng.integers(k, size=n)] + rng.normal(size=(n, d))
    return truth, np.where(rng.random((n, d)) < missing, np.nan, points)


def error(truth, result):
    return reference.distances(truth, result.centers).min(axis=1).mean()


@pytest.mark.parametrize(("n", "d", "k"), [(4000, 2, 3), (6000, 7, 6), (40_000, 13, 12)])
@pytest.mark.parametrize("metric", [None, *reference.METRICS[:3]])
def test_holes_do_not_drag_centers(metric, n, d, k):
    truth, points = blobs(n, d, k, 0.5)
    method, options = (usc.k_median, {"metric": metric}) if metric else (usc.k_means, {})
    result = method(points, k, n_init=1, random_state=0, **options)
    assert error(truth, result) < 0.2
    table = reference.distances(points, result.centers, result.metric)
    empty = np.isnan(points).all(axis=1)
    assert_array_equal(result.labels, np.where(empty, -1, table.argmin(axis=1)))
    assert result.cost == pytest.approx((table.min(axis=1) ** (1 if metric else 2)).sum())


@pytest.mark.parametrize("metric", [None, *reference.METRICS[:3]])
def test_a_bound_needs_no_complete_row(metric):
    truth, points = blobs(300, 12, 3, 0.5)
    method, options = (usc.k_median, {"metric": metric}) if metric else (usc.k_means, {})
    result = method(points, 3, n_init=1, certify=True, random_state=0, **options)
    assert 0.4 * result.cost < result.lower_bound <= result.cost
    assert error(truth, result) < 1.5


@pytest.mark.parametrize("seed", range(8))
def test_no_center_stays_locked_in_a_column(seed):
    rng = np.random.default_rng(seed)
    truth = rng.uniform(-10, 10, (60, 12))
    points = truth[rng.integers(60, size=30_000)] + rng.normal(size=(30_000, 12))
    points[rng.random(points.shape) < 0.5] = np.nan
    result = usc.k_means(points, 60, n_init=1, random_state=seed)
    assert result.cost < usc.expected_cost(points, truth, "means")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("assigned", [True, False])
@pytest.mark.parametrize("method", EXACTLY_K)
def test_empty_rows_move_nothing(method, assigned, kind):
    truth, points = blobs(60, 3, 2, 0.3)
    points = points[~np.isnan(points).all(axis=1)]
    padded = np.insert(points, [0, 0, 9, len(points)], np.nan, axis=0)
    empty = np.isnan(padded).all(axis=1)
    options = {"assigned": assigned, "n_init": 1, "random_state": 0}
    clean, result = (method(KINDS[kind](x), 2, **options) for x in (points, padded))
    assert error(truth, result) < 2
    assert_array_equal(result.centers, clean.centers)
    assert result.cost == clean.cost
    assert_array_equal(result.labels[~empty], clean.labels)
    assert_array_equal(result.labels[empty], -1)
    assert_array_equal(result.predict(KINDS[kind](padded)) < 0, empty)
    assert_array_equal(result.sizes, clean.sizes)
    assert "4 objects with nothing measured" in repr(result)


@pytest.mark.parametrize("kind", ["points", "gaussian", "samples"])
@pytest.mark.parametrize("method", METHODS)
def test_a_location_with_holes_is_completed_from_its_cluster(method, kind):
    truth, points = blobs(100, 4, 3, 0.6)
    points[np.arange(100), np.arange(100) % 4] = np.nan
    data = KINDS[kind](points)
    options = {"n_init": 1} if method in EXACTLY_K else {}
    result = method(
        data[:40] if kind == "gaussian" else data,
        3,
        candidates="locations",
        random_state=0,
        **options,
    )
    assert error(truth, result) < 3
    chosen = (data._pdfs.values if kind == "samples" else points)[result.center_indices]
    assert not np.isnan(chosen).all(axis=1).any()
    assert_array_equal(np.where(np.isnan(chosen), np.nan, result.centers), chosen)


@pytest.mark.parametrize("objective", ["means", "median", "center"])
@pytest.mark.parametrize("metric", reference.METRICS)
def test_cost_is_that_of_all_worlds(backend, metric, objective):
    for seed in range(15):
        rng = np.random.default_rng(seed)
        whole = reference.random_instance(seed, metric)
        instance = reference.with_holes(whole, rng)
        centers = 0.9 * whole.places[-2:]
        for labels in (None, rng.integers(len(centers), size=len(whole.samples))):
            cost = usc.expected_cost(
                instance.data, centers, objective, labels=labels, metric=metric
            )
            assert cost == pytest.approx(instance.cost(centers, objective, labels), rel=1e-7)


@pytest.mark.parametrize("kind", ["gaussian", "correlated", "intervals"])
@pytest.mark.parametrize("objective", ["means", "median", "center"])
@pytest.mark.parametrize("metric", reference.METRICS[:3])
def test_cost_of_continuous_pdfs_is_that_without_the_column(metric, objective, kind):
    points, centers = np.random.default_rng(0).normal(size=(2, 5, 3))
    options = {"labels": np.arange(5), "metric": metric, "random_state": 0}
    expected = usc.expected_cost(KINDS[kind](points[:, 1:]), centers[:, 1:], objective, **options)
    points[:, 0] = np.nan
    cost = usc.expected_cost(KINDS[kind](points), centers, objective, **options)
    assert cost.sampled == expected.sampled
    assert cost == pytest.approx(expected, rel=5e-3 if cost.sampled else 1e-9)


def test_samples_that_differ_in_their_holes_weigh_each_column_by_its_own_samples():
    samples = [[[0, 0], [0, np.nan]], [[2, 3], [2, 3]]]
    assert_allclose(usc.k_means(Data.from_samples(samples), 1).centers, [[1, 2]])


def test_a_latitude_or_a_longitude_alone_counts_on_the_sphere():
    truth, points = blobs(1500, 2, 3, 0.4)
    shift = np.array([20, 170])
    result = usc.k_median(points + shift, 3, metric="haversine", n_init=1, random_state=0)
    assert reference.distances(truth + shift, result.centers, "haversine").min(axis=1).max() < 25


@pytest.fixture(scope="module")
def first():
    """The centers from the first back end that ran."""
    return {}


def test_every_back_end_and_thread_count_gives_the_same_bits(backend, first):
    points = blobs(7000, 7, 5, 0.4)[1]
    points[0, 0] = 1e40
    for method in EXACTLY_K:
        for threads in (1, 2):
            centers = method(points, 7, n_init=1, n_threads=threads, random_state=0).centers
            assert_array_equal(centers, first.setdefault(method, centers))


def test_only_an_empty_row_may_have_no_label():
    points = [[1, np.nan], [np.nan, np.nan]]
    assert usc.expected_cost(points, [[0, 0]], "median", labels=[0, -1]) == 1
    with pytest.raises(ValueError, match=r"-1 only where nothing was measured.*position 0"):
        usc.expected_cost(points, [[0, 0]], "median", labels=[-1, -1])


@pytest.mark.filterwarnings("ignore:values are missing")
@pytest.mark.parametrize(
    "method",
    [
        lambda x: usc.proclus(x, 3, 3, random_state=0),
        lambda x: usc.fdbscan(x, 2, min_samples=1),
        lambda x: usc.stability(x, lambda world: world[:, 0] > world[:, 0].mean(), n_worlds=3),
    ],
)
def test_empty_rows_move_nothing_in_the_other_methods(method):
    points = blobs(200, 5, 3, 0)[1]
    labels = method(np.r_[np.full((50_000, 5), np.nan), points]).labels
    assert_array_equal(labels[:50_000], -1)
    assert_array_equal(labels[50_000:], method(points).labels)
