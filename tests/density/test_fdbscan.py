import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn.cluster import DBSCAN

import usc_native as usc
from reference import fdbscan as reference

Data = usc.UncertainData


def assert_matches_reference(samples, weights, eps, min_samples, threshold):
    data = Data.from_samples(samples, weights)
    weights = weights or [np.full(len(part), 1 / len(part)) for part in samples]
    probability = reference.closeness(samples, weights, eps)
    labels, core = reference.clusters(probability, data.mean, min_samples, threshold)
    found = usc.fdbscan(data, eps, min_samples=min_samples, threshold=threshold)
    np.testing.assert_array_equal(found.core, core)
    np.testing.assert_array_equal(found.labels, labels)
    return found


def scattered(rng, counts, d, std):
    return [rng.uniform(0, 10, d) + rng.normal(0, std * rng.random(), (s, d)) for s in counts]


@pytest.mark.parametrize(("n", "s"), [(700, 1), (200, 7), (150, 10), (50, 33), (14, 150)])
def test_equals_the_definition(backend, n, s):
    samples = scattered(np.random.default_rng(s), [s] * n, 2, 0.4)
    found = assert_matches_reference(samples, None, 10 / n**0.5, 4, 0.5)
    assert 0 < found.core.sum() < n


def test_equals_the_definition_in_many_columns(backend):
    rng = np.random.default_rng(0)
    means = rng.normal(size=(130, 2)) @ rng.normal(size=(2, 70))
    samples = list(means[:, None] + rng.normal(0, 0.1, (130, 3, 70)))
    assert assert_matches_reference(samples, None, 2.5, 4, 0.5).n_clusters > 1


@pytest.mark.filterwarnings("ignore:values are missing")
@given(
    seed=st.integers(0, 2**32),
    n=st.integers(1, 150),
    d=st.integers(1, 6),
    std=st.sampled_from([0, 0.2, 1, 5]),
    eps=st.sampled_from([0.3, 1, 2, 5, 8]),
    min_samples=st.integers(1, 8),
    threshold=st.sampled_from([1e-6, 0.1, 0.25, 0.5, 0.9, 1]),
    weighted=st.booleans(),
    rounded=st.booleans(),
    gaps=st.booleans(),
)
def test_ragged_weighted_tied_and_missing(
    seed, n, d, std, eps, min_samples, threshold, weighted, rounded, gaps
):
    rng = np.random.default_rng(seed)
    samples = scattered(rng, rng.integers(1, 12, n), d, std)
    if rounded:
        samples = [part.round() for part in samples]
    if gaps:
        samples = [np.where(rng.random(part.shape) < 0.05, np.nan, part) for part in samples]
    weights = [rng.dirichlet(np.ones(len(x))) * rng.choice([1, 1, 0.8, 0.4, 0]) for x in samples]
    assert_matches_reference(samples, weights if weighted else None, eps, min_samples, threshold)


@pytest.mark.parametrize(("d", "eps"), [(1, 0.002), (2, 0.03), (2, 0.3), (8, 0.5)])
def test_is_dbscan_on_points(d, eps):
    points = np.random.default_rng(d).random((3000, d))
    found, peer = usc.fdbscan(points, eps, min_samples=8), DBSCAN(eps, min_samples=8).fit(points)
    np.testing.assert_array_equal(np.flatnonzero(found.core), peer.core_sample_indices_)
    np.testing.assert_array_equal(found.labels[found.core], peer.labels_[found.core])
    np.testing.assert_array_equal(found.labels < 0, peer.labels_ < 0)


def are_neighbours(pair, eps, threshold):
    return usc.fdbscan(pair, eps, min_samples=2, threshold=threshold, random_state=0).core.all()


@pytest.mark.parametrize(("d", "gap"), [(1, 0.9), (2, 0.3), (2, 1.3), (16, 0.5)])
def test_gaussian_probability_is_the_noncentral_chi_square(backend, d, gap):
    std = 0.5 / d**0.5
    pair = Data.from_gaussian([np.zeros(d), np.eye(d)[0] * gap], std)
    exact = stats.ncx2.cdf(1 / (2 * std**2), d, gap**2 / (2 * std**2))
    assert are_neighbours(pair, 1, exact - 0.04)
    assert not are_neighbours(pair, 1, exact + 0.04)


ALONG = np.array([[1, 0.95], [0.95, 1]]) / 4
ACROSS = ALONG * [[1, -1], [-1, 1]]
MEANS = np.array([[0, 0], [0.6, 0.6]])


@pytest.mark.parametrize(
    "pair",
    [
        Data.from_gaussian(MEANS, cov=ACROSS),
        Data.from_gaussian(MEANS, cov=[ALONG, ACROSS]),
        Data.from_gaussian(MEANS, [[0, 0], [0.1, 0.9]], probability=[0.9, 0.7]),
        Data.from_intervals(MEANS - 0.8, MEANS + 0.8),
        Data.from_frame(
            {"x": [0, 1.2], "x_minus": [0.1, 0.9], "x_plus": [0.8, 0.1]},
            ["x"],
            errors=("{}_minus", "{}_plus"),
        ),
    ],
)
def test_other_continuous_pdfs_agree_with_many_draws(backend, pair):
    first, second = pair.sample(100_000, random_state=1)
    share = np.mean(np.linalg.norm(first - second, axis=1) <= 1) * pair.probability.prod()
    assert are_neighbours(pair, 1, share - 0.04)
    assert not are_neighbours(pair, 1, share + 0.04)


def test_same_on_any_thread_count_and_back_end(backend):
    rng = np.random.default_rng(0)
    data = Data.from_gaussian(rng.uniform(0, 70, (5000, 2)), rng.uniform(0, 0.4, (5000, 2)))
    found = usc.fdbscan(data, 1.3, random_state=3, n_threads=2)
    usc._core.use_backend("portable")
    expected = usc.fdbscan(data, 1.3, random_state=3, n_threads=1)
    assert expected.n_clusters > 10
    np.testing.assert_array_equal(found.labels, expected.labels)


@pytest.mark.parametrize(("scale", "offset"), [(2.0**-990, 0), (2.0**990, 0), (1, 1.7e9)])
def test_units_do_not_matter(scale, offset):
    rng = np.random.default_rng(0)
    samples = rng.integers(0, 70, (200, 1, 2)) + rng.integers(0, 3, (200, 4, 2))
    expected = usc.fdbscan(Data.from_samples(samples), 5)
    found = usc.fdbscan(Data.from_samples(samples * scale + offset), 5 * scale)
    assert expected.n_clusters > 1
    np.testing.assert_array_equal(found.labels, expected.labels)


def test_extreme_values_beside_ordinary_ones():
    means = [[1e308], [-1e308], [0], [1e-300], [0]]
    data = Data.from_gaussian(means, [[0], [1], [0], [0], [1e300]])
    assert usc.fdbscan(data, 1e-300, min_samples=2).labels.tolist() == [-1, -1, 0, 0, -1]


def test_a_crowd_of_duplicates_is_one_cluster():
    found = usc.fdbscan(Data.from_gaussian(np.zeros((100_000, 2)), 0.3), 1)
    assert found.core.all()
    assert found.n_clusters == 1


def test_missing_values_are_reported():
    with pytest.warns(UserWarning, match="1 of 3 objects, most often in column 'x1'"):
        found = usc.fdbscan([[0, 0], [0, np.nan], [0, 0]], 1, min_samples=2)
    assert found.labels.tolist() == [0, -1, 0]


def test_result():
    found = pickle.loads(pickle.dumps(usc.fdbscan([[0], [1], [2], [9]], 1, min_samples=3)))
    assert repr(found) == "DensityResult(1 clusters; 1 core, 2 border and 1 noise objects)"
    assert list(found.to_frame()["core"]) == [False, True, False, False]
    assert not found.labels.flags.writeable


@pytest.mark.parametrize(
    "bad", [{"eps": 0}, {"eps": np.inf}, {"min_samples": 0}, {"threshold": 0}, {"threshold": 1.1}]
)
def test_bad_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        usc.fdbscan([[0.0]], **{"eps": 1, **bad})


@pytest.mark.parametrize(("d", "offset", "unit"), [(8, 0, 1), (19, -1.7e9, 1), (70, 0, 1e-200)])
def test_wide_points_with_neighbours_exactly_at_eps(backend, d, offset, unit):
    rng = np.random.default_rng(d)
    hubs = rng.integers(-40, 40, (150, d)) / 8
    steps = rng.permuted(np.tile([1.0] * 4 + [0.0] * (d - 4), (450, 1)), axis=1)
    steps[::3] *= 1 + 2**-10
    points = np.vstack([hubs, np.repeat(hubs, 3, axis=0) + steps])
    expected = DBSCAN(eps=2, min_samples=3, algorithm="ball_tree").fit(points)
    scale = 2.0 ** np.round(np.log2(unit))
    result = usc.fdbscan((points + offset) * scale, 2 * scale, min_samples=3)
    assert np.array_equal(np.flatnonzero(result.core), expected.core_sample_indices_)
    assert np.array_equal(result.labels, expected.labels_)
