"""Inputs for survey.py: five planted clusters, in each kind of data that the library takes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import datasets
from sklearn.preprocessing import scale

Floats = NDArray[np.float64]

CLUSTERS = 5
CONTINUOUS = ("points", "missing", "gaussian", "covariance", "intervals")
SAMPLED = ("samples", "ragged", "weighted")
# Values with errors, from clusters that are not round or that were measured in other ways.
AWKWARD = ("correlated", "skewed", "limits", "counts", "angles")
KINDS = CONTINUOUS + SAMPLED + AWKWARD
# scikit-learn's tables, standardized and with errors of a tenth. Shapes do not apply to them.
REAL = ("breast_cancer", "digits")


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
    period: float | None = None
    # Whether a method must recover the labels.
    planted: bool = True


def _described(kind: str, means: Floats, samples: int, rng: np.random.Generator) -> tuple[str, Any]:
    n, d = means.shape
    if kind == "points":
        return "from_points", {"points": means}
    std = rng.uniform(0.1, 0.5, (n, d))
    if kind in ("gaussian", "missing", "correlated", "skewed", "angles"):
        return "from_gaussian", {"mean": means, "std": std}
    if kind == "limits":
        limits = np.quantile(means, 0.1, axis=0)
        below = means < limits
        return "from_gaussian", {
            "mean": np.maximum(means, limits),
            "std": std,
            "upper_limits": below,
        }
    if kind == "counts":
        exposure = rng.uniform(200, 2000, (n, 1))
        return "from_counts", {
            "counts": rng.poisson(exposure * means.clip(0)),
            "exposure": exposure,
        }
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


def real_input(name: str) -> Input:
    table = getattr(datasets, f"load_{name}")()
    means, labels = scale(table.data), table.target.astype(np.int64)
    centers = np.array([means[labels == c].mean(axis=0) for c in np.unique(labels)])
    arguments = {"mean": means, "std": np.random.default_rng(0).uniform(0.05, 0.15, means.shape)}
    return Input("from_gaussian", arguments, means, labels, centers, planted=False)


def make_input(shape: Shape, kind: str, subspaces: bool, seed: int) -> Input:
    """Blobs of unit spread. With `subspaces`, each is uniform in all but a few of the columns."""
    rng = np.random.default_rng(seed)
    n, d = shape.rows, shape.columns
    levels = np.tile(np.linspace(10, 90, CLUSTERS)[:, None], d)
    centers = rng.permuted(levels, axis=0) + rng.uniform(-3, 3, levels.shape)
    labels = rng.permutation(n) % CLUSTERS
    scatter = rng.standard_normal((n, d))
    if kind == "correlated":
        scatter = 0.6 * scatter + 0.8 * rng.standard_normal((n, 1))
    if kind == "skewed":
        scatter = 2 * np.exp(scatter / 2) - 2.27
    means = centers[labels] + scatter
    if subspaces:
        relevant = rng.permuted(np.tile(np.arange(d) < relevant_columns(d), (CLUSTERS, 1)), axis=1)
        means = np.where(relevant[labels], means, rng.uniform(0, 100, (n, d)))
    if kind == "missing":
        means[rng.random((n, d), dtype=np.float32) < 0.02] = np.nan
    period = 100 if kind == "angles" else None
    return Input(*_described(kind, means, shape.samples, rng), means, labels, centers, period)


def relevant_columns(columns: int) -> int:
    """How many columns a subspace cluster is tight in."""
    return min(columns, max(6, columns // 10))
