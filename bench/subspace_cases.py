"""Simulated inputs for the scorecard of `subspace_clustering`."""

from collections.abc import Callable, Sequence

import numpy as np

import usc_native as usc
from usc_native._types import Floats, Ints

Generator = np.random.Generator
Shape = tuple[int, int]


def one_factor(rng: Generator, shape: Shape, correlation: float = 0.6) -> Floats:
    common = rng.normal(0, correlation**0.5, (shape[0], 1))
    return np.asarray(rng.normal(common, (1 - correlation) ** 0.5, shape))


def with_product(rng: Generator, shape: Shape) -> Floats:
    values = rng.normal(size=shape)
    values[:, -1] = values[:, 0] * values[:, 1]
    return values


# Each is one population, which has no clusters.
POPULATIONS: dict[str, Callable[[Generator, Shape], Floats]] = {
    "uniform": lambda rng, shape: rng.random(shape),
    "correlated Gaussian": one_factor,
    "correlated log-normal": lambda rng, shape: np.exp(one_factor(rng, shape)),
    "random walks": lambda rng, shape: np.cumsum(rng.normal(size=shape), axis=1),
    "Cauchy": lambda rng, shape: rng.standard_cauchy(shape),
    "gamma": lambda rng, shape: rng.gamma(rng.uniform(0.5, 5, shape[1]), size=shape),
    "correlated counts": lambda rng, shape: 1.0 * rng.poisson(3 * 2 ** one_factor(rng, shape)),
    "yes or no": lambda rng, shape: 1.0 * (rng.random(shape) < rng.random(shape[1])),
    "shares of a whole": lambda rng, shape: rng.dirichlet(np.full(shape[1], 3), shape[0]),
    "a product of columns": with_product,
    "clipped at zero": lambda rng, shape: np.maximum(one_factor(rng, shape), 0),
    "five-point scales": lambda rng, shape: np.clip(np.rint(one_factor(rng, shape)), -2, 2),
}
SHAPES = [(60, 3), (150, 8), (1000, 10), (300, 100), (5000, 4)]


def star_field(rng: Generator, n: int, sizes: Sequence[int]) -> tuple[usc.UncertainData, Ints]:
    """Places, parallaxes and proper motions of 6,400 stars a square degree, and their clusters.

    A star's parallax and motion both fall with its distance, and its velocity has long tails.
    """
    labels = np.full(n, -1)
    labels[: sum(sizes)] = np.repeat(range(len(sizes)), sizes)
    side, kiloparsecs = (n / 6400) ** 0.5, 0.05 + rng.gamma(3, 0.7, n)
    places, velocities = side * rng.random((n, 2)), 24 * rng.standard_t(5, (n, 2))
    for cluster, size in enumerate(sizes):
        own, distance = labels == cluster, rng.uniform(0.4, 1.4)
        kiloparsecs[own] = rng.normal(distance, 0.002, size)
        places[own] = rng.normal(side * rng.uniform(0.15, 0.85, 2), 0.1 / distance, (size, 2))
        velocities[own] = rng.normal(rng.normal(0, 12, 2), 0.5, (size, 2))
    truth = np.column_stack([places, 1 / kiloparsecs, velocities / (4.74 * kiloparsecs[:, None])])
    errors = (0.02 + 0.2 * rng.random((n, 1)) ** 1.5) * [0, 0, 1, 1, 1]
    order = rng.permutation(n)
    data = usc.UncertainData.from_gaussian(rng.normal(truth, errors)[order], errors[order])
    return data, labels[order]


CENTER, SPREAD, MEMBERS = np.array([2.0, -1, 1]), np.array([0.3, 0.4, 0.5]), 300


def faint_cluster(rng: Generator) -> tuple[usc.UncertainData, Ints]:
    """A cluster in three of a correlated field's four columns, with errors as wide as itself."""
    truth = 3 * one_factor(rng, (3000, 4), 0.3)
    truth[:MEMBERS] = rng.normal([*CENTER, 0], [*SPREAD, 3], (MEMBERS, 4))
    errors = rng.uniform(0.1, 0.6, truth.shape)
    labels = np.where(np.arange(len(truth)) < MEMBERS, 0, -1)
    return usc.UncertainData.from_gaussian(rng.normal(truth, errors), errors), labels


def blobs(rng: Generator, n: int, d: int, k: int) -> Floats:
    return one_factor(rng, (n, d)) + rng.normal(0, 2, (k, d))[np.arange(n) % k]


def with_covariances(rng: Generator) -> usc.UncertainData:
    roots = rng.normal(0, 0.03, (1000, 100, 102))
    return usc.UncertainData.from_gaussian(
        blobs(rng, 1000, 100, 4), cov=roots @ roots.swapaxes(1, 2)
    )


# The data, and how many clusters it has.
LARGE: dict[str, tuple[Callable[[Generator], Floats | usc.UncertainData], int]] = {
    "1,000,000 by 16, with errors": (
        lambda rng: usc.datasets.make_uneven_errors(1_000_000, 16, 10, random_state=rng)[0],
        10,
    ),
    "the same, skewed and correlated": (lambda rng: np.exp(blobs(rng, 1_000_000, 16, 10) / 2), 10),
    "500 by 10,000": (lambda rng: blobs(rng, 500, 10_000, 4), 4),
    "1,000 by 100, with covariances": (with_covariances, 4),
    "20,000 by 16, in 300 groups": (
        lambda rng: rng.normal(10 * rng.normal(size=(300, 16))[np.arange(20_000) % 300]),
        300,
    ),
}
