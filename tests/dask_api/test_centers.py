import pickle

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
import usc_native.dask as usd

XY = ["x", "y"]


def in_order(centers):
    return centers[np.argsort(centers @ [1.0, 2.0])]


@pytest.mark.parametrize(
    ("method", "options", "columns"),
    [
        ("k_means", {}, {"errors": "{}_error", "probability": "p"}),
        ("k_median", {}, {"errors": "{}_error"}),
        ("k_median", {"metric": "manhattan"}, {"probability": "p"}),
        ("k_median", {"metric": "chebyshev"}, {}),
        ("k_median", {"metric": "haversine"}, {}),
    ],
)
def test_centers_agree_with_the_in_memory_call(blobs, cut, method, options, columns):
    frame = cut(blobs, 0, 7, 90_000, 90_000)
    data = usc.UncertainData.from_frame(blobs, XY, **columns)
    options = {**options, "n_init": 1, "random_state": 0}
    expected = getattr(usc, method)(data, 3, **options)
    result = getattr(usd, method)(frame, 3, XY, **columns, **options)
    labels = result.predict(frame).compute().to_numpy()
    assert_allclose(in_order(result.centers), in_order(expected.centers), atol=0.02)
    assert result.cost < expected.cost * (1 + 1e-4)
    assert_array_equal(result.sizes, np.bincount(labels))
    cost = usc.expected_cost(
        data, result.centers, result.objective, labels=labels, metric=result.metric
    )
    assert result.cost == pytest.approx(cost, rel=1e-9)


def test_passes_bring_the_centers_to_the_means_of_all_rows(blobs, cut):
    apart = blobs[XY] + np.repeat([[0, 0], [50, 0], [0, 50]], [80_000, 45_000, 15_000], axis=0)
    frame = cut(apart, 1000)
    result = usd.k_means(frame, 3, random_state=0)
    assert_allclose(result.centers, apart.groupby(result.predict(apart)).mean(), atol=1e-9)


def test_passes_bring_a_median_closer_than_a_sample_could(blobs, cut):
    center = usd.k_median(cut(blobs[XY], 1000), 1, random_state=0).centers
    offsets = blobs[XY].to_numpy() - center
    pull = (offsets / np.linalg.norm(offsets, axis=1, keepdims=True)).mean(axis=0)
    assert np.linalg.norm(pull) < 1e-3


def test_one_distant_row_in_a_million_gets_its_center(cut):
    table = pd.DataFrame({"x": np.random.default_rng(0).normal(size=1_000_000)})
    table.loc[777_777, "x"] = 1e5
    result = usd.k_means(cut(table, 500_000), 2, n_init=1, random_state=0)
    assert sorted(result.sizes) == [1, 999_999]


@pytest.mark.parametrize("name", ["k_means", "k_median"])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_an_outlier_that_has_a_rough_center_stays_in_the_sample(cut, name, missing):
    rng = np.random.default_rng(0)
    values = 20.0 * rng.integers(2, size=(140_000, 1)) + rng.normal(size=(140_000, 3))
    values[rng.random(values.shape) < missing] = np.nan
    values[777] = 1e170, 0, 0
    frame = cut(pd.DataFrame(values, columns=["x", "y", "z"]), 60_000)
    for seed in range(2):
        for module, data in ((usd, frame), (usc, values)):
            assert getattr(module, name)(data, 3, n_init=1, random_state=seed).cost < 5e5


def test_missing_values_and_errors_do_not_depend_on_the_partitions(blobs, cut):
    table = blobs.copy()
    table.loc[:999, "y"] = -999
    table.loc[2000:2999, "x_error"] = np.nan
    columns = {"values": XY, "errors": "{}_error", "missing": -999}
    results = []
    for borders in ((), (1000, 2000, 3000)):
        with pytest.warns(UserWarning, match="1,000 values have no error") as caught:
            results.append(usd.k_means(cut(table, *borders), 3, **columns, random_state=1))
        assert [warning.filename for warning in caught] == [__file__]
    assert_allclose(results[0].centers, results[1].centers, atol=1e-9)
    assert results[0].cost == pytest.approx(results[1].cost, rel=1e-12)
    with pytest.warns(UserWarning, match="no error"):
        data = usc.UncertainData.from_frame(table, **columns)
    labels = results[1].predict(cut(table, 1000, 2000, 3000)).compute().to_numpy()
    cost = usc.expected_cost(data, results[1].centers, "means", labels=labels)
    assert results[1].cost == pytest.approx(cost, rel=1e-5)


def test_a_sampled_cost_has_its_standard_error(blobs, cut):
    columns = {"values": XY, "errors": "{}_error"}
    result = usd.k_median(
        cut(blobs, 5000), 3, **columns, metric="chebyshev", n_init=1, random_state=0
    )
    data = usc.UncertainData.from_frame(blobs, **columns)
    cost = usc.expected_cost(
        data, result.centers, "median", labels=result.predict(data), metric="chebyshev"
    )
    assert 0 < result.standard_error < 1e-3 * cost
    assert result.cost == pytest.approx(cost, rel=2e-3)


@pytest.mark.parametrize("method", [usd.k_means, usd.k_median])
def test_holes_move_no_center_and_empty_rows_have_none(cut, method):
    rng = np.random.default_rng(0)
    truth = np.array([[0, 10, 20.0], [10, 20, 0], [20, 0, 10]])
    values = truth[rng.integers(3, size=170_000)] + rng.normal(size=(170_000, 3))
    values[rng.random(values.shape) < 0.5] = values[:100] = np.nan
    frame = cut(pd.DataFrame(values, columns=["x", "y", "z"]), 100, 60_000)
    result = method(frame, 3, n_init=1, random_state=0)
    assert_allclose(result.centers[np.argsort(result.centers[:, 0])], truth, atol=0.03)
    labels = result.predict(frame).compute().to_numpy()
    assert_array_equal(labels < 0, np.isnan(values).all(axis=1))
    assert_array_equal(result.sizes, np.bincount(labels[labels >= 0]))
    assert result.n_objects == len(values)
    cost = usc.expected_cost(values, result.centers, result.objective, labels=labels)
    assert result.cost == pytest.approx(cost)


@pytest.mark.parametrize("method", [usd.k_means, usd.k_median])
@pytest.mark.parametrize(("factor", "offset"), [(1e-300, 0), (1e150, 0), (1, 1.7e9), (0, 5)])
def test_any_magnitude(blobs, cut, method, factor, offset):
    result = method(cut(blobs[XY] * factor + offset, 500), 3, n_init=1, random_state=0)
    assert np.isfinite(result.cost)
    expected = np.array([[0, 0], [6, 0], [0, 7]])
    if factor:
        assert_allclose(in_order((result.centers - offset) / factor), expected, atol=0.05)
    else:
        assert_array_equal(result.centers, np.full((3, 2), offset))


def test_a_small_frame_gives_just_the_in_memory_result(blobs, cut):
    table = blobs[::500]
    expected = usc.k_median(usc.UncertainData.from_frame(table, XY, "{}_error"), 3, random_state=5)
    steps = []
    result = usd.k_median(
        cut(table, 3, 3), 3, XY, "{}_error", random_state=5, progress=lambda *x: steps.append(x)
    )
    result = pickle.loads(pickle.dumps(result))
    assert_array_equal(result.centers, expected.centers)
    assert result.summary().endswith(expected.summary().partition("(")[2])
    assert result.centers_frame().equals(expected.centers_frame())
    assert_array_equal(result.to_frame(cut(table, 9)).compute().label, expected.labels)
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]


def test_longitude_before_latitude_is_refused():
    frame = dd.from_pandas(pd.DataFrame({"lon": [2.3, 13.4], "lat": [48.9, 52.5]}), npartitions=2)
    with pytest.raises(ValueError, match="latitude first"):
        usd.k_median(frame, 1, ["lon", "lat"], metric="haversine")
