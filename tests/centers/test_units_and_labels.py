import astropy.units as u
import narwhals.stable.v2 as nw
import numpy as np
import pandas as pd
import pytest
from astropy.table import QTable
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import plot
from usc_native.sklearn import UncertainKMedian

Data = usc.UncertainData
PLACES = np.random.default_rng(0).uniform([-80, -170], [80, 170], (30, 2))


def on_the_sphere(units, errors=None):
    table = QTable(
        {
            name: (x * u.deg).to(unit)
            for name, x, unit in zip(["lat", "lon"], PLACES.T, units, strict=True)
        }
    )
    table["lat_error"] = table["lon_error"] = np.full(30, 30.0) * u.arcmin
    return Data.from_frame(table, ["lat", "lon"], errors)


@pytest.mark.parametrize("errors", [None, "{}_error"])
@pytest.mark.parametrize("units", [(u.rad, u.rad), (u.arcsec, u.hourangle)])
def test_great_circles_take_any_angle(units, errors):
    data, degrees = on_the_sphere(units, errors), on_the_sphere((u.deg, u.deg), errors)
    options = {"metric": "haversine", "candidates": PLACES[:9] * u.deg, "random_state": 0}
    result, expected = (usc.k_median(x, 3, **options) for x in (data, degrees))
    assert result.cost == pytest.approx(expected.cost)
    assert result.cost_unit == "km"
    assert_allclose(result.centers, data.mean[result.center_indices])
    assert_array_equal(result.predict(degrees), result.labels)
    assert_array_equal(expected.predict(data), expected.labels)
    for centers in (result.centers, result.centers_frame()["lon", "lat"]):
        cost = usc.expected_cost(data, centers, "median", labels=result.labels, metric="haversine")
        assert cost == pytest.approx(result.cost, rel=1e-3)
    drawn = plot.centers(result, data, ax=Figure().subplots()).collections[-1].get_offsets()
    assert_allclose(drawn[:, 1], PLACES[result.center_indices, 0])


def test_great_circles_refuse_lengths():
    with pytest.raises(ValueError, match="'km', which cannot be converted to the 'deg'"):
        usc.k_median(PLACES * u.km, 1, metric="haversine")


def test_units_reach_arguments_summaries_and_scores():
    data = Data.from_points([[0.0], [2], [10]] * u.km, feature_names=["x"])
    result = usc.k_means(data, 2, candidates=[[1e3], [1e4], [5e4]] * u.m)
    assert sorted(result.centers.ravel()) == [1, 10]
    assert "x [km]" in repr(result)
    assert "expected cost in km2: 2" in repr(result)
    assert result.centers_frame()["x"].unit == u.km
    model, metres = UncertainKMedian(2, random_state=0).fit(data), data.to_units("m")
    assert model.score(metres) == pytest.approx(-2)
    assert_allclose(model.transform(metres), model.transform(data))


def test_frames_match_by_name_and_labels_by_index():
    frame = pd.DataFrame({"a": [0.0, 1], "b": [10.0, 20]}, index=["p", "q"])
    labels = pd.Series({"q": 1, "p": 0})
    assert usc.expected_cost(frame, frame[["b", "a"]], "median", labels=labels) == 0
    assert usc.k_median(frame, 2, candidates=frame[["b", "a"]]).cost == 0
    with pytest.raises(ValueError, match="labels"):
        usc.expected_cost(frame, frame, "median", labels=pd.Series({"q": 1, "r": 0}))


def test_eps_may_be_a_quantity():
    assert_array_equal(
        usc.fdbscan([[0.0], [0.4], [5]] * u.km, 500 * u.m, min_samples=2).labels, [0, 0, -1]
    )


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_sites_keep_ids_that_need_all_64_bits(library):
    ids = np.array([1, 2**63 + 1, 2**64 - 1], dtype=np.uint64)
    frame = nw.from_dict({"id": ids, "x": [0.0, 5.0, 9.0]}, backend=library).to_native()
    data = usc.UncertainData.from_frame(frame, "x", ids="id")
    result = usc.k_median(data, 3, candidates="locations")
    assert nw.from_native(result.to_frame())["site"].to_list() == ids.tolist()
    assert sorted(nw.from_native(result.centers_frame())["site"].to_list()) == ids.tolist()
