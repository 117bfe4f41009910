"""Columns that wrap, in the data itself."""

import pickle

import astropy.units as u
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import UncertainData


def sky(**keywords):
    values = [[359.0, 1.0, 23.0], [1.0, 2.0, 1.0], [725.0, 4.0, 2.0]]
    return UncertainData.from_gaussian(values, 0.5, feature_names=["ra", "v", "hour"], **keywords)


def test_periods_add_up_and_values_come_within_them():
    data = sky().with_period({"ra": 360}).with_period({"hour": 24})
    assert data.periods == (360, None, 24)
    assert data.periods == sky().with_period([360, None, 24]).periods
    assert_array_equal(data.mean, [[359, 1, 23], [1, 2, 1], [5, 4, 2]])
    assert data[1:].periods == pickle.loads(pickle.dumps(data)).periods == data.periods
    assert len(data[:0].with_period({"v": 3})) == 0
    assert "period" in repr(data)
    assert "360" in repr(data)
    drawn = data.sample(200, 0)[..., 0]
    assert 0 <= drawn.min() < drawn.max() < 360


def test_signed_longitudes_stay_signed():
    data = UncertainData.from_points([[-179.0], [-170.0], [179.0], [183.0]]).with_period(360)
    assert_array_equal(data.mean[:, 0], [-179, -170, 179, -177])


@pytest.mark.parametrize("period", [0, -360, np.nan, np.inf])
def test_a_bad_period_is_refused_by_column(period):
    for given in ({"ra": period}, [period, None, 24]):
        with pytest.raises(ValueError, match=r"'ra'|column 0"):
            sky().with_period(given)


def test_what_has_no_meaning_is_refused():
    data = sky().with_period({"ra": 360})
    with pytest.raises(ValueError, match="'dec'"):
        data.with_period({"dec": 360})
    with pytest.raises(ValueError, match="'ra' has the period 360 already"):
        data.with_period({"ra": 24})
    with pytest.raises(ValueError, match="'ra' wraps"):
        data.log10()
    assert data.log10("v").periods == data.periods
    with pytest.raises(ValueError, match="coordinates"):
        UncertainData.from_distances([[1.0]]).with_period(1)


def test_periods_follow_units_and_scales():
    data = UncertainData.from_points([[350.0, 1.0], [10.0, 2.0]] * u.deg)
    data = data.with_period({"x0": 24 * u.hourangle})
    assert data.periods == (pytest.approx(360), None)
    assert data.to_units("rad").periods == (pytest.approx(2 * np.pi), None)
    assert data.rescale(-2, 7 * u.deg).periods == (pytest.approx(720), None)


def test_samples_on_both_sides_of_the_wrap():
    samples = [[[359.0], [1.0], [3.0]], [[358.0], [np.nan], [0.0]], [[100.1], [100.3]], [[np.nan]]]
    data = UncertainData.from_samples(samples).with_period(360)
    assert_allclose(data.mean[:, 0], [1, 359, 100.2, np.nan])
    assert_allclose(data.std[:, 0], [(8 / 3) ** 0.5, 1, 0.1, np.nan])
    weighted = UncertainData.from_samples([[[350.0], [10.0]]], [[0.25, 0.75]]).with_period(360)
    assert_allclose(weighted.mean, 5)


def test_replicates_on_both_sides_of_the_wrap():
    values = np.array([[10.0, 12.0, 14.0], [359.0, 1.0, 3.0], [357.0, 1.0, np.nan]])[..., None]
    data = UncertainData.from_replicates(values, periods=360)
    assert_allclose(data.mean[:, 0], [12, 1, 359])
    assert_allclose(data.std[:, 0], [2 / 3**0.5, 2 / 3**0.5, 2])
    averaged = UncertainData.from_replicates(values)
    with pytest.raises(ValueError, match=r"'x0' at row 1 .* periods="):
        averaged.with_period(360)
    assert_allclose(averaged[:1].with_period(360).mean, 12)


def test_an_interval_runs_past_the_end():
    data = UncertainData.from_intervals([[350.0], [200.0]], [[380.0], [220.0]]).with_period(360)
    assert_allclose(data.mean[:, 0], [5, 210])
    assert_allclose(data.std[:, 0], np.array([30, 20]) / 12**0.5)


@pytest.mark.parametrize("seed", range(5))
def test_standardize_takes_the_least_spread_on_the_circle(seed):
    rng = np.random.default_rng(seed)
    angles = rng.normal(rng.uniform(0, 360, 3), 30, (15, 3)).reshape(-1, 1) % 360
    gaps = (angles - np.arange(0, 360, 0.02) + 180) % 360 - 180
    data = UncertainData.from_points(angles).with_period(360).standardize()
    assert 360 / data.periods[0] == pytest.approx(np.sqrt((gaps**2).mean(axis=0).min()), rel=1e-6)


def test_new_rows_may_lack_the_period_but_not_have_another():
    result = usc.k_means(sky().with_period({"ra": 360}), 2, random_state=0)
    assert_array_equal(result.predict(sky()), result.labels)
    with pytest.raises(ValueError, match="'ra' has the period 24, but was fitted with the period"):
        result.predict(sky().with_period({"ra": 24}))
    with pytest.raises(ValueError, match="'hour' has the period 24, but was fitted with none"):
        result.predict(sky().with_period({"hour": 24}))


def test_a_period_may_not_overflow():
    with pytest.raises(ValueError, match="period of column 0 would be beyond the range"):
        sky().with_period({"ra": 1e12}).rescale(1e300)
