import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import usc_native as usc
from usc_native._data import as_data

from_frame, from_gaussian = usc.UncertainData.from_frame, usc.UncertainData.from_gaussian
nan = np.nan


def censored(values, low=-np.inf, high=np.inf, std=0.0):
    values, low, high = (np.reshape(x, (-1, 1)) for x in (values, low, high))
    return from_gaussian(
        np.clip(values, low, high), std, upper_limits=values < low, lower_limits=values > high
    )


def spaced(distribution, n=2000):
    return np.random.default_rng(0).permutation(distribution.ppf((np.arange(n) + 0.5) / n))


@pytest.mark.parametrize("column", [stats.norm(), stats.norm(0.5, 2), stats.lognorm(1.2)])
def test_a_limit_is_the_columns_distribution_beyond_it(column):
    values = spaced(column)
    low, high = column.ppf([0.6, 0.9])
    data = censored(values, low, high)
    for beyond, limits in ((values < low, data.upper_limits), (values > high, data.lower_limits)):
        assert_array_equal(~np.isnan(limits[:, 0]), beyond)
        cell = data[beyond.argmax()]
        draws = cell.sample(20_000, 0).ravel()
        assert stats.ks_2samp(draws, values[beyond]).statistic < 0.02
        assert_allclose(cell.mean, values[beyond].mean(), atol=0.05 * values[beyond].std())
        assert_allclose([draws.mean(), draws.std()], [cell.mean.item(), cell.std.item()], rtol=0.1)


def test_a_limit_in_each_row_gives_the_estimate_of_kaplan_and_meier():
    rng = np.random.default_rng(1)
    values = rng.normal(rng.choice([0, 6, 9], 3000), 0.7)
    limits = rng.uniform(-4, 12, 3000)
    data = censored(values, limits)
    mirrored = stats.CensoredData.right_censored(-np.maximum(values, limits), values < limits)
    below = stats.ecdf(mirrored).sf.evaluate
    for target in (3, 7, 11):
        row = np.argmin(np.where(values < limits, abs(limits - target), np.inf))
        grid = np.linspace(-1, limits[row], 30)
        drawn = stats.ecdf(data[row].sample(20_000, 0).ravel()).cdf.evaluate(grid)
        assert_allclose(drawn, below(-grid) / below(-limits[row]), atol=0.04)


@pytest.mark.parametrize(
    "values",
    [
        np.zeros(50),
        np.r_[np.zeros(50), 5.0],
        np.r_[np.zeros(500), 5.0, 5.1],
        np.r_[np.zeros(200), spaced(stats.norm(5, 0.3), 200), spaced(stats.norm(9, 0.3), 200)],
    ],
)
def test_a_positive_column_stays_positive_however_few_its_detections(values):
    draws = censored(values, 0.5)[0].sample(5000, 0)
    assert 0 < draws.min() < draws.max() <= 0.5


@pytest.mark.parametrize("seed", range(40))
def test_no_draw_is_on_the_wrong_side(seed):
    rng = np.random.default_rng(seed)
    n, scale = rng.choice([1, 2, 5, 300]), 10.0 ** rng.choice([-200, 0, 200])
    values = np.round(rng.standard_cauchy((n, 3)) + rng.choice([0, 1e6]), rng.integers(3))
    values = (abs(values) if seed % 2 else values) * scale
    sides = rng.choice([-1, 0, 1], (n, 3), p=rng.dirichlet([0.5] * 3))
    data = from_gaussian(values, 0, upper_limits=sides < 0, lower_limits=sides > 0)
    assert np.isfinite(data.std).all()
    for places in (data.mean[:, None], data.sample(20, 0)):
        assert np.isfinite(places).all()
        assert (sides[:, None] * (places - values[:, None]) >= 0).all()


def test_limits_survive_every_transform():
    data = censored(spaced(stats.lognorm(1), 300), 0.7, 3, std=0.05)
    mirrored = data.rescale(-2, 1)
    assert_allclose(mirrored.lower_limits, 1 - 2 * data.upper_limits)
    assert_allclose(mirrored.upper_limits, 1 - 2 * data.lower_limits)
    assert_allclose([mirrored.mean, mirrored.std], [1 - 2 * data.mean, 2 * data.std])
    assert_allclose(data.standardize().mean.mean(), 0, atol=1e-12)
    assert np.isnan(data.rescale(0).upper_limits).all()
    logged, limited = data.log10(), ~np.isnan(data.upper_limits[:, 0])
    assert_allclose(logged.upper_limits, np.log10(data.upper_limits))
    assert_allclose(logged.sample(5, 0)[limited], np.log10(data.sample(5, 0))[limited], atol=1e-3)
    for part, rows in ((data[limited], limited), (pickle.loads(pickle.dumps(data)), slice(None))):
        assert_array_equal([part.mean, part.std], [data.mean[rows], data.std[rows]])
    signed = censored(spaced(stats.norm(1, 1), 500), 0.5).log10()
    assert (signed.sample(5, 0)[~np.isnan(signed.upper_limits[:, 0])] <= np.log10(0.5)).all()
    with pytest.raises(ValueError, match="'x0' wraps, so a limit"):
        data.with_period(24)


def test_a_limit_takes_the_typical_error_of_nearby_detections_without_a_warning():
    values = np.geomspace(1, 1000, 400)[:, None]
    errors = values * np.resize([0.05, 0.1, 0.3], (400, 1))
    flags = np.isin(np.arange(400), [50, 300, 301])[:, None]
    errors[[50, 300]], errors[301] = nan, 7.0
    data = from_gaussian(values, errors, upper_limits=flags)
    assert_allclose(data._pdfs.below[flags], [*0.1 * values[[50, 300], 0], 7], rtol=0.05)


def test_new_rows_go_by_the_fitted_distribution():
    data = censored(spaced(stats.norm(), 500), 0.3, std=0.1)
    row = np.nanargmax(data.upper_limits)
    for company in ([], [50.0, 70.0]):
        new = as_data(censored([0, *company], 0.3), fitted=data._schema)
        assert_array_equal([new.mean[0], new.std[0]], [data.mean[row], data.std[row]])
    complete = from_gaussian(spaced(stats.norm(), 1000)[:, None], 0.1)
    new = as_data(censored([-1], 0), fitted=complete._schema)
    assert_allclose(new.mean, -np.sqrt(2 / np.pi), atol=0.02)


FLAGGED = [0.5, 2.0, None, 0.25, 3.0]
EMPTIED = [None, 2.0, None, None, 3.0]


@pytest.mark.parametrize(
    ("values", "limits"),
    [
        (FLAGGED, [True, False, False, True, False]),
        (FLAGGED, [True, None, None, True, False]),
        (FLAGGED, [1, 0, 0, 1, 0]),
        (FLAGGED, [1.0, 0.0, None, 1.0, 0.0]),
        (FLAGGED, [1, None, None, 1, None]),
        (FLAGGED, ["<", None, " ", "<", "="]),
        (FLAGGED, ["Y", "N", "N", "Y", "N"]),
        (FLAGGED, [0.5, None, None, 0.25, None]),
        (EMPTIED, [0.5, None, None, 0.25, None]),
        (EMPTIED, [0.5, 0.5, None, 0.25, 0.25]),
        (["ND", "2", "", "< LOD", "3.0"], [0.5, 0.5, None, 0.25, 0.25]),
        (["<0.5", " 2", None, "≤ 2.5E-1", "3.0"], None),
    ],
)
def test_every_way_to_write_limits_gives_the_same_data(make, values, limits):
    if "≤ 2.5E-1" in values and make.__name__ == "astropy_table":
        values = [x and x.replace("≤", "<=").encode() for x in values]
    columns = {"x": values, "x_e": [None, 0.1, None, None, 0.2], "y": [1.0] * 5}
    columns |= {"x_ul": limits} if limits else {}
    data = from_frame(make(columns), ["x", "y"], {"x": "x_e"}, upper_limits=limits and "{}_ul")
    mean = np.array([[0.5, 2, nan, 0.25, 3], [1] * 5]).T
    std = np.array([[nan, 0.1, nan, nan, 0.2], [0] * 5]).T
    expected = from_gaussian(mean, std, upper_limits=mean < 1)
    assert_array_equal(data.upper_limits[:, 0], [0.5, nan, nan, 0.25, nan])
    assert_array_equal([data.mean, data.std], [expected.mean, expected.std])


def test_text_limits_in_a_plain_frame_and_in_the_repr():
    frame = pd.DataFrame({"lead": ["<0.05", "0.3", ">300", 7], "zinc": [1, 2, 3, 4]})
    data = as_data(frame)
    assert_array_equal(data.lower_limits[:, 0], [nan, nan, 300, nan])
    assert repr(data).splitlines()[2].split()[-5:] == ["1", "(25.0%)", "1", "(25.0%)", "0"]
    result = usc.k_means(frame, 2, random_state=0)
    assert_array_equal(result.predict(frame.iloc[[1]]), result.labels[[1]])
    with pytest.raises(TypeError, match="'zip' holds text"):
        as_data(pd.DataFrame({"zip": ["01234", "90210"]}))


def test_limits_beside_other_kinds_of_uncertainty():
    frame = pd.DataFrame({"x": [1, 2, nan], "m": [0.1, 0.2, nan], "p": [0.3, 0.4, nan]})
    frame = frame.assign(top=[nan, nan, 0.5], y=[1, 2, 3], r=[0.9, 0.9, nan], lo=frame.x - 1)
    errors, pairs = {"x": ("m", "p"), "y": 0.1}, {("x", "y"): "r"}
    data = from_frame(frame, ["x", "y"], errors, correlations=pairs, upper_limits={"x": "top"})
    without = from_frame(frame[:2], ["x", "y"], errors, correlations=pairs)
    assert_array_equal(data[:2].sample(9, 0), without.sample(9, 0))
    bounded = from_frame(
        frame.assign(hi=frame.x + 1), "x", lower="lo", upper="hi", upper_limits="top"
    )
    assert_allclose(bounded.std[:2], 3**-0.5)
    assert max(x[2].sample(99, 0)[..., 0].max() for x in (data, bounded)) <= 0.5
    assert from_frame(frame, "x", lower_limits=9).lower_limits[2] == 9


def test_limits_are_converted_to_the_unit_of_their_values():
    units = pytest.importorskip("astropy.units")
    columns = {"x": [nan, 2.0] * units.Jy, "top": [500, nan] * units.mJy}
    data = from_frame(columns, "x", upper_limits="top")
    assert_allclose([data.upper_limits[0], data.to_units("mJy").upper_limits[0]], [[0.5], [500]])


@pytest.mark.parametrize(
    ("values", "limits", "message"),
    [
        (
            [1.0, 5.0, nan],
            [nan, 2.0, 3.0],
            "'x' must not be above its limit in 'u', but is 5 at row 1",
        ),
        ([1.0, nan], [False, True], "'x' is flagged as a limit, but has no value at row 1"),
        ([1.0, nan], [0, 1], "'x' is flagged as a limit, but has no value at row 1"),
        ([2.0, 3.0], [1, 1], "'u', whose whole numbers may be flags or limits"),
        ([2.0, 3.0, 4.0], [0, 1, -1], "'u', whose whole numbers may be flags or limits"),
        ([2.0, 3.0], ["<", "maybe"], "'u' has the unknown flag 'maybe' at row 1"),
        (["1", ">3"], [False, True], "'x' is both an upper and a lower limit at row 1"),
        ([1.0, 1e308], [True, False], "column 0 has limits, .* 1e.308 at row 1"),
        (["1", "ND"], [nan, nan], "'x' holds text that says 'not detected'.* at row 1"),
        (["<1", "<2,5"], [nan, nan], "'x' holds text, such as '<2,5' at row 1"),
    ],
)
def test_bad_limits_are_refused_by_column_and_row(values, limits, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_frame({"x": values, "u": limits}, "x", upper_limits="u")


def test_flags_of_arrays_are_checked_and_matched_by_label():
    mean = pd.DataFrame({"a": [1.0, nan], "b": [3.0, 4.0]}, index=["p", "q"])
    flags = pd.DataFrame({"b": [True, False]}, index=["q", "p"])
    assert_array_equal(
        from_gaussian(mean, 1, upper_limits=flags).upper_limits, [[nan] * 2, [nan, 4]]
    )
    for keywords, message in (
        ({"upper_limits": True}, r"must hold the limit .* row 1, column 0 \('a'\)"),
        ({"lower_limits": mean * 2}, "lower_limits must be boolean"),
        ({"upper_limits": flags, "lower_limits": flags}, r"both .* row 1, column 1 \('b'\)"),
    ):
        with pytest.raises(ValueError, match=message):
            from_gaussian(mean, 1, **keywords)


@pytest.mark.parametrize("top", [[nan, 1.0], [6.34, 1.0]])
def test_a_floor_for_limits_does_not_spoil_detections(top):
    with pytest.raises(ValueError, match=r"'flux' would also spread .* row 0; .* upper_limits="):
        from_frame({"flux": [5.98, nan], "top": top}, "flux", lower={"flux": 0}, upper="top")


@pytest.mark.parametrize("dtype", [None, str, bytes, object])
def test_text_limits_in_arrays_and_lists_are_those_of_frames(dtype):
    rows = [["<0.05", 1], [0.3, ">9"], ["0.2", ""], [0.7, 4]]
    given = rows if dtype is None else np.array(rows, dtype=dtype)
    expected = from_gaussian(pd.DataFrame(rows))
    for data in from_gaussian(given), as_data(given):
        assert_array_equal(data.upper_limits, expected.upper_limits)
        assert_array_equal(data.lower_limits, expected.lower_limits)
        assert_array_equal(data.mean, expected.mean)
    centers = usc.sklearn.UncertainKMeans(1).fit(given).cluster_centers_
    assert_allclose(centers, usc.k_means(expected, 1).centers)


def test_text_limits_are_refused_with_their_cause():
    with pytest.raises(TypeError, match=r"'<1' at row 1\. A limit cannot be a sample"):
        usc.UncertainData.from_long_frame({"id": [1, 1], "v": ["2", "<1"]}, "v", "id")
    with pytest.raises(TypeError, match=r"column 1 of mean .* at row 1\. Write a limit as"):
        from_gaussian([["<1", "2"], ["3", "<0,5"]], 0.1)


@pytest.mark.parametrize("low", [-np.inf, 2])
def test_a_group_near_zero_does_not_throw_lower_limits_far_out(low):
    groups = np.arange(300) % 3
    values = np.random.default_rng(0).normal(np.array([1, 6, 14])[groups], 0.3)
    data = censored(values, low, 14)
    assert 14 < data.mean.max() < 20
    assert data.mean.min() > 0
