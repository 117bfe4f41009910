import inspect

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import usc_native as usc
from usc_native import UncertainData
from usc_native import sklearn as estimators

FUNCTIONS = {
    estimators.SubspaceClustering: usc.subspace_clustering,
    estimators.UncertainGaussianMixture: usc.gaussian_mixture,
    estimators.HypercubeClustering: usc.hypercube_clustering,
    estimators.Proclus: usc.proclus,
    estimators.UncertainKMeans: usc.k_means,
    estimators.UncertainKMedian: usc.k_median,
    estimators.UncertainKCenter: usc.k_center,
    estimators.FDBSCAN: usc.fdbscan,
}
CLASSES = np.arange(120) % 3
VALUES = np.random.default_rng(0).normal(CLASSES[:, None] * [10, -1000], [0.5, 50])
FRAME = pd.DataFrame(VALUES, columns=["a", "b"]).assign(a_error=0.2, b_error=20)
DATA = UncertainData.from_frame(FRAME, ["a", "b"], "{}_error")


def expected_failures(estimator):
    if not isinstance(estimator, estimators.UncertainKMeans | estimators.UncertainKMedian):
        return {}
    reason = "as for KMeans, random starts number the centers differently on repeated rows"
    return {"check_sample_weight_equivalence_on_dense_data": reason}


@parametrize_with_checks(
    [getattr(estimators, name)() for name in estimators.__all__],
    expected_failed_checks=expected_failures,
)
# Some checks ask for two clusters in pure noise, which rightly warns.
@pytest.mark.filterwarnings("ignore:n_clusters is 2, but the data gives only")
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", FUNCTIONS)
def test_an_estimator_has_the_defaults_and_the_answer_of_its_function(estimator):
    model = clone(estimator(random_state=3))
    parameters = inspect.signature(FUNCTIONS[estimator]).parameters
    own = model.get_params()
    if "k" in parameters:
        own["k"] = own.pop("n_clusters")
    assert {"data", *own} == set(parameters) - {"sample_weight", "demand"}
    required = {name: own[name] for name in own if parameters[name].default is inspect._empty}
    assert {name for name in own if own[name] != parameters[name].default} == {
        *required,
        "random_state",
    }
    data = DATA.standardize()
    expected = FUNCTIONS[estimator](data, **required, random_state=3)
    assert adjusted_rand_score(model.fit_predict(data), expected.labels) == 1
    assert model.feature_names_in_.tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "estimator",
    [estimators.UncertainKMeans, estimators.SubspaceClustering],
)
def test_a_grid_search_over_a_pipeline_finds_the_classes(estimator):
    pipeline = make_pipeline(estimators.UncertainScaler(), estimator(random_state=0))
    grid = {f"{estimator.__name__.lower()}__n_clusters": [1, 3]}
    search = GridSearchCV(pipeline, grid, scoring="adjusted_rand_score", cv=2, error_score="raise")
    search.fit(DATA, CLASSES)
    assert list(search.best_params_.values()) == [3]
    assert adjusted_rand_score(search.predict(DATA), CLASSES) > 0.95


@pytest.mark.parametrize("assigned", [True, False])
def test_the_score_is_minus_the_expected_cost(assigned):
    data = UncertainData.from_samples(DATA.sample(3, 0))
    model = estimators.UncertainKMeans(3, assigned=assigned, random_state=0).fit(data)
    squares = ((data._pdfs.values[:, None] - model.cluster_centers_) ** 2).sum(-1).reshape(-1, 3, 3)
    cost = squares.mean(1).min(-1).sum() if assigned else squares.min(-1).mean(1).sum()
    assert model.score(data) == pytest.approx(-cost)


def test_a_pipeline_may_start_from_a_frame_and_refuses_other_columns():
    reader = FunctionTransformer(
        UncertainData.from_frame, kw_args={"values": ["a", "b"], "errors": "{}_error"}
    )
    pipeline = make_pipeline(reader, estimators.UncertainKMeans(3, random_state=0)).fit(FRAME)
    assert_array_equal(pipeline.predict(FRAME), pipeline[-1].labels_)
    for method in (pipeline[-1].predict, pipeline[-1].score):
        with pytest.raises(ValueError, match="same columns"):
            method(FRAME[["b", "a"]])


def test_on_exact_values_the_scaler_is_the_standard_one():
    masked = np.ma.masked_greater(VALUES, 20)
    expected = StandardScaler().fit_transform(masked.filled(np.nan))
    assert_allclose(estimators.UncertainScaler().fit_transform(masked), expected, atol=1e-12)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("output", ["default", "pandas", "polars"])
@pytest.mark.parametrize("estimator", [estimators.UncertainKMeans, estimators.SubspaceClustering])
def test_a_pipeline_takes_exact_and_uncertain_rows_in_any_output(estimator, output):
    named, bare = [FRAME[["a", "b"]], DATA], [VALUES, UncertainData.from_gaussian(VALUES, DATA.std)]
    for fitted, others in ((named, named), (bare, [*bare, *named])):
        for X in fitted:
            steps = estimators.UncertainScaler(), estimator(3, random_state=0)
            pipeline = make_pipeline(*steps).set_output(transform=output).fit(X)
            for new in others:
                assert_array_equal(pipeline.predict(new), pipeline[-1].labels_)


def test_set_output_shapes_exact_rows_and_keeps_errors():
    frame = FRAME[["a", "b"]][::-1]
    with config_context(transform_output="pandas"):
        scaler = estimators.UncertainScaler()
        pd.testing.assert_frame_equal(
            scaler.fit_transform(frame), StandardScaler().fit_transform(frame)
        )
        assert_allclose(scaler.fit_transform(DATA).std, DATA.standardize().std)


def test_an_estimator_refuses_data_on_another_scale():
    for fitted, new in ((DATA.standardize(), DATA[1:].standardize()), (VALUES, DATA.standardize())):
        with pytest.raises(ValueError, match="not on the scale"):
            estimators.UncertainKMeans(3).fit(fitted).predict(new)


def test_the_scaler_can_be_undone():
    scaler = estimators.UncertainScaler().fit(DATA)
    restored = scaler.inverse_transform(scaler.transform(DATA))
    assert_allclose([restored.mean, restored.std], [DATA.mean, DATA.std])
    assert_allclose(scaler.inverse_transform(scaler.transform(restored).mean), VALUES)
    with pytest.raises(ValueError, match="3 columns, but 2"):
        scaler.inverse_transform(np.ones((1, 3)))


def test_estimators_keep_units_and_masks():
    u = pytest.importorskip("astropy.units")
    scaler = estimators.UncertainScaler().fit(VALUES * u.km)
    assert_allclose(scaler.transform(1000 * VALUES * u.m), scaler.transform(VALUES), atol=1e-12)
    uncertain = scaler.transform(UncertainData.from_gaussian(VALUES * u.m, 1))
    assert scaler.inverse_transform(uncertain).units == ("km", "km")
    assert np.isnan(scaler.transform([np.ma.array([1.0, 2], mask=[0, 1])])[0, 1])


def test_the_mixture_scores_as_scikit_learns_does():
    model = estimators.UncertainGaussianMixture(3, covariance="full", random_state=0).fit(VALUES)
    peer = GaussianMixture(3, means_init=model.means_, tol=1e-9).fit(VALUES)
    new = VALUES[::3] + 1
    assert_allclose(model.predict_proba(new), peer.predict_proba(new), atol=1e-6)
    assert model.score(new) == pytest.approx(peer.score(new), rel=1e-4)
    assert model.bic(new) == pytest.approx(peer.bic(new), rel=1e-4)
    search = GridSearchCV(model, {"n_components": [1, 3]}, cv=2, error_score="raise").fit(DATA)
    assert search.best_params_ == {"n_components": 3}
