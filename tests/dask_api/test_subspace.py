import pickle

import dask.dataframe as dd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
import usc_native.dask as usd

COLUMNS = {"values": list("abcdef"), "errors": "{}_error"}


@pytest.fixture(scope="module")
def frame(survey, cut):
    return cut(survey, 0, 1, 1, 5000, 5003, 12_000)


@pytest.fixture(scope="module")
def result(frame):
    return usd.subspace_clustering(frame, **COLUMNS, ids="name", random_state=3)


@pytest.fixture(scope="module")
def in_memory(survey):
    data = usc.UncertainData.from_frame(survey, **COLUMNS, ids="name")
    return usc.subspace_clustering(data, random_state=3)


def test_sorted_uneven_and_empty_partitions_give_the_in_memory_answer(frame, result, in_memory):
    assert len(result.clusters) == len(in_memory.clusters) == 3
    labels = result.predict(frame).compute()
    assert np.mean(labels == in_memory.labels) > 0.999
    assert (result.n_objects, result.n_unclustered) == (12_000, (labels < 0).sum())
    for own, other in zip(result.clusters, in_memory.clusters, strict=True):
        assert own.columns == other.columns
        assert own.size == pytest.approx(other.size, abs=0.1)
        assert_allclose(own.spread_error, other.spread_error, rtol=1e-3)
        assert_allclose(own.center, other.center, rtol=1e-4)


def test_the_result_is_small_and_prints_and_pickles(frame, result, survey):
    saved = pickle.dumps(result)
    assert len(saved) < 60_000
    copy = pickle.loads(saved)
    assert repr(copy) == repr(result)
    assert repr(copy).startswith("DaskMixtureResult(3 clusters, 12,000 objects")
    assert f"{len(result.clusters[0]):,} objects" in copy.summary()
    assert "<table>" in copy._repr_html_()
    assert copy.clusters_frame()["size"].tolist() == [len(c) for c in result.clusters]
    assert_array_equal(copy.predict(survey), result.predict(frame).compute())
    with pytest.raises(AttributeError, match=r"result.predict\(frame\)"):
        _ = result.labels
    with pytest.raises(AttributeError, match=r"result.membership\(frame\)"):
        _ = result.clusters[0].objects


def test_lazy_tables_match_the_in_memory_ones(frame, result, in_memory, survey):
    own, other = result.to_frame(frame).compute(), in_memory.to_frame()
    assert list(own.columns) == ["name", "label", "degree"]
    assert own.index.equals(survey.index)
    assert own.name.tolist() == survey.name.tolist()
    assert np.mean(np.abs(own.degree - other.degree) < 1e-3) > 0.999
    degrees = result.membership(frame).compute()
    assert_array_equal(degrees, result.membership(survey))
    assert (degrees >= 0.5).sum().tolist() == [len(c) for c in result.clusters]


def test_min_size_counts_all_rows(survey, cut):
    # The first cluster loses a fifth of its rows: too few for the sample to rule it out.
    frame = cut(survey.iloc[np.r_[:1200, 1920:12_000]], 4000)
    result = usd.subspace_clustering(frame, **COLUMNS, min_size=3200, random_state=3)
    assert len(result.clusters) == 2
    assert min(len(c) for c in result.clusters) >= 3200
    assert result.n_unclustered == (result.predict(frame).compute() < 0).sum()


def test_a_plain_frame_without_clusters_gives_none():
    frame = dd.from_array(np.random.default_rng(0).uniform(size=(500, 3)), chunksize=200)
    result = usd.subspace_clustering(frame, random_state=0)
    assert result.clusters == ()
    assert result.n_unclustered == 500
    assert result.to_frame(frame).compute().drop_duplicates().to_numpy().tolist() == [[-1, 0]]
    assert result.membership(frame).compute().shape == (500, 0)


def test_a_filtered_parquet_frame_takes_its_labels_as_a_column(survey, tmp_path):
    # Each file numbers its rows from 0, and Dask merges files when few columns are read.
    wide = survey.assign(**{f"unused{j}": 0.0 for j in range(20)}, row=np.arange(len(survey)))
    dd.from_pandas(wide, npartitions=7, sort=False).to_parquet(tmp_path, write_index=False)
    frame = dd.read_parquet(tmp_path)
    frame = frame[(frame.row > 9000) | (frame.row < 500)]
    kept = wide[(wide.row > 9000) | (wide.row < 500)]
    expected = usc.subspace_clustering(
        usc.UncertainData.from_frame(kept, **COLUMNS), random_state=0
    )
    result = usd.subspace_clustering(frame, **COLUMNS, random_state=0)
    labelled = frame.assign(label=result.predict(frame))
    for columns in (list(labelled.columns), ["row", "label"]):
        table = labelled[columns].compute()
        assert_array_equal(table.row, kept.row)
        assert_array_equal(table.label, expected.labels)
