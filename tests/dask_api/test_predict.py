import pickle
import warnings

import dask.dataframe as dd
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
import usc_native.dask as usd

COLUMNS = {"values": list("abcdef"), "errors": "{}_error"}


@pytest.fixture(scope="module")
def table(survey):
    return survey[::20].dropna()


@pytest.fixture(scope="module")
def data(table):
    return usc.UncertainData.from_frame(table, **COLUMNS)


@pytest.mark.parametrize(
    "fit",
    [
        lambda data: usc.subspace_clustering(data, random_state=0),
        lambda data: usc.proclus(data, 3, 3, random_state=0),
        lambda data: usc.k_means(data, 3, random_state=0),
        lambda data: usc.k_median(data[::9], 3, n_init=1, random_state=0),
        lambda data: usc.k_center(data[::40], 3, n_init=1, random_state=0),
    ],
)
def test_any_result_labels_a_frame(table, data, cut, fit):
    result = fit(data)
    labels = usd.predict(result, cut(table, 0, 1, 200), errors="{}_error")
    assert isinstance(labels, dd.Series)
    labels = labels.compute()
    assert labels.index.equals(table.index)
    assert labels.nunique() > 1
    assert_array_equal(labels, result.predict(data))


@pytest.mark.parametrize("errors", [None, "{}_error"])
def test_hypercube_labels_do_not_depend_on_the_partitions(table, cut, errors):
    gappy = table.assign(a_error=table.a_error.mask(np.arange(len(table)) % 7 == 0))
    with warnings.catch_warnings(action="ignore"):
        data = usc.UncertainData.from_frame(gappy, list("abcdef"), errors)
    result = usc.hypercube_clustering(data.standardize(), 0.5, random_state=0)
    assert len(result.clusters) > 1
    for borders in ((), (1, 2, 200)):
        labels = usd.predict(result, cut(gappy[::-1], *borders), list("abcdef"), errors)
        assert_array_equal(labels.compute()[::-1], result.labels)


def test_nothing_is_read_until_it_is_needed(table, data):
    reads = []
    frame = dd.from_map(lambda i: reads.append(i) or table, [0, 1, 2], meta=table[:0])
    labels = usd.predict(usc.k_means(data, 2), frame, **COLUMNS)
    assert reads == []
    labels.head()
    assert reads == [0]


def test_the_fitted_rows_are_not_sent_to_workers(blobs):
    result = usc.k_means(blobs[["x", "y"]], 3, n_init=1)
    frame = dd.from_pandas(blobs[:10], npartitions=1)
    assert len(pickle.dumps(usd.predict(result, frame))) < 20_000


def test_missing_errors_are_those_of_the_fitted_data(table, data, cut):
    result = usc.subspace_clustering(data, random_state=0)
    gappy = table.copy()
    gappy.iloc[:100, 6:12] = np.nan
    with pytest.warns(UserWarning, match="cautious error"):
        expected = result.membership(usc.UncertainData.from_frame(gappy, **COLUMNS))
    for borders in ((), (100,)):
        degrees = usd.membership(result, cut(gappy, *borders), **COLUMNS).compute()
        assert_allclose(degrees, expected, atol=1e-6)
    precise = usc.subspace_clustering(np.where(np.arange(6) == 0, np.nan, data.mean))
    with pytest.raises(ValueError, match="'a' has values without an error"):
        usd.predict(precise, cut(gappy), **COLUMNS).compute()


def test_a_fit_on_standardized_data_takes_the_original_units(table, data, cut):
    result = usc.k_means(data.standardize(), 3, random_state=0)
    assert_array_equal(usd.predict(result, cut(table, 50), **COLUMNS).compute(), result.labels)


def test_errors_are_not_ignored_by_accident(table, data, cut):
    result = usc.k_means(data, 2)
    assert_array_equal(usd.predict(result, cut(table)).compute(), result.predict(data))
    renamed = table.rename(columns={"b_error": "b_sd"})
    for frame, keywords in ((renamed, {}), (table, {"probability": "a_error"})):
        with pytest.raises(ValueError, match="say where the frame's errors are"):
            usd.predict(result, cut(frame), **keywords)
    with pytest.raises(ValueError, match="same columns in the same order"):
        usd.predict(result, cut(table), list("bacdef"))
    with pytest.raises(TypeError, match="has predict"):
        usd.predict(usc.fdbscan(data.mean, 1.0), cut(table))
    with pytest.raises(TypeError, match="subspace clusters"):
        usd.membership(result, cut(table))
    with pytest.raises(ValueError, match="the fit names the column 'b_error'"):
        usd.k_means(cut(table), 2, **COLUMNS).predict(cut(table.drop(columns="b_error")))
