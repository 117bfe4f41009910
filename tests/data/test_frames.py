import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from usc_native import UncertainData
from usc_native._data import as_data

from_frame = UncertainData.from_frame
nan = np.nan
BIG = 2**62 + 1


def test_every_kind_of_table_gives_the_same_data(make):
    columns = {
        "id": [BIG, BIG + 1, BIG + 2],
        "x": [1.5, None, -999.0],
        "sd": [0.25, 0.5, -999.0],
        "count": [3, 4, None],
        "flag": [True, None, False],
        "unused": ["a", "b", None],
    }
    data = from_frame(make(columns), ["x", "count", "flag"], {"x": "sd"}, ids="id", missing=[-999])
    assert_array_equal(data.mean, [[1.5, 3, 1], [nan, 4, nan], [nan, nan, 0]])
    assert_array_equal(data.std, [[0.25, 0, 0], [nan, 0, nan], [nan, nan, 0]])
    assert data.ids.tolist() == columns["id"]
    assert data.feature_names == ("x", "count", "flag")


def test_ids_with_nulls_and_several_columns_survive(make):
    columns = {"x": [1.0, 2.0, 3.0], "id": [BIG, None, BIG + 2], "name": ["é", "007", None]}
    data = pickle.loads(pickle.dumps(from_frame(make(columns), "x", ids=["id", "name"])))
    assert data[::-1].ids.tolist() == [(BIG + 2, None), (None, "007"), (BIG, "é")]


def test_a_plain_table_is_precise_data_with_names(make):
    data = as_data(make({"a": [1.0, 2.0], "b": [3, None]}))
    assert_array_equal(data.mean, [[1, 3], [2, nan]])
    assert data.feature_names == ("a", "b")
    with pytest.raises(ValueError, match=r"\['b', 'a'\], but \['a', 'b'\] were fitted"):
        as_data(make({"b": [1.0], "a": [2.0]}), fitted=data._schema)


def test_text_is_refused_at_the_cell_that_is_no_number(make):
    with pytest.raises(TypeError, match=r"column 'x' holds text, such as '0,1' at row 2.*reader"):
        from_frame(make({"x": ["1.5", None, "0,1"]}), ["x"])


def test_many_rows_and_columns_land_in_their_places():
    values = np.random.default_rng(0).normal(size=(1500, 70))
    assert_array_equal(as_data(pd.DataFrame(values)).mean, values)


@pytest.mark.parametrize(
    "errors",
    [
        "{}_e",
        ["a_e", "b_e"],
        pd.Index(["a_e", "b_e"]),
        {"a": "a_e", "b": 2},
        {"a": "{}_e", "b": ("b_e", "b_e")},
        ("{}_e", {"a": "a_e", "b": "b_e"}),
        ["{}_e", "{}_e"],
    ],
)
def test_ways_to_name_errors_agree(errors):
    data = from_frame({"a": [5], "b": [6], "a_e": [1], "b_e": [2]}, ["a", "b"], errors)
    assert_array_equal(data.std, [[1, 2]])


def test_margins_are_divided_by_the_normal_quantile():
    data = from_frame({"x": [0.0], "m": [3.0]}, "x", "m", confidence=0.9)
    assert_allclose(data.std, 3 / stats.norm.ppf(0.95))


@pytest.mark.parametrize(
    ("keywords", "levels"),
    [
        ({"errors": ("{}_m", "{}_p")}, stats.norm.cdf([-1, 0, 1])),
        ({"errors": ("{}_m", "{}_p"), "confidence": 0.8}, [0.1, 0.5, 0.9]),
        ({"lower": "{}_lo", "upper": "{}_hi", "confidence": 0.8}, [0.1, 0.5, 0.9]),
        ({"lower": "{}_lo", "upper": "{}_hi"}, [0, 0.5, 1]),
    ],
)
def test_ends_of_error_bars_are_the_stated_quantiles(keywords, levels):
    frame = {"x": [10], "x_m": [1], "x_p": [3], "x_lo": [9], "x_hi": [13]}
    draws = from_frame(frame, ["x"], **keywords).sample(100_000, 0)
    assert_allclose(np.quantile(draws, levels), [9, 10, 13], atol=0.05)


def test_bounds_without_a_value_are_intervals_and_mix_with_errors():
    frame = {"lo": np.uint8([2]), "hi": np.uint8([200]), "y": [1.0], "y_e": [0.5]}
    data = from_frame(frame, ["x", "y"], "{}_e", lower={"x": "lo"}, upper={"x": "hi"})
    assert_allclose(data.mean, [[101, 1]])
    assert_allclose(data.std, [[198 / np.sqrt(12), 0.5]])


def test_correlations_are_found_in_either_order():
    frame = {"a": [0], "b": [0], "c": [0], "b_a_corr": [-0.6], "b_c_corr": [0.3]}
    data = from_frame(frame, ["a", "b", "c"], 2.0, correlations="{}_{}_corr")
    expected = 4 * np.array([[1, -0.6, 0], [-0.6, 1, 0.3], [0, 0.3, 1]])
    assert_allclose(np.cov(data.sample(100_000, 0)[0].T), expected, atol=0.06)
    assert "correlations: 2 of 3 pairs" in repr(data)


def test_unknown_errors_are_cautious_and_give_one_warning():
    frame = {
        "a": [1, 2, 3, nan],
        "a_m": [0.1, 0.5, nan, nan],
        "a_p": [0.2, 0.3, 0.9, nan],
        "b": [0, 10, 20, 30],
        "b_m": [0, nan, nan, nan],
        "b_p": [0, nan, nan, nan],
        "rho": [0.1, nan, 0.1, nan],
    }
    with pytest.warns(UserWarning, match=r"4 values.*1 in 'a', 3 in 'b'.*1 correlation ") as seen:
        data = from_frame(frame, ["a", "b"], ("{}_m", "{}_p"), correlations={("a", "b"): "rho"})
    assert [warning.filename for warning in seen] == [__file__]
    assert_allclose(data.std[2, 0], 0.9)
    assert_allclose(data.std[:, 1], [0, 10.2, 10.2, 10.2])


def test_sentinels_match_in_single_precision():
    data = from_frame({"x": np.float32([1, -99.9, np.inf])}, "x", missing=[-99.9, np.inf])
    assert_array_equal(data.mean[:, 0], [1, nan, nan])


def test_decimals_and_empty_text_columns_are_numbers():
    frame = pl.DataFrame(
        {"x": [Decimal("1.5"), None], "y": pl.Series([None, None], dtype=pl.String)}
    )
    assert_array_equal(as_data(frame).mean, [[1.5, nan], [nan, nan]])


def test_astropy_errors_are_converted_to_the_unit_of_their_values():
    table = pytest.importorskip("astropy.table")
    columns = {"ra": np.ma.array([10.0, 0], mask=[0, 1]), "e": [3600.0, 1], "t": [1.0, 1]}
    frame = table.QTable(columns, units={"ra": "deg", "e": "mas", "t": "s"})
    assert_allclose(from_frame(frame, "ra", "e").std, [[0.001], [nan]])
    with pytest.raises(ValueError, match="'t' is in 's'"):
        from_frame(frame, "ra", "t")


def test_the_data_does_not_share_memory_with_its_table():
    frame = {"x": np.ones(2), "p": np.full(2, 0.5), "id": np.arange(2)}
    data = from_frame(frame, "x", probability="p", ids="id")
    for column in frame.values():
        column[:] = 0
    assert (data.mean.sum(), data.probability.sum(), data.ids.sum()) == (2, 1, 1)


def test_the_repr_shows_pairs_and_gaps_and_html_escapes_names():
    data = from_frame({"<b>": [1, nan], "m": [1, 1], "y": [1, 2]}, ["<b>", "y"], {"<b>": "m"})
    assert repr(data).splitlines()[2].split() == ["<b>", "+/-", "m", "1", "1", "(50.0%)"]
    assert repr(data).splitlines()[3].split() == ["y", "exact", "0", "0"]
    assert "&lt;b&gt;" in data._repr_html_()
    assert "<b>" not in data._repr_html_()
    assert "0 objects" in repr(data[:0])


FRAME = {
    "mass": [1.0, 2.0],
    "mass_error": [0.1, 0.1],
    "age": [3.0, 4.0],
    "odd": [0.5, -999.0],
    "huge": [1.0, 2.0**60],
    "endless": [1.0, np.inf],
    "short": [1.0],
    "day": np.array(["2020-01-01", "2020-01-02"], dtype="datetime64[D]"),
}


@pytest.mark.parametrize(
    ("values", "keywords", "message"),
    [
        ("Mass ", {}, "values names the column 'Mass '.*closest names are 'mass'"),
        (["mass", "mass"], {}, "'mass' more than once"),
        ([], {}, "no columns"),
        (["mass", "age"], {"errors": "{}_error"}, "'age_error'.*mapping that leaves them out"),
        (["mass", "age"], {"errors": ("mass_error", "odd")}, "give a template"),
        ("mass", {"errors": {"mas": "mass_error"}}, "errors names the column 'mas'"),
        ("mass", {"errors": "odd"}, "'odd'.*-999 at row 1.*missing="),
        ("mass", {"errors": -1}, "errors for 'mass' must be at least 0"),
        ("mass", {"errors": ({"mass": "age"}, {})}, "both a minus and a plus"),
        ("mass", {"errors": "age", "confidence": 90}, "such as 0.9"),
        ("mass", {"confidence": 0.9}, "none were given"),
        ("mass", {"lower": "odd"}, "both a lower and an upper"),
        ("mass", {"lower": "age", "upper": "odd"}, "'odd' must be at least 'age'.*row 0"),
        ("age", {"lower": "odd", "upper": "mass"}, "'age' must lie between.*row 0"),
        ("mass", {"errors": 1, "lower": "odd", "upper": "age"}, "both errors and bounds"),
        (["mass", "age"], {"errors": 1, "correlations": "{}_{}"}, "names no column"),
        (["mass", "age"], {"errors": 1, "correlations": {("mass", "age"): "odd"}}, "row 1"),
        (["mass", "age"], {"correlations": {("mass", "age"): 0.5}}, "values with errors"),
        ("mass", {"probability": "odd"}, "'odd'.*row 1"),
        ("mass", {"ids": "huge"}, "too large to be exact ids.*row 1"),
        ("mass", {"missing": ["NA"]}, "na_values"),
        ("endless", {}, "'endless' must be finite.*row 1"),
        ("endless", {"errors": 1}, "'endless' must be finite.*row 1"),
        ("mass", {"errors": (1, "endless")}, "'endless' must be finite.*row 1"),
        (["mass", "short"], {}, "'short' has 1 rows"),
        ("day", {}, "'day' must hold real numbers"),
    ],
)
def test_mistakes_are_named(values, keywords, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_frame(FRAME, values, **keywords)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pl.LazyFrame({"x": [1]}), "collect"),
        (np.ones((2, 2)), "from_gaussian"),
        (pd.DataFrame({"x": []}), "no rows"),
    ],
)
def test_other_things_than_tables_are_refused(frame, message):
    with pytest.raises((ValueError, TypeError), match=message):
        from_frame(frame, "x")


@pytest.mark.parametrize("ids", [[2**63 + 1, -1], [1, "1"], [BIG, 0.5]])
def test_ids_in_lists_are_not_converted(ids):
    assert from_frame({"x": [1, 2], "id": ids}, "x", ids="id").ids.tolist() == ids


def test_frames_given_as_arrays_keep_names_and_are_matched_by_them():
    mean = pd.DataFrame({"a": [1.0], "b": [2.0]})
    assert UncertainData.from_gaussian(mean, mean.add_suffix("_e")).feature_names == ("a", "b")
    for std in (mean[["b", "a"]], pd.Series({"b": 2, "a": 1})):
        assert UncertainData.from_gaussian(mean, std).std.tolist() == [[1, 2]]
