import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose

from usc_native import UncertainData as Data

X, Y, X_SEM, Y_SEM = ((name, part) for part in ("mean", "sem") for name in "xy")
ROWS = pd.DataFrame({"g": [7, 7, 8, 8], "x": [1.0, 3, 5, 9], "y": [2.0, 6, 10, 18]})
SUMMARY = ROWS.groupby("g").agg(["mean", "sem"])


@pytest.mark.parametrize("table", [SUMMARY, SUMMARY.reset_index()])
def test_the_tuple_columns_of_a_groupby(table):
    for errors in ({X: X_SEM, Y: Y_SEM}, [X_SEM, Y_SEM], {X: (X_SEM, X_SEM), Y: Y_SEM}):
        data = Data.from_frame(table, [X, Y], errors, ids="g")
        assert_allclose(data.std, [[1, 2], [2, 4]])
        assert data.ids.tolist() == [7, 8]
    assert_allclose(Data.from_frame(table, X, X_SEM).std, [[1], [2]])
    assert data.log10(X).feature_names == (f"log10({X})", str(Y))


def test_a_repeated_name_matters_only_if_it_is_used():
    names = ["x", "note", "note"]
    for table in (pd.DataFrame([[1, 2, 3]], columns=names), pa.table([[1], [2], [3]], names)):
        assert Data.from_frame(table, "x").mean.tolist() == [[1]]
        with pytest.raises(ValueError, match=r"'note'.*several of that name"):
            Data.from_frame(table, ["x", "note"])


@pytest.mark.parametrize("dtype", [pl.Array(pl.Float64, 2), pl.List(pl.Float64)])
@pytest.mark.parametrize("convert", [pl.DataFrame, pl.DataFrame.to_arrow, pl.DataFrame.to_pandas])
def test_columns_of_arrays(dtype, convert):
    table = convert(pl.DataFrame({"x": [0, 1], "v": pl.Series([[1.0, 2], [3, 4]], dtype=dtype)}))
    assert len(Data.from_frame(table, "x")) == 2
    assert Data.from_gaussian(table["v"], table["v"]).std.tolist() == [[1, 2], [3, 4]]
    with pytest.raises(ValueError, match="column 'v' must have one value in each row"):
        Data.from_frame(table, "v")


def test_a_column_of_each_objects_samples():
    samples = [[[1.0], [3.0]], [[5.0]]]
    for column in (pl.Series(samples), pa.array(samples), pd.Series(samples)):
        assert Data.from_samples(column).mean.tolist() == [[2], [5]]


def test_long_ids_beside_a_null_in_any_container():
    ids = [2**62 + 1, None]
    for given in (
        pd.array(ids),
        pd.Index(ids, dtype="Int64"),
        pa.array(ids),
        pd.Categorical(pd.array(ids)),
    ):
        assert Data.from_points([[0], [1]], ids=given).ids.tolist() == ids


@pytest.mark.parametrize("kind", [pa.timestamp("ns", "UTC"), pa.time64("ns")], ids=str)
@pytest.mark.parametrize("convert", [pa.table, pl.from_arrow])
def test_times_a_nanosecond_apart_are_two_objects(kind, convert):
    table = convert(pa.table({"x": [1, 5, 3], "t": pa.array([1001, 1002, 1001], kind)}))
    assert Data.from_long_frame(table, "x", "t").mean.tolist() == [[2], [5]]
