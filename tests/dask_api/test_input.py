import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

import usc_native as usc
import usc_native.dask as usd


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(60, 2)), columns=["x", "y"], index=range(100, 160))
    for name in "xy":
        table[f"{name}_minus"], table[f"{name}_plus"] = rng.uniform(0.1, 0.4, (2, 60))
        table[f"{name}_low"], table[f"{name}_high"] = table[name] - 1, table[name] + 2
    return table.assign(x_y_corr=0.6, p=0.5, source=[f"s{i}" for i in range(60)])


@pytest.mark.parametrize(
    "columns",
    [
        {"errors": ("{}_minus", "{}_plus"), "confidence": 0.9},
        {"errors": "{}_plus", "correlations": "{}_{}_corr", "probability": "p"},
        {"errors": {"x": 0.5}, "ids": "source"},
        {"lower": "{}_low", "upper": "{}_high"},
    ],
)
def test_every_way_to_pair_columns(table, cut, columns):
    data = usc.UncertainData.from_frame(table, ["x", "y"], **columns)
    expected = usc.k_median(data, 2, n_init=1, random_state=0)
    result = usd.k_median(cut(table, 1, 30), 2, ["x", "y"], **columns, n_init=1, random_state=0)
    assert result.cost == expected.cost
    assert_array_equal(result.predict(cut(table, 45)).compute(), expected.labels)


def test_a_bad_cell_is_named_by_its_place_in_the_whole_frame(table, cut):
    result = usd.k_means(cut(table), 2, "x", "x_plus", ids="source")
    table.loc[147, "x_plus"] = -1
    frame = cut(table, 10, 40)
    with pytest.raises(ValueError, match=r"'x_plus'.* -1 at row 47 \(index 147, source 's47'\); "):
        usd.subspace_clustering(frame, "x", "x_plus", ids="source")
    with pytest.raises(ValueError, match=r"-1 at the row \(index 147, source 's47'\)"):
        result.predict(frame).compute()
    table.loc[150, "x"] = 91
    with pytest.raises(ValueError, match=r"latitudes.* 91 at row 50 \(index 150\)"):
        usd.k_median(cut(table, 10, 40), 2, ["x", "y"], metric="haversine")
    with pytest.raises(TypeError, match="column 'source' holds text"):
        usd.k_means(frame, 2)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"values": "z"}, ValueError, "values names the column 'z'"),
        ({"values": "x", "errors": "{}_sd"}, ValueError, "errors names the column 'x_sd'"),
        ({"values": "x", "ids": "name"}, ValueError, "ids names the column 'name'"),
        ({"errors": "{}_plus"}, TypeError, "values must name"),
        ({"certify": True}, TypeError, "no keyword 'certify'"),
        ({"k": 0}, ValueError, "k must be at least 1"),
        ({"metric": "cosine"}, ValueError, "metric must be one of"),
        ({"n_init": 0}, ValueError, "n_init"),
        ({"n_threads": 0}, ValueError, "n_threads"),
    ],
)
def test_bad_arguments_are_refused_before_any_row_is_read(table, arguments, error, message):
    unreadable = dd.from_map(lambda _: 1 / 0, [0], meta=table[:0])
    with pytest.raises(error, match=message):
        usd.k_median(unreadable, **{"k": 2, **arguments})


def test_frames_that_cannot_be_clustered(table, cut):
    frame = cut(table[["x", "y"]], 30)
    with pytest.raises(TypeError, match="must be a Dask DataFrame"):
        usd.k_means(table, 2)
    with pytest.raises(TypeError, match=r"usc_native\.dask"):
        usc.k_means(frame, 2)
    with pytest.raises(ValueError, match="no rows"):
        usd.subspace_clustering(frame[frame.x > 100])
    with pytest.raises(ValueError, match="column 'y' has no value"):
        usd.k_means(frame.assign(y=np.nan), 2)
    lengths = iter([60, 59])
    changing = dd.from_map(lambda _: table[: next(lengths)], [0], meta=table[:0])
    with pytest.raises(ValueError, match="same rows each time"):
        usd.k_means(changing, 2, "x")


def test_the_tuple_columns_of_a_groupby():
    rows = pd.DataFrame({"g": [7, 7, 8, 8], "x": [1.0, 3, 5, 9]})
    frame = dd.from_pandas(rows.groupby("g").agg(["mean", "sem"]).reset_index(), npartitions=2)
    result = usd.k_means(frame, 2, ("x", "mean"), ("x", "sem"), ids="g")
    assert result.cost == pytest.approx(5)
    assert result.to_frame(frame).compute()["g"].tolist() == [7, 8]
