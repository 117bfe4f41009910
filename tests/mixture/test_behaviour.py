"""What gaussian_mixture recovers with its defaults, its invariances, and bad input."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import UncertainData, _core

MEANS = np.array([[0.0, 0], [7, 1], [2, 8]])
COVARIANCES = np.array([[[1, 0.8], [0.8, 1]], [[2, -1], [-1, 1]], [[0.3, 0], [0, 1.5]]])
WEIGHTS = np.array([0.5, 0.3, 0.2])


def observed(n, seed=0):
    """Data whose correlated errors are as large as the clusters, its labels and its true values."""
    rng = np.random.default_rng(seed)
    labels = rng.choice(3, n, p=WEIGHTS)
    truth = (
        MEANS[labels]
        + (np.linalg.cholesky(COVARIANCES)[labels] @ rng.normal(size=(n, 2, 1)))[..., 0]
    )
    roots = rng.normal(size=(n, 2, 2)) / np.sqrt(2)
    values = truth + (roots @ rng.normal(size=(n, 2, 1)))[..., 0]
    return UncertainData.from_gaussian(values, cov=roots @ roots.swapaxes(1, 2)), labels, truth


@pytest.fixture(scope="module")
def data():
    return observed(800)[0]


@pytest.fixture(scope="module")
def result(data):
    return usc.gaussian_mixture(data, random_state=0)


def test_the_true_mixture_comes_back_and_denoising_is_calibrated():
    data, _, truth = observed(40_000)
    result = usc.gaussian_mixture(data, 3, covariance="full", random_state=0)
    assert result.converged
    assert_allclose(result.weights, WEIGHTS, atol=0.01)
    assert_allclose(result.means, MEANS, atol=0.05)
    assert_allclose(result.covariances, COVARIANCES, atol=0.08)
    denoised = result.denoise(data[:4000])
    assert ((denoised.mean - truth[:4000]) / denoised.std).std() == pytest.approx(1, abs=0.04)
    draws = result.sample(100_000, 0)
    assert_allclose(np.cov(draws.T), np.cov(truth.T), atol=0.3)


def test_bic_chooses_the_number_and_the_form(result):
    assert (len(result.weights), result.covariance) == (3, "full")
    assert min(result.bic_by_components, key=result.bic_by_components.get) == 3
    rng = np.random.default_rng(1)
    slanted = rng.multivariate_normal([0, 0], COVARIANCES[0], 900) + MEANS.repeat(300, axis=0)
    assert usc.gaussian_mixture(slanted, random_state=0).covariance == "tied"
    assert len(usc.gaussian_mixture(slanted[:300], random_state=0).weights) == 1
    wide = rng.normal(size=(60, 80)) + 3 * (np.arange(60) % 2)[:, None]
    found = usc.gaussian_mixture(wide, random_state=0)
    assert (found.covariance, found.sizes.tolist()) == ("diagonal", [30, 30])


def test_a_variance_far_below_the_errors_converges_in_few_steps():
    rng = np.random.default_rng(2)
    errors = rng.uniform(5, 10, (4000, 1))
    data = UncertainData.from_gaussian(rng.normal(0, np.hypot(1, errors)), errors)
    result = usc.gaussian_mixture(data, init=([1], [[3]], [[[100]]]), tol=1e-10)
    grid = np.linspace(0, 5, 2001)[:, None] + errors.T**2
    best = (
        -(np.log(2 * np.pi * grid) + (data.mean.T - result.means) ** 2 / grid).sum(axis=1).min() / 2
    )
    assert result.log_likelihood > best - 1e-3
    assert result.n_iter < 30


def test_moves_mend_a_poor_start():
    rng = np.random.default_rng(3)
    # k-means cuts the long cluster, and joins the two small ones.
    points = np.r_[
        rng.normal(0, [30, 1], (1500, 2)),
        rng.normal([0, 9], 0.2, (60, 2)),
        rng.normal([2, 9], 0.2, (60, 2)),
        rng.normal([0, -30], [1, 6], (400, 2)),
    ]
    result = usc.gaussian_mixture(points, 4, covariance="full", n_init=1, random_state=0)
    assert_allclose(result.sizes, [1500, 400, 60, 60], atol=3)


def test_nothing_collapses_on_outliers_ties_or_a_point_mass():
    rng = np.random.default_rng(4)
    points = rng.normal(size=(300, 3))
    points[:3] = 9
    points[:, 1] = np.maximum(points[:, 1], 0)
    points[:, 2] = points[:, 2].round()
    for k in (None, 8):
        result = usc.gaussian_mixture(points, k, random_state=0)
        assert np.linalg.eigvalsh(result.covariances).min() > 1e-3


def test_units_and_offsets_do_not_matter():
    data = observed(600)[0]
    unit, offset = np.array([1e-80, 1e90]), np.array([1e-73, -1e95])
    result, moved = (
        usc.gaussian_mixture(x, random_state=0) for x in (data, data.rescale(unit, offset))
    )
    assert_array_equal(moved.labels, result.labels)
    assert_allclose(moved.covariances / np.outer(unit, unit), result.covariances, atol=1e-4)
    assert moved.log_likelihood == pytest.approx(result.log_likelihood - 600 * np.log(unit).sum())


@pytest.mark.parametrize("d", [2, 9])
def test_one_result_on_every_back_end_and_thread_count(backend, d):
    rng = np.random.default_rng(5)
    values = rng.normal(size=(2300, d)) + 5 * rng.integers(3, size=(2300, 1))
    values[::7, 0] = np.nan
    data = values if d == 9 else UncertainData.from_gaussian(values, rng.random(values.shape))
    found = usc.gaussian_mixture(data, 3, n_init=2, random_state=1, n_threads=3)
    _core.use_backend(_core.available_backends()[-1])
    expected = usc.gaussian_mixture(data, 3, n_init=2, random_state=1, n_threads=1)
    assert_array_equal(found.covariances, expected.covariances)
    assert_array_equal(found.membership(data), expected.membership(data))


def test_weights_are_copies_and_empty_rows_are_nothing(data, result):
    start = result.weights, result.means + 1, result.covariances
    counts = np.arange(len(data)) % 3
    weighted = usc.gaussian_mixture(data, init=start, sample_weight=counts)
    repeated = usc.gaussian_mixture(data[np.arange(len(data)).repeat(counts)], init=start)
    assert weighted.bic == pytest.approx(repeated.bic)
    padded = usc.gaussian_mixture(np.r_[data.mean, np.full((9, 2), np.nan)], random_state=0)
    assert padded.bic == pytest.approx(usc.gaussian_mixture(data.mean, random_state=0).bic)
    assert (padded.labels[-9:] == -1).all()


def test_complete_shrinkage_ties_the_covariances(data):
    shrunk = usc.gaussian_mixture(data, 3, covariance="full", shrinkage=1, random_state=0)
    nearly = usc.gaussian_mixture(
        data, 3, covariance="full", shrinkage=0.98, tol=1e-9, random_state=0
    )
    assert shrunk.covariance == "tied"
    assert_allclose(nearly.covariances, shrunk.covariances, atol=0.05)


def test_frames_summaries_and_pickles(data):
    frame = pd.DataFrame(data.mean, columns=["<b>", "y"], index=np.arange(len(data)) + 5)
    result = pickle.loads(pickle.dumps(usc.gaussian_mixture(frame, 3, random_state=0)))
    assert_array_equal(result.predict(frame[::-1]), result.labels[::-1])
    assert result.to_frame().index.equals(frame.index)
    assert_array_equal(result.to_frame()["degree"], result.membership(frame).max(axis=1))
    assert_array_equal(result.components_frame()["y_spread"], result.covariances[:, 1, 1] ** 0.5)
    assert "component 2" in result.summary()
    assert "&lt;b&gt;" in result._repr_html_()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_components": 801}, "only n_samples=800"),
        ({"covariance": "diag"}, "covariance must be one of"),
        ({"shrinkage": 2}, "shrinkage must be"),
        ({"sample_weight": -np.arange(800)}, "sample_weight .* at row 1"),
        ({"sample_weight": np.full(800, 1 / 800)}, "give weights as counts"),
        ({"init": (WEIGHTS, MEANS, -COVARIANCES)}, "covariance 0 is not"),
        ({"init": (WEIGHTS[:2], MEANS, COVARIANCES)}, "init must have the shapes"),
        ({"n_components": 2, "init": (WEIGHTS, MEANS, COVARIANCES)}, "init has 3"),
    ],
)
def test_bad_options_are_named(data, options, message):
    with pytest.raises(ValueError, match=message):
        usc.gaussian_mixture(data, **options)
