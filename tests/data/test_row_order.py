"""A row's label depends on that row alone: not on its place, nor on the rows beside it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import usc_native as usc
from usc_native import UncertainData as Data

pytestmark = pytest.mark.filterwarnings("ignore:.*cautious error")

N = 240
RNG = np.random.default_rng(0)
MEAN = RNG.normal(RNG.uniform(20, 32, (3, 3))[np.arange(N) % 3])
STD = RNG.uniform(0.2, 2, MEAN.shape)
GAPPY = np.where(RNG.random(MEAN.shape) < 0.3, np.nan, STD)
HOLES = np.where(RNG.random(MEAN.shape) < 0.1, np.nan, MEAN)
SAMPLES = [RNG.normal(x, 1, (RNG.choice([1, 5, 10, 30]), 3)) for x in MEAN]
CHANCE = RNG.choice([1, 1, 0.7], N)


def two_sided(rows):
    parts = {"": MEAN, "-": GAPPY, "+": np.roll(GAPPY, 1, axis=0)}
    table = {f"{j}{end}": x[rows, j] for end, x in parts.items() for j in range(3)}
    return Data.from_frame(table, list("012"), ("{}-", "{}+"))


KINDS = {
    "gaussian": lambda rows: Data.from_gaussian(MEAN[rows], STD[rows], probability=CHANCE[rows]),
    "some exact": lambda rows: Data.from_gaussian(
        MEAN[rows], STD[rows] * (rows[:, None] % 2), probability=CHANCE[rows]
    ),
    "some correlated": lambda rows: Data.from_gaussian(
        MEAN[rows], cov=np.eye(3) + rows[:, None, None] % 2
    ),
    "copies": lambda rows: Data.from_gaussian(4 * (MEAN[rows] / 4).round(), 1.5),
    "no errors": lambda rows: Data.from_gaussian(HOLES[rows], GAPPY[rows]),
    "two-sided": lambda rows: two_sided(rows).log10("0").rescale([60, -1, 1]),
    "intervals": lambda rows: Data.from_intervals(MEAN[rows], (MEAN + 2 * STD)[rows]),
    "samples": lambda rows: Data.from_samples([SAMPLES[i] for i in rows]),
    "points": lambda rows: Data.from_points(HOLES[rows].round(), CHANCE[rows]),
}
FITS = {
    "hypercube": lambda data: usc.hypercube_clustering(data, 2, random_state=0),
    "partition": lambda data: usc.hypercube_clustering(
        data, 2, support="min_prob", partition=True, random_state=0
    ),
    "subspace": lambda data: usc.subspace_clustering(data, random_state=0),
    "proclus": lambda data: usc.proclus(data, 4, 2, random_state=0),
    "k_means": lambda data: usc.k_means(data, 5, n_init=1, random_state=0),
    "k_median": lambda data: usc.k_median(data[:60], 5, n_init=1, random_state=0),
    "k_center": lambda data: usc.k_center(data[:20], 4, n_init=1, random_state=0),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("fit", FITS)
def test_a_row_gets_the_same_label_in_any_company(fit, kind):
    make, everything = KINDS[kind], np.arange(N)
    result = FITS[fit](make(everything))
    labels = result.predict(make(everything))
    if not fit.startswith("k_"):
        assert_array_equal(labels, result.labels)
    for rows in (everything[::-1], everything[5::7], *everything[:30, None]):
        assert_array_equal(result.predict(make(rows)), labels[rows])
        if hasattr(result, "membership") and len(rows) > 1:
            degrees = result.membership(make(everything))[rows]
            assert_allclose(result.membership(make(rows)), degrees, atol=1e-9)


def test_copies_of_a_medoid_have_its_degree():
    data = KINDS["copies"](np.arange(N))
    result = FITS["hypercube"](data)
    degrees = result.membership(data)
    for c, cluster in enumerate(result.clusters):
        assert_allclose(degrees[cluster.objects, c], cluster.degrees)
        assert cluster.support == pytest.approx(degrees[:, c].sum())
        assert (degrees[(data.mean == data.mean[cluster.medoid]).all(axis=1), c] == 1).all()
