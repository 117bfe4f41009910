"""Inputs for survey.py: five planted clusters, in each kind of data that the library takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]

CLUSTERS = 5
CONTINUOUS = ("points", "missing", "gaussian", "covariance", "intervals")
SAMPLED = ("samples", "ragged", "weighted")
KINDS = CONTINUOUS + SAMPLED


@dataclass(frozen=True)
class Shape:
    """The size of an input. Only the sampled kinds use `samples`."""

    rows: int
    columns: int
    samples: int

    def values(self, kind: str) -> int:
        """About how many numbers an input of this kind holds."""
        each = self.samples if kind in SAMPLED else self.columns if kind == "covariance" else 1
        return self.rows * self.columns * each


@dataclass(frozen=True)
class Input:
    """The arguments of one of `UncertainData`'s constructors, and the truth behind them."""

    constructor: str
    arguments: dict[str, Any]
    means: Floats
    labels: NDArray[np.int64]
    centers: Floats


def _described(kind: str, means: Floats, samples: int, rng: np.random.Generator) -> tuple[str, Any]:
    n, d = means.shape
    if kind == "points":
        return "from_points", {"points": means}
    std = rng.uniform(0.1, 0.5, (n, d))
    if kind in ("gaussian", "missing"):
        return "from_gaussian", {"mean": means, "std": std}
    if kind == "intervals":
        return "from_intervals", {"low": means - 2 * std, "high": means + 2 * std}
    if kind == "covariance":
        cov = std[:, :, None] * std[:, None, :]
        cov *= 0.5 + 0.5 * np.eye(d)
        return "from_gaussian", {"mean": means, "cov": cov}
    draws = rng.standard_normal((n, samples, d))
    draws *= std[:, None, :]
    draws += means[:, None, :]
    if kind == "ragged":
        counts = rng.integers(1, samples + 1, size=(int(n),)).tolist()
        return "from_samples", {"samples": [x[:s] for x, s in zip(draws, counts, strict=True)]}
    if kind == "weighted":
        weights = rng.uniform(0.1, 1, (n, samples))
        weights *= rng.uniform(0.8, 1, (n, 1)) / weights.sum(axis=1, keepdims=True)
        return "from_samples", {"samples": draws, "weights": weights}
    return "from_samples", {"samples": draws}


def make_input(shape: Shape, kind: str, subspaces: bool, seed: int) -> Input:
    """Blobs of unit spread. With `subspaces`, each is uniform in all but a few of the columns."""
    rng = np.random.default_rng(seed)
    n, d = shape.rows, shape.columns
    levels = np.tile(np.linspace(10, 90, CLUSTERS)[:, None], d)
    centers = rng.permuted(levels, axis=0) + rng.uniform(-3, 3, levels.shape)
    labels = rng.permutation(n) % CLUSTERS
    means = centers[labels] + rng.standard_normal((n, d))
    if subspaces:
        relevant = rng.permuted(np.tile(np.arange(d) < relevant_columns(d), (CLUSTERS, 1)), axis=1)
        means = np.where(relevant[labels], means, rng.uniform(0, 100, (n, d)))
    if kind == "missing":
        means[rng.random((n, d), dtype=np.float32) < 0.02] = np.nan
    return Input(*_described(kind, means, shape.samples, rng), means, labels, centers)


def relevant_columns(columns: int) -> int:
    """How many columns a subspace cluster is tight in."""
    return min(columns, max(6, columns // 10))
