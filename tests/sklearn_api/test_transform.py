import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reference.centers import distances
from usc_native import UncertainData
from usc_native.sklearn import UncertainKCenter, UncertainKMeans, UncertainKMedian

POWERS = {UncertainKMedian: 1, UncertainKMeans: 2, UncertainKCenter: 4}
POINTS = np.random.default_rng(0).normal(size=(40, 3))
POINTS[::5, 1] = POINTS[-1] = np.nan
SAMPLES = POINTS[:, None] + np.random.default_rng(1).normal(size=(40, 4, 3))


@pytest.mark.parametrize("estimator", POWERS)
@pytest.mark.parametrize(
    ("data", "tolerance"),
    [
        (UncertainData.from_points(POINTS), 1e-12),
        (UncertainData.from_samples(SAMPLES), 1e-12),
        (UncertainData.from_gaussian(POINTS, 0.5), 0.02),
        (UncertainData.from_intervals(POINTS - 1, POINTS + 1), 0.02),
    ],
)
def test_transform_is_the_average_distance_that_predict_minimises(estimator, data, tolerance):
    model, power = estimator(3, n_init=1, random_state=0).fit(POINTS), POWERS[estimator]
    draws = data._pdfs.values if tolerance < 0.01 else data.sample(10_000, 0).reshape(-1, 3)
    table = distances(draws, model.cluster_centers_).reshape(40, -1, 3)
    found = model.transform(data)
    sampled = power == 1 and tolerance > 0.01
    assert_allclose(
        found[:-1], (table[:-1] ** power).mean(axis=1) ** (1 / power), 0.2 if sampled else tolerance
    )
    assert np.isnan(found[-1]).all()
    assert_array_equal(model.predict(data), [*found[:-1].argmin(axis=1), -1])


@pytest.mark.parametrize("data", [POINTS, UncertainData.from_gaussian(POINTS, 0.5)])
def test_output_as_a_frame(data):
    model = UncertainKMeans(2, random_state=0).set_output(transform="pandas")
    frame = model.fit_transform(data)
    assert list(frame) == ["uncertainkmeans0", "uncertainkmeans1"]
    assert model.score(data) == pytest.approx(-(frame.min(axis=1) ** 2).sum())
