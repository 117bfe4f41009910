"""Scores that compare found clusters with hidden ones."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._types import Floats, Ints

__all__ = ["class_f1", "precision_f1", "recall_f1"]


def _members(clustering: Any) -> list[Ints]:
    clusters = getattr(clustering, "clusters", getattr(clustering, "labels", clustering))
    if all(hasattr(cluster, "objects") for cluster in clusters):
        return [cluster.objects for cluster in clusters]
    labels = np.asarray(clusters)
    return [np.flatnonzero(labels == label) for label in np.unique(labels) if label != -1]


def _shared(first: list[Ints], second: list[Ints]) -> Floats:
    counts = [np.isin(a, b, kind="table").sum() for a in first for b in second]
    return np.array(counts, dtype=np.float64).reshape(len(first), len(second))


def _f1(hidden: Any, found: Any, *, subspaces: bool) -> Floats:
    sides = [[_members(side) for side in (hidden, found)]]
    if subspaces:
        sides.append([[c.dimensions for c in getattr(s, "clusters", s)] for s in (hidden, found)])
    shared = np.prod([_shared(a, b) for a, b in sides], axis=0)
    sizes = [np.prod([list(map(len, pair[i])) for pair in sides], axis=0) for i in (0, 1)]
    return np.asarray(2 * shared / np.add.outer(*sizes))


def _mean_best(scores: Floats) -> float:
    return float(scores.max(axis=1).mean()) if scores.size else float(scores.shape == (0, 0))


def recall_f1(hidden: Any, found: Any) -> float:
    """The mean over hidden clusters of the best F1 over (object, dimension) pairs."""
    return _mean_best(_f1(hidden, found, subspaces=True))


def precision_f1(hidden: Any, found: Any) -> float:
    """The mean over found clusters of the best F1 over (object, dimension) pairs."""
    return _mean_best(_f1(hidden, found, subspaces=True).T)


def class_f1(classes: Any, found: Any) -> float:
    """The mean over classes of the best F1 over objects. The label -1 means no cluster."""
    return _mean_best(_f1(classes, found, subspaces=False))
