import pickle

import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

from usc_native import UncertainData, subspace_clustering
from usc_native._data import as_data
from usc_native._subspace.mixture import MixtureCluster
from usc_native._subspace.result import SubspaceResult

BIG = 2**62 + 1


class Given(SubspaceResult):
    _membership = _predict = None


def blob(objects, degrees, dimensions, names, center, spread, evidence):
    errors = np.full(len(center), 0.5)
    arrays = map(np.array, (objects, degrees, dimensions))
    return MixtureCluster(*arrays, names, center, spread, evidence, errors, errors, 1.5, 0.25, None)


def result_for(data, n_clusters=2):
    """Two clusters that share row 1, among four objects."""
    names = data.feature_names
    clusters = (
        blob([0, 1], [0.9, 0.6], [0], names[:1], [1.7e9 + 12], [5.0], 30.0),
        blob([1, 2], [0.8, 0.7], [0, 1], names, [2.0, 3.0], [0.1, 0.2], 12.0),
    )
    labels = np.array([0, 1, 1, -1]) if n_clusters else np.full(4, -1)
    return Given(clusters[:n_clusters], labels, data._schema)


def as_lists(frame):
    if hasattr(frame, "colnames"):
        return {name: frame[name].tolist() for name in frame.colnames}
    columns = nw.from_native(frame).to_dict(as_series=False)
    return {name: [None if pd.isna(x) else x for x in cells] for name, cells in columns.items()}


def test_objects_come_back_with_their_ids_in_their_own_library(make):
    ids = {"id": [None, BIG, 2, 3], "label": ["p", None, "r", "s"], "n": [BIG, 2, 3, 4]}
    table = make({"a": [1, 2, 3, 4], "b": [1, 2, 3, 4], **ids})
    result = result_for(UncertainData.from_frame(table, ["a", "b"], ids=list(ids)))
    frame = pickle.loads(pickle.dumps(result)).to_frame()
    assert type(frame) is (pd.DataFrame if isinstance(table, dict | np.ndarray) else type(table))
    assert as_lists(frame) == {
        "id": ids["id"],
        "label_id": ids["label"],
        "n": ids["n"],
        "label": [0, 1, 1, -1],
        "degree": [0.9, 0.8, 0.7, 0],
    }


@pytest.mark.parametrize("index", [[1, 3, 5, 7], [0, 1, 0, 1]])
def test_assign_attaches_labels_whatever_the_index(index):
    table = pd.DataFrame({"a": range(4), "b": range(4)}, index)
    labelled = table.assign(**result_for(as_data(table)).to_frame())
    assert labelled.label.tolist() == [0, 1, 1, -1]


NOW = 1_700_000_000_123_456_789


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
@pytest.mark.parametrize(
    "ids",
    [
        pa.array([1, None, 2**63 + 1, 2**63 + 2], pa.uint64()),
        pa.array([None, BIG, BIG + 1, -1]),
        pa.array([NOW, None, NOW + 1, NOW + 2], pa.timestamp("ns")),
        pa.array([NOW, None, NOW + 1, NOW + 2], pa.timestamp("ns", "Europe/Paris")),
    ],
    ids=lambda ids: str(ids.type),
)
def test_ids_come_back_as_they_were(library, ids):
    table = pa.table({"a": range(4), "b": range(4), "id": ids})
    nullable = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    if library != "pyarrow":
        table = (
            pl.from_arrow(table)
            if library == "polars"
            else table.to_pandas(types_mapper=nullable.get)
        )
    frame = result_for(UncertainData.from_frame(table, ["a", "b"], ids="id")).to_frame()
    assert frame["id"].equals(table["id"])


def test_changing_a_frame_leaves_the_result_alone():
    result = result_for(as_data(np.ones((4, 2))))
    frame = result.to_frame()
    frame.loc[0, "label"] = 9
    assert result.labels[0] == 0


@pytest.mark.parametrize("n_clusters", [0, 2])
def test_a_row_per_cluster(make, n_clusters):
    result = result_for(as_data(make({"a": [1, 2, 3, 4], "b": [1, 2, 3, 4]})), n_clusters)
    columns = as_lists(result.clusters_frame())
    assert columns["size"] == [2, 2][:n_clusters]
    assert columns["columns"] == ["a", "a, b"][:n_clusters]
    assert f"{n_clusters} clusters, 4 objects" in repr(result)
    if n_clusters:
        assert columns["evidence"] == [30, 12]
        assert_array_equal(np.array(columns["b_spread"], dtype=float), [np.nan, 0.2])


def test_summaries_keep_the_digits_that_matter_and_html_keeps_names_as_text():
    result = result_for(as_data({"<i>": [1, 2, 3, 4], "b": [1, 2, 3, 4]}))
    assert "<i>     1700000012 +/- 0.5  5 +/- 0.5" in result.summary()
    for html in (result._repr_html_(), result.clusters[0]._repr_html_()):
        assert "&lt;i&gt;" in html
        assert "<i>" not in html


def test_every_kind_of_table_gives_the_clusters_of_the_arrays(make):
    rng = np.random.default_rng(0)
    values, errors = rng.normal(np.arange(80)[:, None] % 2 * [9, 9]), rng.uniform(size=(80, 2))
    columns = dict(
        zip(["a", "b", "a_e", "b_e"], [*values.T.tolist(), *errors.T.tolist()], strict=True)
    )
    found, expected = (
        subspace_clustering(data, random_state=0)
        for data in (
            UncertainData.from_frame(make(columns), ["a", "b"], "{}_e"),
            UncertainData.from_gaussian(values, errors),
        )
    )
    assert [cluster.columns for cluster in found.clusters] == [("a", "b")] * 2
    assert as_lists(found.to_frame()) == as_lists(expected.to_frame())


def test_a_result_without_clusters_says_what_to_do():
    result = subspace_clustering(np.random.default_rng(0).normal(size=(100, 2)), random_state=0)
    for text in (repr(result), result.summary(), result._repr_html_()):
        assert "pass n_clusters= or use k_means" in text
    assert "k_means" not in repr(result_for(as_data(np.ones((4, 2)))))


def test_a_spread_of_zero_is_a_limit():
    cluster = blob([0], [1.0], [0], ("x0",), [2.5], [0.0], 9.0)
    result = Given((cluster,), np.array([0]), as_data([[2.5]])._schema)
    assert result.summary().endswith("2.5 +/- 0.5  below 0.5")
