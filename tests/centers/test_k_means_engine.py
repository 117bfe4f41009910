"""The descent behind `k_means`: its labels, its cost and the optima that it finds."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.cluster import KMeans

import usc_native as usc
from usc_native import _core


def descend(points, k, weights=None, seed=0, threads=1):
    data = usc.UncertainData.from_points(points, weights)
    return usc.k_means(data, k, n_init=1, random_state=seed, n_threads=threads)


def blobs(n, d, count, spread, seed=0):
    random = np.random.default_rng(seed)
    labels = np.arange(n) % count
    centers = random.normal(scale=spread, size=(count, d))
    return centers[labels] + random.standard_normal((n, d)), labels


def cost_of_partition(points, labels):
    groups = [points[labels == label] for label in np.unique(labels)]
    return sum(((group - group.mean(axis=0)) ** 2).sum() for group in groups)


def assert_labels_and_cost_are_exact(points, result, weights=1.0):
    distances = np.stack([((points - center) ** 2).sum(axis=1) for center in result.centers])
    own = distances[result.labels, np.arange(len(points))]
    np.testing.assert_allclose(own, distances.min(axis=0), rtol=1e-13)
    np.testing.assert_allclose(result.cost, (weights * own).sum(), rtol=1e-11)


@pytest.mark.parametrize("d", [1, 2, 3, 4, 5, 6, 7, 8, 9, 18, 67])
@pytest.mark.parametrize("spread", [1, 1e3, 1e7, 1e18])
def test_labels_are_exact_where_single_precision_is_not(backend, d, spread):
    points, labels = blobs(701, d, 3, 1)
    points[labels == 0] += spread
    weights = np.random.default_rng(1).random(len(points))
    assert_labels_and_cost_are_exact(points, descend(points, 19, weights), weights)


@given(
    n=st.integers(1, 150),
    d=st.integers(1, 6),
    k=st.integers(1, 20),
    values=st.integers(1, 5),
    seed=st.integers(0, 1000),
)
def test_small_inputs_end_at_the_means_of_their_clusters(n, d, k, values, seed):
    random = np.random.default_rng(seed)
    points = random.integers(values, size=(n, d)) / 3
    weights = random.choice([0, 1e-9, 0.5, 1], n)
    weights[0] = 1
    k = min(k, n)
    result = descend(points, k, weights, seed)
    assert_labels_and_cost_are_exact(points, result, weights)
    used = np.unique(result.labels[weights > 0])
    assert len(used) == min(k, len(np.unique(points[weights > 0], axis=0)))
    for label in used:
        members = result.labels == label
        mean = np.average(points[members], axis=0, weights=weights[members])
        np.testing.assert_allclose(result.centers[label], mean, atol=1e-9)


@pytest.mark.parametrize(("d", "spread"), [(2, 1), (11, 300)])
def test_threads_and_back_ends_give_the_same_bits(backend, d, spread):
    points, _ = blobs(40_000, d, 5, spread)
    weights = np.random.default_rng(1).random(len(points)) ** 4
    result = descend(points, 12, weights, threads=3)
    _core.use_backend("portable")
    expected = descend(points, 12, weights, threads=1)
    np.testing.assert_array_equal(result.centers, expected.centers)
    np.testing.assert_array_equal(result.labels, expected.labels)
    assert result.cost == expected.cost


@pytest.mark.parametrize("exponent", [-1000, -400, 400, 1000])
def test_magnitude_changes_nothing(exponent):
    points, _ = blobs(6_000, 3, 7, 3)
    plain, scaled = descend(points, 7), descend(np.ldexp(points, exponent), 7)
    np.testing.assert_array_equal(scaled.labels, plain.labels)
    np.testing.assert_array_equal(scaled.centers, np.ldexp(plain.centers, exponent))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("n", "d", "k"), [(200, 2, 10), (30_000, 4, 100), (20_000, 40, 30)])
def test_one_descent_finds_every_separated_cluster(n, d, k, seed):
    points, labels = blobs(n, d, k, 100 / d, seed)
    points += 1.7e9
    result = descend(points, k, seed=seed)
    assert result.cost <= cost_of_partition(points, labels) * (1 + 1e-6)
    assert_labels_and_cost_are_exact(points, result)


@pytest.mark.parametrize("seed", range(4))
def test_lone_outliers_of_any_size_get_centers(seed):
    points, labels = blobs(60_000, 3, 4, 50, seed)
    rows = np.random.default_rng(seed).choice(len(points), 4, replace=False)
    points[rows, 0] = [1e4, -1e8, 1e30, 1e140]
    labels[rows] = 4 + np.arange(4)
    result = descend(points, 8, seed=seed)
    assert result.cost == pytest.approx(cost_of_partition(points, labels))


def test_rare_distinct_points_are_all_found():
    points = np.full((50_000, 2), 0.1)
    points[::9_000, 0] += np.arange(1, 7)
    result = descend(points, 10)
    assert result.cost == 0
    np.testing.assert_array_equal(np.unique(result.centers, axis=0), np.unique(points, axis=0))


@pytest.mark.parametrize("k", [10, 60])
@pytest.mark.parametrize("kind", ["uniform", "overlapping", "heavy", "weighted"])
def test_cost_matches_scikit_learn(kind, k):
    random = np.random.default_rng(2)
    points, _ = blobs(30_000, 5, k, 1.5)
    weights = random.random(len(points)) ** 20 if kind == "weighted" else None
    if kind == "uniform":
        points = random.random(points.shape)
    if kind == "heavy":
        points = random.standard_t(1.5, points.shape)
    peer = KMeans(k, n_init=1, random_state=0).fit(points, sample_weight=weights)
    assert descend(points, k, weights).cost <= 1.005 * peer.inertia_
