"""Columns that wrap and columns of weights, in frames that exceed the sample and that do not."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
import usc_native.dask as usd
from reference.circles import shorter_way
from usc_native import _core


@pytest.fixture(params=[500, 10_000])
def table(request, monkeypatch):
    monkeypatch.setattr(_core.partitioned, "sample_size", lambda *_: request.param)
    rng = np.random.default_rng(0)
    values = rng.normal(np.repeat([[0, 0], [120, 9], [240, 0]], 1000, axis=0), [25, 3])
    table = pd.DataFrame({"ra": values[:, 0] % 360, "v": values[:, 1], "ra_e": 1.0, "v_e": 0.5})
    return table.assign(people=rng.integers(0, 4, 3000) * np.where(values[:, 1] > 0, 100, 1))


@pytest.mark.parametrize("method", ["k_means", "k_median"])
@pytest.mark.parametrize("periods", [None, {"ra": 360}])
@pytest.mark.parametrize("errors", [None, "{}_e"])
def test_the_answer_is_that_in_memory(table, cut, method, periods, errors):
    frame, options = cut(table, 700, 2000), {"n_init": 1, "random_state": 0}
    weight = None if periods and errors else "people"
    data = usc.UncertainData.from_frame(table, ["ra", "v"], errors)
    data = data.with_period(periods) if periods else data
    weights = weight and table[weight]
    result = getattr(usd, method)(
        frame, 3, ["ra", "v"], errors, periods=periods, sample_weight=weight, **options
    )
    labels = result.predict(frame.drop(columns="people")).compute()
    assert_array_equal(labels, result.predict(data))
    assert_allclose(result.sizes, np.bincount(labels, weights))
    cost = usc.expected_cost(data, result.centers, method[2:], labels=labels, sample_weight=weights)
    assert result.cost == pytest.approx(cost, rel=1e-9)
    assert "nothing measured" not in repr(result)
    if periods:
        in_memory = getattr(usc, method)(data, 3, sample_weight=weights, **options)
        assert cost == pytest.approx(in_memory.cost, rel=1e-3)
        assert 0 <= result.centers[:, 0].min() <= result.centers[:, 0].max() < 360
        assert np.abs(shorter_way(result.centers[:, :1], [120])).max() < 5


def test_bad_weights_and_periods_are_refused(table, cut):
    table.loc[1234, "people"] = -1
    with pytest.raises(ValueError, match=r"'people' .* row 1,234"):
        usd.k_means(cut(table, 700), 2, "v", sample_weight="people")
    with pytest.raises(ValueError, match="zero for all"):
        usd.k_means(cut(table.assign(people=0), 700), 2, "v", sample_weight="people")
    with pytest.raises(TypeError, match="must name a column"):
        usd.k_means(cut(table), 2, "v", sample_weight=table.people)
    with pytest.raises(ValueError, match="period of column 'ra'"):
        usd.k_means(cut(table), 2, "ra", periods={"ra": 0})
