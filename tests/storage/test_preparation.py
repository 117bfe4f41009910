"""New rows are labelled as if prepared by hand, or refused, but never labelled on a wrong scale."""

from contextlib import suppress

import astropy.units as u
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from storage.cases import table
from usc_native import UncertainData

OLD, NEW = pd.DataFrame(table(90, 0)), pd.DataFrame(table(30, 1))
VALUES = ["x", "mass", "angle"]


def read(frame):
    return UncertainData.from_frame(frame, VALUES, "{}_error")


# Each takes raw data, and the fitted data for `standardize`.
CHAINS = {
    "standardize": lambda data, like: data.standardize(like),
    "rescale": lambda data, _: data.rescale([-0.01, 1, 1], [3, 0, 0]),
    "log": lambda data, _: data.log(1),
    "rescale, log10": lambda data, _: data.rescale([1, 1e-3, 1]).log10(1),
    "log10, rescale": lambda data, _: data.log10(1).rescale(100),
    "period, rescale": lambda data, _: data.with_period([None, None, 360]).rescale(0.01),
    "all": lambda data, like: (
        data.rescale(2).log10(1).with_period([None, None, 720]).standardize(like)
    ),
}


@pytest.fixture
def reloaded(tmp_path):
    def reload(data):
        usc.k_means(data, 3, random_state=0).save(tmp_path / "result.usc")
        return usc.load(tmp_path / "result.usc")

    return reload


@pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
def test_raw_rows_get_the_fitted_transforms(chain, reloaded):
    fitted = chain(read(OLD), None)
    by_hand = chain(read(NEW), fitted)
    for result in (reloaded(fitted), usc.k_means(fitted, 3, random_state=0)):
        expected = result.distances(by_hand)
        for rows in (NEW, NEW[NEW.columns[::-1]], read(NEW), by_hand):
            prepared = result.prepare(rows)
            assert prepared.feature_names == fitted.feature_names
            assert_array_equal([prepared.mean, prepared.std], [by_hand.mean, by_hand.std])
            assert_array_equal(result.distances(rows), expected)
        assert_array_equal(result.distances(NEW[3:4]), expected[3:4])
        lazy = usc.dask.predict(result, dd.from_pandas(NEW, npartitions=2))
        assert_array_equal(lazy.compute(), result.predict(by_hand))


@pytest.mark.parametrize("chain", CHAINS.values(), ids=CHAINS)
def test_bare_numbers_are_never_read_on_the_wrong_scale(chain, reloaded):
    fitted, raw = chain(read(OLD), None), NEW[VALUES].to_numpy()
    result, by_hand = reloaded(fitted), chain(UncertainData.from_points(raw), fitted)
    expected = result.distances(by_hand)
    assert_array_equal(result.distances(result.prepare(raw)), expected)
    assert_allclose(result.distances(result.prepare(by_hand.mean, transformed=True)), expected)
    assert_allclose(usc.k_means(fitted, 3, random_state=0).distances(by_hand.mean), expected)
    for i in range(len(raw)):
        with pytest.raises(ValueError, match=r"result\.prepare\(data\)"):
            result.predict(raw[i : i + 1])
        with suppress(ValueError):
            assert_allclose(result.distances(by_hand.mean[i : i + 1]), expected[i : i + 1])


def test_a_fresh_result_refuses_only_numbers_that_look_raw(reloaded):
    with pytest.raises(ValueError, match="went through standardize"):
        usc.k_means(read(OLD).standardize(), 3).predict(NEW[VALUES].to_numpy())
    slight, numbers = read(OLD).rescale(1.05), NEW[VALUES]
    fresh = usc.k_means(slight, 3, random_state=0)
    assert_allclose(
        fresh.distances(numbers * 1.05), fresh.distances(fresh.prepare(numbers)), rtol=1e-12
    )
    for rows in (numbers, numbers * 1.05):
        with pytest.raises(ValueError, match="went through rescale"):
            reloaded(slight).predict(rows)
    with pytest.raises(ValueError, match="map_partitions"):
        usc.dask.predict(reloaded(slight), dd.from_pandas(numbers), VALUES)


def test_steps_are_not_repeated_or_skipped(reloaded):
    fitted = read(OLD).rescale(1.5).log10("mass").standardize()
    result, begun = reloaded(fitted), read(NEW).rescale(1.5)
    for rows in (begun, begun.log10("mass")):
        assert_array_equal(result.distances(rows), result.distances(NEW))
    with pytest.raises(ValueError, match="went through rescale"):
        result.predict(read(NEW).log10("mass").standardize(like=fitted))
    logged = dd.from_pandas(pd.DataFrame(begun.log10("mass").mean, columns=fitted.feature_names))
    with pytest.raises(ValueError, match="give the frame raw"):
        usc.dask.predict(result, logged)
    with pytest.raises(ValueError, match="pass the raw rows"):
        result.prepare(read(NEW).rescale(7))
    with pytest.raises(ValueError, match="like=fitted_data"):
        result.predict(begun.log10("mass").standardize())


def test_frames_that_were_transformed_by_hand(reloaded):
    fitted = UncertainData.from_frame(OLD, ["x", "mass"]).log10("mass").standardize()
    result, logged = reloaded(fitted), {"x": NEW["x"], "log10(mass)": np.log10(NEW["mass"])}
    for rows in (logged, UncertainData.from_frame(logged, list(logged)).standardize(like=fitted)):
        assert_allclose(result.distances(rows), result.distances(NEW))
    scaled = pd.DataFrame(result.prepare(NEW).mean, columns=list(logged))
    with pytest.raises(ValueError, match="transformed=True"):
        result.predict(scaled)
    assert_array_equal(
        result.predict(result.prepare(scaled, transformed=True)), result.predict(NEW)
    )


def test_units(reloaded):
    def lengths(frame, unit):
        return UncertainData.from_points((frame[["x", "mass"]].to_numpy() * u.km).to(unit))

    fitted = lengths(OLD, u.km).to_units("m").rescale(offset=[1e6, 0] * u.m)
    result, expected = reloaded(fitted), NEW[["x", "mass"]].to_numpy() * 1000 + [1e6, 0]
    for rows in (lengths(NEW, u.km), lengths(NEW, u.cm), NEW[["x", "mass"]].to_numpy()):
        assert_allclose(result.prepare(rows).mean, expected)
        assert result.prepare(rows).units == ("m", "m")
    converted = reloaded(lengths(OLD, u.km).to_units("m"))
    assert_allclose(converted.distances(lengths(NEW, u.cm)), converted.distances(lengths(NEW, u.m)))
    with pytest.raises(ValueError, match="a change of units"):
        converted.predict(NEW[["x", "mass"]].to_numpy())


def test_a_frame_is_read_as_the_fitted_one(reloaded):
    def flagged(frame):
        return frame.assign(faint=frame["faint"].astype(int))

    how = {"errors": "{}_error", "upper_limits": {"flux": "faint"}, "missing": -999}
    result = reloaded(UncertainData.from_frame(flagged(OLD), ["y", "flux"], **how))
    expected = result.distances(UncertainData.from_frame(NEW, ["y", "flux"], **how))
    assert NEW["faint"].any()
    for i in range(len(NEW)):
        assert_array_equal(result.distances(flagged(NEW)[i : i + 1]), expected[i : i + 1])
    assert np.isnan(result.prepare(NEW[["y", "flux"]]).mean[4, 0])
    with pytest.raises(ValueError, match="'flux_error', which the frame does not have"):
        result.predict(NEW.drop(columns="flux_error"))
    counted = reloaded(UncertainData.from_frame(OLD, "cases", exposure="people"))
    with pytest.raises(ValueError, match="'people'"):
        counted.predict(NEW[["cases"]])
