import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats

import usc_native as usc
from usc_native._data import as_data

from_counts = usc.UncertainData.from_counts
COUNTS = np.array([[0, 3], [1, 0], [40, 10**12]])
EXPOSURE = np.array([2.0, 30.0, 500.0])
SHAPE, RATE = COUNTS + 0.5, EXPOSURE[:, None] + EXPOSURE.sum() / (2 * COUNTS.sum(axis=0))


def test_each_cell_is_the_posterior_of_its_rate():
    data = from_counts(COUNTS, EXPOSURE)
    assert_allclose([data.mean, data.std], [SHAPE / RATE, np.sqrt(SHAPE) / RATE])
    draws = data.sample(5000, 0)
    assert draws.min() > 0
    for i, j in np.ndindex(COUNTS.shape):
        assert stats.kstest(draws[i, :, j] * RATE[i, j], stats.gamma(SHAPE[i, j]).cdf).pvalue > 1e-3


def test_rates_follow_every_transform():
    data = from_counts(COUNTS, EXPOSURE)
    logged = data.rescale(1e5).log10()
    assert_allclose(logged.mean, 5 + (special.digamma(SHAPE) - np.log(RATE)) / np.log(10))
    assert_allclose(logged.std, np.sqrt(special.polygamma(1, SHAPE)) / np.log(10))
    moved = pickle.loads(pickle.dumps(logged.rescale(-2, 3)))
    assert_allclose(moved.sample(9, 0), 3 - 2 * np.log10(1e5 * data.sample(9, 0)))
    scaled = data.standardize()
    slope = scaled.std[0] / data.std[0]
    expected = scaled.mean[:, None] + slope * (data.sample(9, 0) - data.mean[:, None])
    assert_allclose(scaled.sample(9, 0), expected, atol=1e-9)
    assert_array_equal(data[[0]].log().mean, data.log().mean[[0]])
    for refused, message in (
        (logged.log, "'x0' holds counts whose rates are logarithms"),
        (scaled.log, "'x0' holds counts whose rates have been shifted"),
        (lambda: data.rescale([1, 0]), "column 1 holds counts"),
        (lambda: data.with_period(5), "wraps, so a count"),
    ):
        with pytest.raises(ValueError, match=message):
            refused()


def test_new_rows_go_by_the_fitted_rate_in_any_unit():
    fitted = from_counts(COUNTS, EXPOSURE).rescale(1000).log10()
    new = from_counts(COUNTS[:1], EXPOSURE[:1] / 1000).log10()
    assert_allclose(as_data(new, fitted=fitted._schema).mean, fitted.mean[:1])


def test_exposures_of_every_shape(make):
    expected = from_counts(COUNTS, np.repeat(EXPOSURE[:, None], 2, axis=1)).mean
    frame = pd.DataFrame(COUNTS, index=list("pqr"), columns=["a", "b"])
    people = pd.Series(EXPOSURE, frame.index, name="people")[::-1]
    for exposure in (EXPOSURE, EXPOSURE[:, None], people, people.to_frame()):
        assert_array_equal(from_counts(frame, exposure).mean, expected)
    table = make(frame.assign(people=people).to_dict("list"))
    data = usc.UncertainData.from_frame(table, ["a", "b"], exposure="people")
    assert_array_equal(data.mean, expected)
    assert_array_equal(from_counts(frame.a, people).mean, expected[:, :1])
    by_column = from_counts(COUNTS, [[2, 3]]).mean
    for exposure in ([2, 3], {"b": 3, "a": 2}, pd.Series({"b": 3, "a": 2})):
        assert_array_equal(from_counts(frame, exposure).mean, by_column)


def test_a_square_table_needs_labels_or_a_shape():
    for table, column in ((np.array, np.array), (pd.DataFrame, pd.Series)):
        with pytest.raises(ValueError, match=r"2 rows and 2 columns; pass the array exposure\["):
            from_counts(table(COUNTS[:2]), column(EXPOSURE[:2]))
    frame = pd.DataFrame({"a": [0, 1], "b": [3, 0], "people": EXPOSURE[:2]})
    expected = from_counts(COUNTS[:2], EXPOSURE[:2, None])
    assert_array_equal(from_counts(frame[["a", "b"]], frame.people).mean, expected.mean)


def test_no_exposure_is_no_measurement_and_no_event_is_no_zero():
    data = from_counts([[0, 0, np.nan], [0, 0, np.nan], [np.nan, 0, 0]], [[0], [4], [0]])
    assert_array_equal(~np.isnan(data.log().mean), [[0, 0, 0], [1, 1, 0], [0, 0, 0]])
    assert (data.std[1, :2] > 0).all()


def test_rates_have_the_unit_of_counts_per_exposure():
    units = pytest.importorskip("astropy.units")
    data = from_counts(COUNTS, EXPOSURE * units.min).to_units("1/s")
    assert_allclose(data.sample(3, 0), from_counts(COUNTS, EXPOSURE * 60).sample(3, 0))


@pytest.mark.parametrize(
    ("count", "exposure", "rule"),
    [
        (-1, 1, "counts must be finite and zero or more"),
        (2.5, 1, "counts must be whole"),
        (1, -2, "exposure must be finite and zero or more"),
        (1, 0, "exposure must be above zero"),
    ],
)
def test_bad_counts_are_refused_by_column_and_row(count, exposure, rule):
    with pytest.raises(ValueError, match=rf"{rule}.* at row 1, column 0 \('flu'\)"):
        from_counts({"flu": [1, count, 1]}, [1, exposure, 1])
