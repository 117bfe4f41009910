import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from usc_native import UncertainData
from usc_native._data import as_data

FRAME = {"a": [10.0, 20], "b": [100.0, 50], "m": [1.0, 2], "p": [3.0, 2], "k": [0, 0]}
KINDS = {
    "points": UncertainData.from_frame(FRAME, ["a", "b"]),
    "samples": UncertainData.from_long_frame(FRAME, ["a", "b"], "k", weight="m"),
    "gaussian": UncertainData.from_frame(FRAME, ["a", "b"], ["m", "p"]),
    "bounds": UncertainData.from_frame(FRAME, ["a", "b"], lower=["m", "a"], upper=["b", 200]),
    "skewed": UncertainData.from_frame(
        FRAME, ["a", "b"], (["m", "m"], ["p", "p"]), correlations={("a", "b"): 0.8}
    ),
}


@pytest.mark.parametrize("kind", KINDS)
def test_rescaled_data_is_distributed_as_rescaled_draws(kind):
    data = KINDS[kind]
    expected = data.sample(50_000, 0)[0] * [-2, 1] + [0, 7]
    scaled = data.rescale({"a": -2}, [0, 7])
    draws = scaled.sample(50_000, 1)[0]
    for direction in ([1, 0], [0, 1], [1, 1]):
        assert stats.ks_2samp(draws @ direction, expected @ direction).statistic < 0.02
    assert_allclose(scaled.mean, data.mean * [-2, 1] + [0, 7])
    assert_allclose(scaled.std, data.std * [2, 1])


@pytest.mark.parametrize("kind", KINDS)
def test_logarithms_keep_the_quantiles_that_were_given(kind):
    data = KINDS[kind]
    levels = [0, 0.5, 1] if kind == "bounds" else stats.norm.cdf([-1, 0, 1])
    expected = np.quantile(data.sample(100_000, 0)[0], levels, axis=0)
    logged = data.log10("a")
    found = np.quantile(logged.sample(100_000, 0)[0], levels, axis=0)
    assert_allclose(10 ** found[:, 0], expected[:, 0], rtol=0.01)
    assert_array_equal(found[:, 1], expected[:, 1])
    assert logged.feature_names == ("log10(a)", "b")
    assert_allclose(data.log().mean, data.log10().mean * np.log(10))


def test_an_error_bar_that_reaches_zero_has_a_finite_logarithm():
    logged = UncertainData.from_gaussian([[1.0], [1.0], [np.nan]], [[1], [99], [1]]).log10()
    assert_allclose(logged._pdfs.below[:, 0], [1, 2, np.nan])


def test_a_value_without_a_logarithm_is_named():
    data = UncertainData.from_samples([[[1], [2]], [[3], [0]]], feature_names=["size"])
    with pytest.raises(ValueError, match="'size' has the value 0 at row 1"):
        data.log()


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
def test_standardized_columns_have_unit_spread_with_their_errors(scale):
    mean = np.array([[1, 5, np.nan], [2, 5, np.nan], [6, 5, np.nan]]) * scale
    data = UncertainData.from_gaussian(mean, np.array([2, 0, 1]) * scale).standardize()
    assert_allclose(data.mean.mean(axis=0), [0, 0, np.nan], atol=1e-15)
    assert_allclose(data.mean.var(axis=0) + (data.std**2).mean(axis=0), [1, 0, np.nan])


def test_new_rows_must_be_on_the_fitted_scale():
    raw = KINDS["gaussian"]
    fitted = raw.standardize()
    for like in (raw, fitted):
        new = as_data(raw[1:].standardize(like=like), fitted=fitted._schema)
        assert_array_equal(new.mean, fitted.mean[1:])
    assert_array_equal(as_data(raw, fitted=fitted._schema).mean, fitted.mean)
    with pytest.raises(ValueError, match="like=fitted_data"):
        as_data(raw[1:].standardize(), fitted=fitted._schema)


def test_overflow_and_unknown_columns_are_refused():
    with pytest.raises(ValueError, match="beyond the range"):
        KINDS["points"].rescale(1e308)
    with pytest.raises(ValueError, match="factor names the column 'c'"):
        KINDS["points"].rescale({"c": 2})


def test_a_cautious_error_is_chosen_again_on_the_logarithmic_scale():
    with pytest.warns(UserWarning, match="1 value has no error"):
        data = UncertainData.from_gaussian([[5.0], [2.0], [1000.0]], [[0], [np.nan], [100]])
    logged = data[1:].log10()
    assert data.std[1] == 100
    assert_allclose(logged.std[0], logged.std[1])


def test_a_series_of_factors_is_matched_by_name():
    data = UncertainData.from_points([[1, 1]], feature_names=["a", "b"])
    assert data.rescale(pd.Series({"b": 3, "a": 2})).mean.tolist() == [[2, 3]]
