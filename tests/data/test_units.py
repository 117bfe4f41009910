import json
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import UncertainData as Data
from usc_native._data import as_data

u = pytest.importorskip("astropy.units")
tables = pytest.importorskip("astropy.table")
masked = pytest.importorskip("astropy.utils.masked")

VALUES = np.random.default_rng(0).normal(np.arange(90)[:, None] % 3 * [20, 30] + 10, 1)


def stars(length=u.km, heat=u.K):
    table = tables.QTable()
    table["x"] = (VALUES[:, 0] * u.km).to(length)
    table["t"] = (VALUES[:, 1] * u.K).to(heat, u.temperature())
    return Data.from_frame(table, ["x", "t"], {"x": 500 * u.m, "t": 0.5 * u.K})


@pytest.mark.parametrize(
    ("value", "error", "expected"),
    [
        (u.deg, u.arcsec, 1 / 3600),
        (u.ABmag, u.mag, 1),
        (u.ABmag, u.mmag, 1e-3),
        (u.ABmag, u.ABmag, 1),
        (u.mag, u.ABmag, 1),
        (u.dex(u.cm / u.s**2), u.dex(u.m / u.s**2), 1),
        (u.dex(u.cm), u.dex, 1),
        (u.dex(u.cm), u.mag, 0.4),
        (u.deg_C, u.K, 1),
        (u.K, u.deg_C, 1),
        (u.deg_C, u.mK, 1e-3),
        (u.deg_C, u.imperial.deg_F, 5 / 9),
        (u.imperial.mile, u.km, 1 / 1.609344),
        (u.def_unit("beat", 0.123456789 * u.s), u.s, 1 / 0.123456789),
        (u.one, u.percent, 0.01),
    ],
    ids=str,
)
def test_errors_convert_as_differences(value, error, expected):
    values, errors = [20.0, 30.0] * value, [1.0, 1.0] * error
    columns = {"v": values, "e": errors}
    for data in (
        Data.from_frame(tables.QTable(columns), "v", "e"),
        Data.from_frame(tables.Table(columns), "v", ("e", "e")),
        Data.from_frame(columns, "v", "e"),
        Data.from_frame({"v": list(values), "e": list(errors)}, "v", "e"),
        Data.from_frame(columns, "v", errors[0]),
        Data.from_gaussian(values[:, None], errors[:, None]),
        Data.from_gaussian([[x] for x in values], [errors[0]]),
        Data.from_gaussian(tables.QTable({"v": values}), tables.QTable({"e": errors})),
    ):
        assert_allclose(data.mean, [[20], [30]], rtol=1e-14)
        assert_allclose(data.std, expected, rtol=1e-12)
        assert data.units[0] is not None


def test_bounds_convert_as_values():
    columns = {"t": [20.0] * u.deg_C, "lo": [291.15] * u.K, "hi": [295.15] * u.K}
    for data in (
        Data.from_frame(columns, "t", lower="lo", upper="hi"),
        Data.from_frame(columns, "t", lower=291.15 * u.K, upper="hi"),
        Data.from_frame({"lo": [18.0] * u.deg_C, "hi": columns["hi"]}, "t", lower="lo", upper="hi"),
        Data.from_intervals([[18.0]] * u.deg_C, [[295.15]] * u.K),
    ):
        assert_allclose([data.mean, data.std], [[[20]], [[2 / 3**0.5]]])
        assert data.units == ("deg_C",)


def test_lists_of_quantities_take_the_first_unit():
    parts = [[[1.0], [3]] * u.km, [[4000.0], [6000]] * u.m]
    for data in (Data.from_samples(parts), Data.from_replicates(parts)):
        assert_allclose(data.mean, [[2], [5]])
        assert data.units == ("km",)
    rows = as_data([[1 * u.km, 2 * u.s], [500 * u.m, 1 * u.min], [None, 3]])
    assert_allclose(rows.mean, [[1, 2], [0.5, 60], [np.nan, 3]])
    assert rows.units == ("km", "s")
    table = {"g": [0, 0], "x": [1 * u.km, 3000 * u.m]}
    assert Data.from_long_frame(table, "x", "g").mean.tolist() == [[2]]
    hidden = masked.Masked([[1.0, 9]] * u.km, mask=[[False, True]])
    assert_array_equal(as_data(hidden).mean, [[1, np.nan]])
    assert as_data(hidden).units == ("km", "km")


def test_covariances_and_probabilities():
    mean = tables.QTable({"a": [1.0] * u.deg, "b": [1.0] * u.arcmin})
    data = Data.from_gaussian(mean, cov=3600 * np.eye(2) * u.arcsec**2, probability=50 * u.percent)
    assert_allclose(data.std, [[1 / 60, 1]])
    assert data.probability.tolist() == [0.5]
    assert_allclose(Data.from_gaussian([[1.0]] * u.ABmag, cov=[[4.0]] * u.mmag**2).std, 0.002)
    mean["p"] = [0.5] * u.percent
    assert_allclose(Data.from_frame(mean, "a", probability="p").probability, 0.005)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Data.from_gaussian([[1.0]] * u.m, 1 * u.s), "std is in 's'.*'m' of mean"),
        (lambda: Data.from_gaussian([[1.0]] * u.Jy, 1 * u.ABmag), "std is in"),
        (lambda: Data.from_gaussian([[1.0]] * u.dex(u.m), 1 * u.m), "std is in 'm'"),
        (lambda: Data.from_gaussian([[1.0]], 1 * u.mas), "mean has no unit"),
        (lambda: Data.from_gaussian([[1.0]] * u.m, cov=[[1.0]] * u.m), "root of cov"),
        (lambda: Data.from_points([[1.0]], 1 * u.m), "must be pure numbers"),
        (lambda: Data.from_samples([[[1.0]] * u.m, [[1.0]] * u.s]), r"samples\[1\] is in 's'"),
        (lambda: usc.hypercube_clustering(VALUES, 1 * u.m), "data has no unit"),
        (lambda: usc.hypercube_clustering(stars(), 1 * u.m), "column 1 of width"),
        (lambda: stars().to_units("m"), "column 't' is in 'K'"),
        (lambda: as_data([[1.0]] * u.ABmag).to_units("Jy"), "cannot be converted"),
        (lambda: as_data(stars(u.m).log("x"), fitted=stars().log("x")._schema), "log of m"),
    ],
)
def test_what_cannot_be_converted_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: usc.subspace_clustering(data, random_state=0),
        lambda data: usc.hypercube_clustering(data, 1.5, random_state=0),
        lambda data: usc.proclus(data, 3, 2, random_state=0),
        lambda data: usc.k_median(data, 3, n_init=1, random_state=0),
    ],
)
def test_new_rows_are_converted_to_the_fitted_units(fit):
    result = pickle.loads(pickle.dumps(fit(stars())))
    assert_array_equal(result.predict(stars(u.m, u.deg_C)), result.labels)
    with pytest.raises(ValueError, match="column 'x0' is in 's'"):
        result.predict(VALUES * u.s)


def test_transforms_carry_units():
    km, metres = stars(), stars(u.m, u.deg_C)
    assert km[:3].units == ("km", "K")
    assert km.rescale({"x": 1000}).units == ("m", "K")
    assert km.rescale({"x": 2 / u.s}).units == ("km / s", "K")
    assert km.log10("x").units == ("dex(km)", "K")
    assert km.standardize().units == (None, None)
    assert_allclose(km.rescale(offset={"x": 1000 * u.m}).mean, km.mean + np.array([1, 0]))
    for converted, expected in (
        (metres.to_units([u.km, "K"]), km),
        (metres.standardize(like=km.standardize()), km.standardize()),
        (as_data(metres.log10("x"), fitted=km.log10("x")._schema), km.log10("x")),
        (as_data(metres.rescale({"x": 0.37}), fitted=km._schema), km),
    ):
        assert_allclose([converted.mean, converted.std], [expected.mean, expected.std], atol=1e-12)
    assert json.loads(json.dumps(km._schema.units)) == ["km", "K"]


@pytest.mark.parametrize(
    "width", [[1500 * u.m, 1.5 * u.deg_C], {"t": 1.5, "x": 1500 * u.m}], ids=["list", "dict"]
)
def test_widths_are_converted(width):
    found, expected = (usc.hypercube_clustering(stars(), x, random_state=0) for x in (width, 1.5))
    assert_array_equal(found.labels, expected.labels)


def test_summaries_and_frames_have_units():
    data = Data.from_gaussian(VALUES * u.ABmag, 0.5 * u.mag, feature_names=["g", "r"])
    result = usc.subspace_clustering(data, random_state=0)
    assert "mag(AB)" in repr(data)
    assert "mag(AB)" in result.summary()
    frame = result.clusters_frame()
    assert (frame["g_center"].unit, frame["g_spread"].unit) == (u.ABmag, u.mag)
