"""Whole weights are repeated rows, through a pipeline too."""

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose
from sklearn.pipeline import Pipeline

from usc_native import UncertainData
from usc_native.sklearn import (
    SubspaceClustering,
    UncertainGaussianMixture,
    UncertainKMeans,
    UncertainKMedian,
    UncertainScaler,
)

RNG = np.random.default_rng(0)
VALUES = RNG.normal(np.arange(30)[:, None] % 3 * [10, 500], [1, 40])
COUNTS = RNG.integers(0, 5, 30)
KINDS = {
    "array": VALUES,
    "samples": UncertainData.from_samples(VALUES[:, None] + RNG.normal(size=(30, 3, 2))),
    "wrapped": UncertainData.from_points(VALUES).with_period([30, None]),
}


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("estimator", [UncertainKMeans, UncertainKMedian])
def test_weights_give_the_cost_and_the_sizes_of_repeated_rows(estimator, kind, routing):
    def pipeline():
        return Pipeline(
            [("scale", UncertainScaler()), ("fit", estimator(3, n_init=1, random_state=0))]
        )

    data, weighted = KINDS[kind], pipeline()
    repeated = pipeline().fit(data[np.repeat(np.arange(30), COUNTS)])[-1]
    with sklearn.config_context(enable_metadata_routing=routing):
        if routing:
            weighted[0].set_fit_request(sample_weight=True)
            weighted[1].set_fit_request(sample_weight=True).set_score_request(sample_weight=True)
            weighted.fit(data, sample_weight=COUNTS)
        else:
            weighted.fit(data, scale__sample_weight=COUNTS, fit__sample_weight=COUNTS)
        score = weighted.score(data, sample_weight=COUNTS)
    assert weighted[-1].cost_ == pytest.approx(repeated.cost_, rel=1e-6)
    assert -score == pytest.approx(repeated.cost_, rel=1e-6)
    assert_allclose(np.sort(weighted[-1].result_.sizes), np.sort(repeated.result_.sizes))
    assert "nothing measured" not in repr(weighted[-1].result_)


@pytest.mark.parametrize("estimator", [UncertainGaussianMixture, SubspaceClustering])
def test_weights_give_the_likelihood_of_repeated_rows(estimator):
    def pipeline():
        return Pipeline([("scale", UncertainScaler()), ("fit", estimator(3, random_state=0))])

    repeated = pipeline().fit(VALUES.repeat(COUNTS, axis=0))
    weighted = pipeline().fit(VALUES, scale__sample_weight=COUNTS, fit__sample_weight=COUNTS)
    own, other = (x[-1].result_.score_samples(x[0].transform(VALUES)) for x in (weighted, repeated))
    assert_allclose(own, other, rtol=1e-5)
