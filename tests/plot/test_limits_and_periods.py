from types import SimpleNamespace

import numpy as np
import pytest
from matplotlib.collections import PathCollection
from numpy.testing import assert_allclose

import usc_native as usc
from usc_native import UncertainData, plot


def test_arrows_start_at_the_limits_and_point_to_what_is_allowed(ax):
    values = np.random.default_rng(0).normal(10, 1, (30, 2))
    upper, lower = np.zeros((2, 30, 2), dtype=bool)
    upper[0, 0] = upper[1, 1] = lower[2, 0] = lower[3, 1] = True
    data = UncertainData.from_gaussian(values, 0.1, upper_limits=upper, lower_limits=lower)
    plot.scatter(usc.k_means(data, 1), data, ax=ax)
    points, *arrows = (c for c in ax.collections if isinstance(c, PathCollection))
    assert_allclose(points.get_offsets(), values)
    tips = {tuple(np.sign(c.get_paths()[0].vertices[1].round(3))): c.get_offsets() for c in arrows}
    for row, tip in enumerate([(-1, 0), (0, -1), (1, 0), (0, 1)]):
        assert_allclose(tips[tip], values[[row]])


@pytest.mark.parametrize(("period", "start"), [(360, 0), (24, 0), (2 * np.pi, -np.pi)])
def test_clusters_are_whole_wherever_they_lie_on_a_circle(period, start, ax):
    rng = np.random.default_rng(0)
    group = np.arange(300) % 3
    turns = rng.normal(group / 3, 0.07) % 1
    values = np.column_stack([start + period * turns, rng.normal(20 * group)])
    data = UncertainData.from_points(values).with_period({"x0": period})
    result = usc.gaussian_mixture(data, 3, random_state=0)
    plot.scatter(result, data, ax=ax)
    x, y = ax.collections[0].get_offsets().data.T
    for ellipse, mean in zip(ax.patches, result.means, strict=True):
        own = x[np.abs(y - mean[1]) < 10]
        assert np.ptp(own) < period / 2
        center = (ellipse.get_transform() - ax.transData).transform((0, 0))
        assert center[0] == pytest.approx(own.mean(), abs=period / 50)
    for tick in ax.get_xticklabels():
        shown = float(tick.get_text().replace("\N{MINUS SIGN}", "-"))
        assert start <= shown < start + period
        assert np.sin(np.pi * (tick.get_position()[0] - shown) / period) == pytest.approx(
            0, abs=1e-9
        )
        assert shown == round(shown, 1)


def test_a_profile_averages_around_the_circle(ax):
    values = np.array([[356.0, 0], [2, 0], [4, 9], [6, 9]])
    data = UncertainData.from_points(values).with_period({"x0": 360})
    plot.profile(SimpleNamespace(labels=np.array([0, 0, 1, 1])), data, columns=["x0"], ax=ax)
    assert [float(x.get_text()) for x in ax.texts] == [2, 359, 5]
    assert [np.sign(group[0].get_width()) for group in ax.containers] == [-1, 1]
