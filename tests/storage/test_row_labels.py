"""Ids, indexes and names of every type come back from a file as they went in."""

import datetime as dt
import enum
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xarray as xr
from astropy.table import MaskedColumn, Table

import usc_native as usc
from usc_native import UncertainData

X = [0.0, 1.0, 9.0]
HOURS = pd.date_range("2021-10-31 00:00", periods=3, freq="h", tz="UTC")
Colour = enum.StrEnum("Colour", "red green blue")

INDEXES = {
    "range": pd.RangeIndex(10, 4, -2, name="n"),
    "unsigned": pd.Index([2**64 - 1, 0, 1], dtype="uint64"),
    "huge": pd.Index([10**40, -1, None], dtype=object),
    "floats": pd.Index([0.5, np.nan, np.inf], dtype="float32"),
    "flags": pd.Index([True, False, True]),
    "text": pd.Index(["a", None, "星\0"], name=("two", 2)),
    "string": pd.Index(["a", None, ""], dtype="string"),
    "nullable": pd.Index([2**62 + 1, None, 3], dtype="Int64"),
    "arrow": pd.Index([1, None, 3], dtype="int32[pyarrow]"),
    "arrow times": HOURS.astype("timestamp[ns, tz=Asia/Tokyo][pyarrow]"),
    "tuples": pd.Index([("a", 1), ("b", (2, None)), ()], tupleize_cols=False),
    "mixed": pd.Index([1, "1", pd.NA], dtype=object),
    "times": pd.DatetimeIndex(["2020-01-01 00:00:00.000000001", None, "1700-01-01"]),
    "zoned": HOURS.tz_convert("Europe/Paris"),
    "offset": HOURS.tz_convert(dt.timezone(dt.timedelta(minutes=330))),
    "utc": HOURS,
    "months": pd.date_range("2020-01-01", periods=3, freq="MS"),
    "durations": pd.to_timedelta([1, None, 3], unit="s"),
    "periods": pd.PeriodIndex(["2020Q1", None, "2021Q3"], freq="Q"),
    "categories": pd.CategoricalIndex(["b", None, "a"], ["b", "unused", "a"], ordered=True),
    "intervals": pd.IntervalIndex.from_breaks([0, 1, 2, 4], closed="left"),
    "bins": pd.CategoricalIndex(pd.cut([1, 5, 9], 2)),
    "multi": pd.MultiIndex.from_arrays(
        [HOURS.tz_convert("Asia/Tokyo"), ["a", None, "a"], range(3)], names=["t", None, 3]
    ),
    "product": pd.MultiIndex.from_product([pd.RangeIndex(3), pd.CategoricalIndex(["a"])]),
}

LABELS = [
    [b"\xff", UUID(int=5), Decimal("1.10")],
    [dt.date(2020, 1, 1), dt.time(1, 2, 3, 4), dt.timedelta(-1, 2, 3)],
    [dt.datetime(2021, 10, 31, 2, 30, fold=1, tzinfo=ZoneInfo("Europe/Paris")), 1.5, 2**200],
    [pd.Timestamp(1, tz="Asia/Tokyo"), pd.Timedelta(1), pd.Period("2020-02", "M")],
    [np.datetime64("2020-01"), np.timedelta64(3, "ns"), pd.Interval(0, 1)],
    [HOURS[0].tz_convert("Europe/Paris"), None, HOURS[1].tz_convert("Europe/Paris")],
    [Fraction(1, 3), PurePosixPath("a/b"), ("a", (HOURS[0], None))],
]


@pytest.fixture
def reloaded(tmp_path):
    def reload(result):
        result.save(tmp_path / "result.usc")
        return usc.load(tmp_path / "result.usc")

    return reload


def fit(frame, ids=None):
    return usc.k_median(UncertainData.from_frame(frame, "x", ids=ids), 3, candidates="locations")


@pytest.mark.parametrize("index", INDEXES.values(), ids=INDEXES)
def test_an_index(index, reloaded):
    result = fit(pd.DataFrame({"x": X}, index=index))
    loaded = reloaded(result)
    pd.testing.assert_index_equal(loaded.to_frame().index, index, exact="equiv")
    pd.testing.assert_frame_equal(loaded.to_frame(), result.to_frame())
    assert loaded.summary() == result.summary()


@pytest.mark.parametrize("labels", LABELS, ids=lambda x: type(x[0]).__name__)
def test_names_keep_their_types(labels, reloaded):
    result = fit(pd.DataFrame({"x": X}, index=pd.Index(labels, dtype=object)))
    loaded = reloaded(result)
    assert repr(loaded.to_frame().index.tolist()) == repr(labels)
    assert repr(loaded.center_names) == repr(result.center_names)


def test_ids_in_each_library(reloaded):
    columns = {
        "x": X,
        "big": pa.array([2**64 - 1, None, 3], pa.uint64()),
        "text": ["a", None, "c"],
        "when": pa.array([1, None, 3], pa.timestamp("ns", "America/New_York")),
        "day": [dt.date(2020, 1, 1)] * 3,
    }
    arrow = pa.table(columns)
    for frame in (arrow, pl.from_arrow(arrow), arrow.to_pandas(types_mapper=pd.ArrowDtype)):
        for ids in ("big", "when", list(columns)[1:]):
            result = usc.k_means(UncertainData.from_frame(frame, "x", ids=ids), 2)
            assert reloaded(result).to_frame().equals(result.to_frame())
    result = fit(Table({"x": X, "id": MaskedColumn([1, 2, 3], mask=[0, 1, 0])}), "id")
    assert reloaded(result).to_frame().pformat() == result.to_frame().pformat()
    grid = xr.DataArray(np.c_[X], {"time": HOURS, "band": ["g"]}, ("time", "band"))
    result = usc.k_means(grid, 2)
    assert reloaded(result).to_frame().equals(result.to_frame())


def test_columns_named_by_tuples_and_numbers(reloaded):
    for value, error in ((("mass", "mean"), ("mass", "std")), (0, 1)):
        frame = pd.DataFrame({value: X, error: 0.1})
        result = usc.k_means(UncertainData.from_frame(frame, [value], {value: error}), 2)
        np.testing.assert_array_equal(reloaded(result).prepare(frame).std, 0.1)


def test_scores_match_loaded_rows_by_their_labels(reloaded):
    loaded = reloaded(usc.k_means(pd.DataFrame({"x": X}, index=list("abc")), 2))
    assert usc.metrics.class_f1(pd.Series([1, 0, 0], index=list("cab")), loaded) == 1


def test_a_map_matches_loaded_rows_by_their_labels(reloaded):
    from matplotlib.figure import Figure

    places = pd.DataFrame({"x": X, "y": X}, index=list("abc"))
    lengths = pd.DataFrame(np.abs(np.subtract.outer(X, X)), places.index, places.index)
    result = usc.k_median(UncertainData.from_distances(lengths), 2, random_state=0)
    drawn = []
    for each, rows in ((result, places), (reloaded(result), places[::-1])):
        ax = Figure().subplots()
        usc.plot.centers(each, rows, sites=places, ax=ax)
        drawn.append([marks.get_offsets().tolist() for marks in ax.collections])
    assert drawn[0] == drawn[1] != []


def test_members_of_an_enumeration_become_their_values(reloaded):
    loaded = reloaded(fit({"x": X, "id": np.array(list(Colour), dtype=object)}, "id"))
    assert sorted(loaded.center_names) == ["blue", "green", "red"]


def test_other_objects_are_refused(tmp_path):
    with pytest.raises(TypeError, match="give ids, row labels and names as text"):
        fit(pd.DataFrame({"x": X}, index=[object(), 1, 2])).save(tmp_path / "result.usc")
    assert list(tmp_path.iterdir()) == []
