import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import usc_native as usc
from usc_native.datasets import make_uneven_errors


@pytest.fixture(scope="module")
def points():
    return make_uneven_errors(600, 12, 4, cluster_dimensions=4, wide=0, random_state=0)[0].mean


def naive_labels(points, clusters):
    if not clusters:
        return np.full(len(points), -1)
    gaps = [np.ma.masked_invalid(abs(points[:, c.dimensions] - c.center)) for c in clusters]
    distances = np.stack([gap.mean(axis=1).filled(np.nan) for gap in gaps], axis=1)
    inside = (distances <= [c.radius for c in clusters]).any(axis=1)
    return np.where(inside, np.nan_to_num(distances, nan=np.inf).argmin(axis=1), -1)


@pytest.mark.parametrize(("n", "missing"), [(1500, 0), (1500, 0.1), (30_000, 0)])
def test_finds_projected_clusters(n, missing):
    data, hidden = make_uneven_errors(n, 20, 5, wide=0, noise=0, missing=missing, random_state=1)
    scores = [usc.metrics.e4sc(hidden, usc.proclus(data, 5, 6, random_state=s)) for s in range(5)]
    assert np.median(scores) > 0.98


@given(
    seed=st.integers(0, 2**32),
    n=st.integers(1, 300),
    d=st.integers(1, 20),
    missing=st.sampled_from([0, 0.2, 0.9]),
)
def test_labels_follow_from_the_clusters(seed, n, d, missing):
    rng = np.random.default_rng(seed)
    points, new = np.where(rng.random((2, n, d)) < missing, np.nan, rng.standard_t(2, (2, n, d)))
    k, average = rng.integers(1, min(n, 8) + 1), rng.integers(1, d + 1)
    found = usc.proclus(points, k, average, random_state=seed)
    np.testing.assert_array_equal(found.labels, naive_labels(points, found.clusters))
    np.testing.assert_array_equal(found.predict(new), naive_labels(new, found.clusters))
    assert sum(len(c.dimensions) for c in found.clusters) <= k * average
    for label, cluster in enumerate(found.clusters):
        assert len(cluster) > 0
        assert np.isfinite(cluster.center).all()
        np.testing.assert_array_equal(cluster.objects, np.flatnonzero(found.labels == label))


@pytest.mark.parametrize("average", [1, 2, 3.5, 12])
def test_dimensions_add_up(points, average):
    sizes = [len(c.dimensions) for c in usc.proclus(points, 4, average, random_state=0).clusters]
    assert sum(sizes) == 4 * average
    assert min(sizes) >= min(average, 2)


def test_more_clusters_than_measured_rows():
    points = np.full((20, 2), np.nan)
    points[:2] = [[0, 0], [5, 5]]
    labels = usc.proclus(points, 8, 2, random_state=0).labels
    assert sorted(labels[:2]) == [0, 1]
    assert (labels[2:] == -1).all()


def test_far_objects_are_outliers(points):
    assert usc.proclus(points, 4, 4, random_state=0).predict(points[:1] + 1000).tolist() == [-1]


def test_same_on_any_thread_count_and_back_end(backend):
    data = make_uneven_errors(25_000, missing=0.05, random_state=0)[0]
    found = usc.proclus(data, 8, 6, random_state=0, n_threads=2)
    usc._core.use_backend("portable")
    expected = usc.proclus(data, 8, 6, random_state=0, n_threads=1)
    np.testing.assert_array_equal(found.labels, expected.labels)
    assert [c.radius for c in found.clusters] == [c.radius for c in expected.clusters]


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x * 2.0**1015,
        lambda x: x * 2.0**-1000,
        lambda x: x + 1.7e9,
        lambda x: np.column_stack([np.full(len(x), 1e300), x, np.full(len(x), np.nan)]),
    ],
)
def test_units_and_useless_columns_do_not_matter(points, change):
    expected = usc.proclus(points, 4, 4, random_state=0).labels
    np.testing.assert_array_equal(
        usc.proclus(change(points), 4, 4, random_state=0).labels, expected
    )


def test_degenerate_data():
    assert usc.proclus(np.ones((9, 3)), 3, 2).labels.tolist() == [0] * 9
    assert usc.proclus([[1.0, 2.0]], 1, 2).labels.tolist() == [0]
    assert usc.proclus(np.full((4, 3), np.nan), 2, 2).labels.tolist() == [-1] * 4


def test_result_survives_pickling(points):
    found = pickle.loads(pickle.dumps(usc.proclus(points, 4, 4, random_state=0)))
    np.testing.assert_array_equal(found.membership(points), found.labels[:, None] == range(4))
    assert "radius" in repr(found)


def test_bad_parameters_are_named(points):
    with pytest.raises(ValueError, match="k must be at most 600"):
        usc.proclus(points, 601, 4)
    with pytest.raises(ValueError, match="average_dimensions"):
        usc.proclus(points, 4, 13)
