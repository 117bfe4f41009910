import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc

usd = pytest.importorskip("usc_native.dask")


@pytest.fixture(scope="module")
def table():
    """Sorted, so that the first rows are all limits and the last have none."""
    rng = np.random.default_rng(0)
    x = np.sort(rng.lognormal(rng.choice([-1, 1.5], 300), 0.4))
    people = rng.uniform(1, 9, 300)
    return pd.DataFrame(
        {
            "x": np.maximum(x, 1),
            "flag": (x < 1).astype(int),
            "emptied": np.where(x < 1, np.nan, x),
            "limit": np.where(x < 1, 1, np.nan),
            "text": ["<1" if value < 1 else repr(value) for value in x.tolist()],
            "cases": rng.poisson(x * people),
            "people": people,
        }
    )


@pytest.mark.parametrize(
    "columns",
    [
        {"values": "x", "errors": 0.1, "upper_limits": "flag"},
        {"values": "emptied", "upper_limits": "limit"},
        {"values": "text"},
        {"values": "cases", "exposure": "people"},
    ],
)
def test_partitions_go_by_the_whole_frame(table, cut, columns):
    data, frame = usc.UncertainData.from_frame(table, **columns), cut(table, 20, 20, 280)
    result = usd.k_means(frame, 2, **columns, random_state=0)
    labels = usd.predict(result, frame).compute().to_numpy()
    assert_array_equal(labels, result.predict(data))
    assert_allclose(result.cost, usc.expected_cost(data, result.centers, "means", labels=labels))
    local = usc.k_means(data.standardize(), 4, random_state=0)
    assert_array_equal(usd.predict(local, frame, **columns).compute(), local.labels)


def test_a_bad_limit_is_named_by_its_row_in_the_whole_frame(table, cut):
    table = table.assign(limit=table.limit.mask(table.index == 290, 2.5))
    with pytest.raises(ValueError, match=r"'emptied' must not be above its limit .* row 290"):
        usd.k_means(cut(table, 280), 2, values="emptied", upper_limits="limit")
