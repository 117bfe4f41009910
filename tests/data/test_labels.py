import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy import nan
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import UncertainData as Data
from usc_native._data import as_data

MEAN = pd.DataFrame({"a": [1.0, 2, 3], "b": [10.0, 20, 30]}, index=["p", "q", "r"])
STD = MEAN / 10
CHANCE = pd.Series([0.1, 0.2, 0.3], index=MEAN.index)
TURNED = STD.iloc[::-1, ::-1]


def test_masks_and_nulls_inside_lists():
    row = np.ma.array([1.0, -999], mask=[0, 1])
    for rows in ([row], (row,), [list(row)], [[1, pd.NA]], [pd.Series([1, None], dtype="Int64")]):
        assert_array_equal(as_data(rows).mean, [[1, nan]])
    assert Data.from_replicates([[row[:1], row[1:], [3]]]).mean.tolist() == [[2]]
    assert Data.from_samples([[row[:1], row[1:], [3]]]).mean.tolist() == [[2]]
    data = Data.from_frame({"x": list(row), "id": [np.ma.masked, 7]}, "x", ids="id")
    assert_array_equal(data.mean, [[1], [nan]])
    assert data.ids.tolist() == [None, 7]
    assert len(data[row < 5]) == 1


@pytest.mark.parametrize(
    "std",
    [TURNED, STD[::-1].add_suffix("_error"), TURNED.assign(c=0), dict(TURNED.items()), STD.values],
)
def test_errors_are_matched_by_row_and_column(std):
    assert_array_equal(Data.from_gaussian(MEAN, std).std, STD)


def test_flat_errors_follow_their_labels():
    by_column = pd.Series({"b": 2.0, "a": 1.0})
    for data in (
        Data.from_gaussian(MEAN, by_column),
        Data.from_gaussian(MEAN, dict(by_column)),
        Data.from_gaussian(MEAN.values, by_column, feature_names=["a", "b"]),
        Data.from_gaussian(MEAN.add_prefix("old "), by_column, feature_names=["a", "b"]),
        Data.from_frame(MEAN, ["a", "b"], by_column),
    ):
        assert data.std.tolist() == [[1, 2]] * 3
    assert Data.from_gaussian(MEAN[:2], CHANCE[1::-1]).std.tolist() == [[0.1] * 2, [0.2] * 2]


def test_bounds_and_covariances_are_matched():
    assert_allclose(Data.from_intervals(MEAN, MEAN.iloc[::-1, ::-1] + 2).mean, MEAN + 1)
    cov = pd.DataFrame([[1.0, 1], [1, 4]], ["a", "b"], ["a", "b"])
    expected = Data.from_gaussian(MEAN, cov=cov.values).sample(2, 0)
    for given in (cov.iloc[::-1, ::-1], cov[::-1], cov[["b", "a"]]):
        assert_array_equal(Data.from_gaussian(MEAN, cov=given).sample(2, 0), expected)
    each = Data.from_gaussian(MEAN, cov=[cov.iloc[::-1, ::-1], cov, cov[::-1]])
    assert_allclose(each.sample(2, 0), expected)


def test_series_are_matched_by_index_or_ids():
    chance = CHANCE[::-1]
    for data in (
        Data.from_points(MEAN, chance),
        Data.from_points(MEAN, pd.concat([chance, pd.Series({"z": 1.0})])),
        Data.from_points(MEAN.values, chance, ids=["p", "q", "r"]),
        Data.from_points(MEAN.values, chance, ids=MEAN.a),
        Data.from_gaussian(MEAN, 1, probability=chance),
        Data.from_intervals(MEAN, MEAN + 1, probability=chance),
        Data.from_distances(MEAN, chance),
        Data.from_distances(MEAN, chance, pd.Series({"r": 2, "p": 0, "q": 1})),
        Data.from_frame({"a": MEAN.a, "p": chance}, "a", probability="p"),
        Data.from_samples(MEAN.values[:, None], chance.to_frame(), ids=MEAN.index),
    ):
        assert_array_equal(data.probability, CHANCE)
    assert Data.from_points(MEAN, ids=MEAN.a[::-1]).ids.tolist() == [1, 2, 3]
    assert as_data(MEAN)[chance > 0.25].mean.tolist() == [[3, 30]]
    assert_array_equal(as_data({"a": MEAN.a, "b": MEAN.b[::-1]}).mean, MEAN)


def test_an_index_that_repeats_matches_itself():
    table = MEAN.set_axis([0, 1, 0])
    assert_array_equal(Data.from_points(table, table.a / 10).probability, CHANCE)


@pytest.mark.parametrize("library", [pd, pl])
def test_frames_of_samples_are_matched_by_name(library):
    frames = [library.DataFrame({"a": [1.0, 3], "b": [5.0, 7]}) for _ in range(2)]
    frames[1] = frames[1][["b", "a"]]
    for data in (Data.from_samples(frames), Data.from_replicates(frames)):
        assert data.mean.tolist() == [[2, 6]] * 2
        assert data.feature_names == ("a", "b")


def test_weights_of_frames_and_rows_as_series():
    data = Data.from_samples([MEAN], [CHANCE[::-1]])
    assert_allclose(data.mean, [np.average(MEAN, 0, CHANCE)])
    assert_array_equal(as_data([MEAN.iloc[0], MEAN.iloc[1, ::-1]]).mean, MEAN[:2])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Data.from_points(MEAN, CHANCE.reset_index(drop=True)), "no row labelled 'p'"),
        (lambda: Data.from_points(MEAN, CHANCE.set_axis(list("ppq"))), "repeats 'p'"),
        (lambda: Data.from_gaussian(MEAN, STD.set_axis(["b", "c"], axis=1)), "std has the col"),
        (lambda: Data.from_gaussian(MEAN, STD[["b", "a"]].add_suffix("_e")), "same order"),
        (lambda: Data.from_samples([MEAN, MEAN.add_suffix("2")]), r"samples\[1\] has the col"),
        (lambda: Data.from_samples([MEAN, MEAN.assign(c=1)]), r"samples\[1\] has the col"),
        (lambda: as_data({"a": MEAN.a, "b": MEAN.b.set_axis(list("pqz"))}), "labelled 'r'"),
        (
            lambda: usc.k_median(Data.from_distances(MEAN), 1).predict(Data.from_distances(TURNED)),
            "same order",
        ),
    ],
)
def test_labels_that_differ_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
