import numpy as np
import pytest

import usc_native as usc
from usc_native._data import as_data
from usc_native._labels import members_of


@pytest.mark.parametrize("row", [0, 70_000, 199_999])
@pytest.mark.parametrize("n_threads", [1, 2])
def test_one_odd_value_in_a_large_array_is_found(row, n_threads):
    points = np.full((200_000, 3), np.finfo(float).max)
    points[row, 2] = np.nan
    assert np.argwhere(as_data(points, n_threads=n_threads).std != 0).tolist() == [[row, 2]]
    points[row, 2] = -np.inf
    with pytest.raises(ValueError, match=f"-inf at row {row}, column 2"):
        usc.k_means(points, 2, n_threads=n_threads)


@pytest.mark.parametrize("n_threads", [1, 3])
def test_members_of_many_rows(n_threads):
    labels = np.random.default_rng(0).integers(-1, 4, 200_000)
    labels[-1] = 5
    members = members_of(labels, n_threads)
    assert [x.tolist() for x in members] == [np.flatnonzero(labels == c).tolist() for c in range(6)]
