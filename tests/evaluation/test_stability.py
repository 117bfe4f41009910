import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import usc_native as usc
from reference.scores import largest_matching
from usc_native import _core

Data = usc.UncertainData


def by_sign(points):
    return points[:, 0] > 0


def test_stability_is_the_chance_of_staying_on_one_side():
    means = np.r_[[-50] * 10, [50] * 10, -1, -0.5, 0.5, 2][:, None]
    rng = np.random.default_rng(0)

    def renamed_each_time(points):
        return rng.permutation(["a", "b"])[by_sign(points).astype(int)]

    found = usc.stability(
        Data.from_gaussian(means, 1), renamed_each_time, n_worlds=400, random_state=0
    )
    np.testing.assert_allclose(found.stability, stats.norm.cdf(abs(means[:, 0])), atol=0.06)
    assert usc.metrics.class_f1(by_sign(means), found) == 1


def test_representatives_are_the_likely_outcomes():
    # A bridge is there in 70% of the worlds, and joins two groups.
    points = np.r_[[0] * 10, [2] * 10, 1][:, None]
    data = Data.from_points(points, [1] * 20 + [0.7])
    found = usc.stability(
        data, lambda x: usc.fdbscan(x, 1, min_samples=2), n_worlds=200, random_state=0
    )
    joined, apart = found.representatives
    assert [len(set(each.labels[:20])) for each in (joined, apart)] == [1, 2]
    assert joined.present[20]
    assert not apart.present[20]
    assert joined.share == pytest.approx(0.7, abs=0.08)
    assert joined.share + apart.share == pytest.approx(1)
    assert joined.radius == apart.radius == 0
    interval = stats.binomtest(round(200 * joined.share) - 1, 199).proportion_ci(0.9, "wilson")
    assert joined.confidence == pytest.approx(interval.low)
    assert found.stability[20] == 1


@given(st.integers(0, 2**32), st.integers(1, 60), st.integers(1, 12))
def test_world_distances_equal_their_definition(seed, n, k):
    worlds = np.random.default_rng(seed).integers(-2, min(k, n), (4, n), dtype=np.int32)
    distances = usc._core.evaluation.world_distances(worlds, usc._core.Run())
    for (i, j), distance in np.ndenumerate(distances):
        a, b = worlds[[i, j]][:, (worlds[i] > -2) & (worlds[j] > -2)]
        shared = (a == np.arange(k)[:, None]).astype(int) @ (b[:, None] == np.arange(k))
        kept = largest_matching(shared) + np.count_nonzero((a == -1) & (b == -1))
        assert distance == pytest.approx(1 - kept / len(a) if len(a) else 0)


def test_precise_data_is_stable_and_noise_stays_noise():
    found = usc.stability([[0], [0], [9]], lambda x: usc.fdbscan(x, 1, min_samples=2), n_worlds=5)
    assert found.labels.tolist() == [0, 0, -1]
    assert found.stability.tolist() == [1, 1, 1]
    assert [each.share for each in found.representatives] == [1]


def test_objects_that_are_never_there():
    found = usc.stability(Data.from_points([[1], [2]], 0), by_sign, n_worlds=2)
    assert found.labels.tolist() == [-1, -1]
    assert found.stability.tolist() == [0, 0]


def test_same_on_any_thread_count_and_after_pickling():
    data = Data.from_gaussian(np.random.default_rng(0).normal(size=(20_000, 1)), 0.3)
    one, two = (
        usc.stability(data, lambda x: abs(x[:, 0]).round(), n_worlds=9, random_state=1, n_threads=t)
        for t in (1, 2)
    )
    two = pickle.loads(pickle.dumps(two))
    np.testing.assert_array_equal(one.labels, two.labels)
    np.testing.assert_array_equal(one.stability, two.to_frame()["stability"])
    assert repr(one) == repr(two)


def test_progress_counts_worlds():
    calls = []
    usc.stability([[1]], by_sign, n_worlds=3, progress=lambda *counts: calls.append(counts))
    assert calls == [(1, 3), (2, 3), (3, 3)]


@pytest.mark.parametrize(
    ("cluster", "error", "message"),
    [
        (3, TypeError, "cluster must be a function"),
        (lambda x: None, TypeError, "what cluster returns"),
        (lambda x: x, ValueError, "what cluster returns"),
        (lambda x: [0], ValueError, "1 labels for 2 rows"),
    ],
)
def test_bad_functions_are_named(cluster, error, message):
    with pytest.raises(error, match=message):
        usc.stability([[0], [1]], cluster)


def test_representatives_by_hand():
    distances = [[0, 0.5, 0.5, 0.6, 0.7], [0.5, 0, 0.1, 0.2, 0.3], [0.5, 0, 0.1, 0.2, 0.3]]
    found = _core.evaluation.representatives(np.array(distances))
    assert [(x.chosen, x.share, x.radius) for x in found] == [(1, 0.8, 0.3), (0, 0.2, 0)]
    interval = stats.binomtest(2, 4, alternative="greater").proportion_ci(method="wilson")
    assert [x.confidence for x in found] == pytest.approx([interval.low, 0])
