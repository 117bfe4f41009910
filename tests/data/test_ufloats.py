import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native._data import as_data
from usc_native.sklearn import UncertainScaler

uncertainties = pytest.importorskip("uncertainties")
unumpy = pytest.importorskip("uncertainties.unumpy")
MEAN, STD = np.array([[1.0, 2], [3, 4], [9, 8]]), np.array([[0.1, 0.2], [0.3, 0.4], [0.5, 0.6]])
CELLS = unumpy.uarray(MEAN, STD)
FRAME = pd.DataFrame(CELLS, columns=["a", "b"])


@pytest.mark.parametrize("source", [CELLS, CELLS.tolist(), FRAME, FRAME.to_dict("list")])
def test_they_are_data_wherever_an_array_is(source):
    for data in (as_data(source), usc.UncertainData.from_gaussian(source)):
        assert_array_equal([data.mean, data.std], [MEAN, STD])
    expected = UncertainScaler().fit_transform(usc.UncertainData.from_gaussian(MEAN, STD))
    scaled = UncertainScaler().fit_transform(source)
    assert_array_equal([scaled.mean, scaled.std], [expected.mean, expected.std])


def test_they_mix_with_other_columns_and_cells():
    frame = FRAME.assign(c=[1.0, 2, 3], c_e=1.96, b=[CELLS[0, 1], None, 8.0])
    data = usc.UncertainData.from_frame(frame, ["a", "b", "c"], {"c": "c_e"}, confidence=0.95)
    assert_allclose(data.std, [[0.1, 0.2, 1], [0.3, np.nan, 1], [0.5, 0, 1]], rtol=1e-4)
    assert_array_equal(as_data([[1.0], [CELLS[0, 0]], [2.0]]).std, [[0], [0.1], [0]])


def test_shared_variables_correlate_a_row():
    a, b = CELLS.T
    cells = np.column_stack([a, a - 2 * b, b / a])
    for source in (cells, pd.DataFrame(cells)):
        for row, draws in zip(cells, as_data(source).sample(20_000, 0), strict=True):
            assert_allclose(np.corrcoef(draws.T), uncertainties.correlation_matrix(row), atol=0.03)


def test_their_errors_are_never_dropped():
    for call in (
        lambda: usc.UncertainData.from_gaussian(CELLS, 1),
        lambda: usc.UncertainData.from_frame(FRAME, "a", 0.1),
        lambda: usc.UncertainData.from_points(CELLS),
        lambda: usc.UncertainData.from_points(FRAME),
    ):
        with pytest.raises((TypeError, ValueError), match="errors of their own"):
            call()
