"""Turning a column that wraps changes no label, and no cluster is cut at its zero."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

import usc_native as usc
from reference.circles import shorter_way
from usc_native.sklearn import UncertainKMeans, UncertainScaler

TRUTH = np.arange(150) % 3
PERIODS = [360, None, 24]


def groups(turn):
    rng = np.random.default_rng(0)
    middles = np.array([[0, 0, 0], [120, 0, 8], [240, 0, 16]]) + np.array([turn, 0, turn / 7])
    values = rng.normal(middles[TRUTH], [2, 30, 0.5])
    values[:, ::2] %= [360, 24]
    return usc.UncertainData.from_gaussian(values, [1, 1, 0.2]).with_period(PERIODS)


def pipeline(data):
    model = make_pipeline(UncertainScaler(), UncertainKMeans(3, random_state=0)).fit(data)
    assert_array_equal(model.predict(data.mean), model[-1].labels_)
    assert_allclose(model[0].inverse_transform(model[0].transform(data)).periods[::2], [360, 24])
    return model[-1].result_


METHODS = {
    "fdbscan": lambda x: usc.fdbscan(x, 40, random_state=0),
    "hypercube": lambda x: usc.hypercube_clustering(x, [12, 1, 3], random_state=0),
    "proclus": lambda x: usc.proclus(x, 3, 2, random_state=0),
    "stability": lambda x: usc.stability(
        x, KMeans(3, n_init=2, random_state=0).fit_predict, n_worlds=3, random_state=0
    ),
    "standardized": lambda x: usc.k_median(x.standardize(), 3, n_init=1, random_state=0),
    "pipeline": pipeline,
}


@pytest.mark.parametrize("method", METHODS)
def test_labels_do_not_turn(method):
    results = [METHODS[method](groups(turn)) for turn in (0, 60, 201.7)]
    assert adjusted_rand_score(TRUTH, results[0].labels) > 0.95
    for result in results[1:]:
        assert_array_equal(result.labels, results[0].labels)
    if hasattr(results[0], "predict") and method not in ("standardized", "pipeline"):
        assert_array_equal(results[0].predict(groups(0)), results[0].labels)


def test_proclus_gives_centers_within_the_period(backend):
    data = groups(0)
    result = usc.proclus(data, 3, 2, random_state=0)
    for cluster in result.clusters:
        assert cluster.dimensions.tolist() == [0, 2]
        assert (cluster.center >= 0).all()
        assert (cluster.center < [360, 24]).all()
        gaps = shorter_way(data.mean[cluster.objects][:, ::2] - cluster.center, [360, 24])
        assert np.abs(gaps.mean(axis=0)).max() < 1
