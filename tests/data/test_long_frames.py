import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from usc_native import UncertainData

from_long_frame = UncertainData.from_long_frame
BIG = 2**62


def test_every_kind_of_table_gives_the_same_objects(make):
    columns = {
        "name": ["b", "a", "b", "b", "a"],
        "id": [BIG, BIG, BIG + 1, BIG, BIG],
        "x": [1.0, 2.0, 3.0, 5.0, None],
        "n": [3, 1, 2, 1, 1],
    }
    data = from_long_frame(make(columns), ["x"], ["name", "id"], weight="n")
    assert data.ids.tolist() == [("b", BIG), ("a", BIG), ("b", BIG + 1)]
    assert_allclose(data.mean[:, 0], [2, 2, 3])
    assert_allclose(data.std[:, 0], [np.sqrt(3), 0, 0])
    assert_array_equal(data.probability, 1)


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(0, 2), st.integers(1, 9)), min_size=1)
)
def test_objects_are_the_groups_of_pandas(rows):
    frame = pd.DataFrame(rows, columns=["name", "year", "n"]).assign(x=np.arange(len(rows)) ** 2)
    groups = dict(list(frame.groupby(["name", "year"], sort=False)))
    data = from_long_frame(frame, "x", ["name", "year"], weight="n")
    expected = UncertainData.from_samples(
        [group[["x"]].to_numpy() for group in groups.values()],
        [(group.n / group.n.sum()).to_numpy() for group in groups.values()],
    )
    assert data.ids.tolist() == list(groups)
    assert_array_equal(data._pdfs.values, expected._pdfs.values)
    assert_allclose(data.mean, expected.mean)


def test_keys_may_be_categories_or_index_levels():
    frame = pd.DataFrame({"k": pd.Categorical(["q", "p", "q"], ["p", "q", "z"]), "x": [1, 2, 5]})
    for table in (frame, frame.set_index("k")):
        data = from_long_frame(table, "x", "k")
        assert (data.ids.tolist(), data.mean.tolist()) == (["q", "p"], [[3], [2]])


def test_a_row_without_a_key_is_refused(make):
    for keys in (["a", None], [1, None], [1.5, None]):
        with pytest.raises(ValueError, match="'k' is missing at row 1"):
            from_long_frame(make({"k": keys, "x": [1, 2]}), "x", "k")


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        ([1, -1, 1], "zero or more.*row 1"),
        ([1, 1, np.nan], "row 2"),
        ([1, 0, 0], "above zero.*row 1"),
    ],
)
def test_bad_weights_are_refused(weights, message):
    with pytest.raises(ValueError, match=message):
        from_long_frame({"k": [7, 8, 7], "x": [1, 2, 3], "w": weights}, "x", "k", weight="w")
