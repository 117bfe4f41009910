import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from usc_native import UncertainData, k_means
from usc_native._data import as_data

rng = np.random.default_rng(0)


def test_weighted_ragged_moments_match_numpy():
    samples = [rng.normal(size=(s, 3)) for s in (1, 7, 33)]
    weights = [rng.dirichlet(np.ones(len(x))) * 0.8 for x in samples]
    data = UncertainData.from_samples(samples, weights)
    for i, (x, w) in enumerate(zip(samples, weights, strict=True)):
        mean = np.average(x, axis=0, weights=w)
        assert_allclose(data.mean[i], mean)
        assert_allclose(
            data.std[i] ** 2, np.average((x - mean) ** 2, axis=0, weights=w), atol=1e-14
        )
    assert_allclose(data.probability, 0.8)


@pytest.mark.parametrize("scale", [1e-300, 1.0, 1e300])
def test_moments_skip_missing_values_at_any_magnitude(scale):
    data = UncertainData.from_samples(np.array([[[1, np.nan], [3, np.nan], [np.nan] * 2]]) * scale)
    assert_allclose(data.mean, [[2 * scale, np.nan]])
    assert_allclose(data.std, [[scale, np.nan]])


def test_gaussian_draws_are_normal_into_the_tails():
    draws = UncertainData.from_gaussian(np.full((100, 2), 5.0), 2.0).sample(10_000, 1).ravel()
    assert stats.kstest(draws, "norm", (5, 2)).pvalue > 0.01
    assert np.mean(np.abs(draws - 5) > 7.5) == pytest.approx(2 * stats.norm.sf(3.75), rel=0.2)


@pytest.mark.parametrize("rank", [1, 2, 4])
def test_draws_have_the_given_covariance_even_if_singular(rank):
    factor = rng.normal(size=(4, rank))
    cov = factor @ factor.T
    draws = UncertainData.from_gaussian(np.zeros((1, 4)), cov=cov).sample(100_000, 0)[0]
    assert_allclose(np.cov(draws.T), cov, atol=0.03 * cov.max())


def test_intervals_are_uniform():
    data = UncertainData.from_intervals([[2.0]], [[6.0]])
    assert stats.kstest(data.sample(10_000, 0).ravel(), "uniform", (2, 4)).pvalue > 0.01
    assert_allclose(data.std, 4 / np.sqrt(12))


def test_replicates_give_the_standard_error():
    values = rng.normal(size=(5, 4, 2))
    values[0, 0] = np.nan
    data = UncertainData.from_replicates(values)
    assert_allclose(data.mean, np.nanmean(values, axis=1))
    assert_allclose(data.std, stats.sem(values, axis=1, nan_policy="omit"))


def test_a_value_without_an_error_gets_a_cautious_one():
    with pytest.warns(UserWarning, match="1 value has no error"):
        data = UncertainData.from_gaussian([[1.0], [2.0], [3.0]], [[0.1], [0.5], [np.nan]])
    assert data.std[2, 0] == 0.5


def test_rows_and_pickles_keep_everything():
    samples = [rng.normal(size=(s, 2)) for s in (2, 3, 4)]
    data = UncertainData.from_samples(samples, feature_names=["a", "b"], ids=["p", "q", "r"])
    part = pickle.loads(pickle.dumps(data[[2, 0]]))
    assert_array_equal(part.mean, data.mean[[2, 0]])
    assert (part.ids.tolist(), part.feature_names) == (["r", "p"], ("a", "b"))


def test_later_changes_to_the_input_do_not_show():
    points = np.ones((2, 2))
    data = UncertainData.from_points(points)
    points[:] = 7
    assert_array_equal(data.mean, 1)
    assert not data.mean.flags.writeable


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("from_points", ([[0, np.inf]],), "points must be finite.*row 0, column 1"),
        ("from_points", ([1, 2],), r"points must have the shape \(rows, columns\)"),
        ("from_points", ([[1], [2]], [1, 1.5]), "probability.*row 1"),
        ("from_gaussian", ([[0, 0]], [1, -1]), "std.*row 0, column 1"),
        ("from_gaussian", ([[0, 0]], None, [[[1, 2], [2, 1]]]), "semi-definite at row 0"),
        ("from_gaussian", ([[0, 0]], None, [[1, 0.5], [0, 1]]), "symmetric"),
        ("from_intervals", ([[1]], [[0]]), "high must be at least low"),
        ("from_samples", (np.zeros((2, 2, 1)), [[0.5, 0.5], [0.6, 0.6]]), "weights.*row 1"),
        ("from_samples", ([[[0]], [[1], [np.inf]]],), "row 1, sample 1, column 0"),
        ("from_distances", ([[0, -1]],), "distances.*row 0, column 1"),
    ],
)
def test_bad_input_is_named(method, arguments, message):
    with pytest.raises(ValueError, match=message):
        getattr(UncertainData, method)(*arguments)


def test_a_bad_covariance_is_named_by_its_row_in_a_large_stack():
    cov = np.tile(np.eye(2), (20_000, 1, 1))
    cov[19_999, 0, 1] = np.nan
    with pytest.raises(ValueError, match="row 19999, column 0, column 1"):
        UncertainData.from_gaussian(np.zeros((20_000, 2)), cov=cov)


def test_ragged_samples_may_have_any_dtype_order_and_mask():
    first = np.asfortranarray([[1, 2], [3, 4]], dtype=">i4")
    assert_array_equal(UncertainData.from_samples([first, first]).mean, [[2, 3]] * 2)
    masked = np.ma.masked_equal(first, 4)
    assert_array_equal(UncertainData.from_samples([first, masked]).mean, [[2, 3], [2, 2]])


@pytest.mark.parametrize("rows", [-1, slice(None, None, -2), [3, -4], [True, False] * 2, []])
def test_rows_are_picked_as_in_numpy(rows):
    points = np.arange(8.0).reshape(4, 2)
    assert_array_equal(UncertainData.from_points(points)[rows].mean, points[rows].reshape(-1, 2))


def test_bad_rows_and_conversion_to_an_array_are_refused():
    data = UncertainData.from_points(np.ones((4, 2)))
    for rows, error in [(4, IndexError), ([True], IndexError), ("x0", TypeError)]:
        with pytest.raises(error):
            data[rows]
    with pytest.raises(TypeError, match="mean"):
        np.asarray(data)


def test_wrong_shapes_come_with_a_remedy():
    with pytest.raises(ValueError, match=r"UncertainData\.from_samples"):
        k_means(np.ones((5, 3, 2)), 1)
    with pytest.raises(ValueError, match=r"std\[:, None\]"):
        UncertainData.from_gaussian(np.ones((5, 2)), np.ones(5))


@pytest.mark.filterwarnings("ignore:.*cautious error")
@pytest.mark.parametrize("unknown", [slice(None, None, 7), slice(150)])
def test_a_cautious_error_is_that_of_similar_values(unknown):
    sizes = np.geomspace(1, 1000, 400)[:, None]
    errors = sizes * np.random.default_rng(0).uniform(0.05, 0.2, sizes.shape)
    errors[unknown] = np.nan
    data = UncertainData.from_gaussian(sizes, errors)
    assert_allclose(data.std[unknown], 0.19 * sizes[unknown], rtol=0.25)
    assert_allclose(data.log().std[unknown], 0.19, rtol=0.25)
    mirrored = data.rescale(-3)
    new = as_data(UncertainData.from_gaussian(-3 * sizes[:1], np.nan), fitted=mirrored._schema)
    assert_allclose(new.std, mirrored.std[:1])
