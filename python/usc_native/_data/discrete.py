"""Builds discrete pdfs from users' arrays."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._types import Floats, Ints
from .arrays import STACK, TABLE, as_floats, measurements, probabilities, refuse
from .pdfs import Discrete, offsets_of

# Weights that were normalised in float32 miss 1 by about this.
_ROUNDING = 1e-6


def weighted(
    name: str, values: Floats, offsets: Ints, weights: Floats | None, *, distances: bool = False
) -> Discrete:
    """Discrete pdfs, after checking that no object's weights sum to more than 1."""
    if weights is None:
        return Discrete(values, offsets, distances=distances)
    total = np.add.reduceat(weights, offsets[:-1])
    rule = "must be at most 1 for each object"
    refuse(f"the sum of {name}", total, total > 1 + _ROUNDING, rule, ["row"])
    if (total > 1).any():
        weights = weights / np.repeat(np.maximum(total, 1), np.diff(offsets))
    presence = np.where(total > 1 - 1e-15 * np.diff(offsets), 1.0, total)
    return Discrete(values, offsets, weights, None if presence.min() == 1 else presence, distances)


def _is_ragged(samples: object) -> bool:
    if isinstance(samples, np.ndarray):
        return samples.dtype == object and samples.ndim == 1
    return isinstance(samples, list | tuple)


def _refuse_atom(
    name: str, values: Floats, bad: NDArray[np.bool_], rule: str, offsets: Ints
) -> None:
    if bad.any():
        row = int(np.searchsorted(offsets, np.argwhere(bad)[0, 0], side="right")) - 1
        own = slice(offsets[row], offsets[row + 1])
        refuse(name, values[own], bad[own], rule, [f"row {row}, sample", "column"][: values.ndim])


def _ragged_samples(samples: Any) -> tuple[Floats, Ints]:
    parts = [as_floats(f"samples[{i}]", part, copy=False) for i, part in enumerate(samples)]
    if not parts:
        raise ValueError("samples has no rows")
    for i, part in enumerate(parts):
        if part.ndim != 2 or part.size == 0 or part.shape[1] != parts[0].shape[1]:
            raise ValueError(
                f"samples[{i}] has the shape {part.shape}, but each row needs the shape "
                "(samples, columns), with at least one sample and the same columns as the others"
            )
    values, offsets = np.concatenate(parts), offsets_of(np.array([len(part) for part in parts]))
    _refuse_atom(
        "samples", values, np.isinf(values), "must be finite, or NaN where missing", offsets
    )
    return values, offsets


def _sample_weights(weights: Any, offsets: Ints) -> Floats:
    counts = np.diff(offsets)
    if not (_is_ragged(weights) and len(weights) and isinstance(weights[0], Sized)):
        if counts.min() != counts.max():
            raise ValueError("weights must be a list with one array for each row of samples")
        return probabilities("weights", weights, (len(counts), counts[0]), STACK[:2]).ravel()
    if len(weights) != len(counts):
        raise ValueError(f"weights has {len(weights)} rows, but samples has {len(counts)}")
    parts = [as_floats(f"weights[{i}]", part, copy=False) for i, part in enumerate(weights)]
    for i, (part, count) in enumerate(zip(parts, counts.tolist(), strict=True)):
        if part.shape != (count,):
            raise ValueError(f"weights[{i}] has the shape {part.shape}, for {count} samples")
    flat = np.concatenate(parts)
    _refuse_atom("weights", flat, ~((flat >= 0) & (flat <= 1)), "must be between 0 and 1", offsets)
    return flat


def from_samples(samples: object, weights: object) -> Discrete:
    if _is_ragged(samples):
        values, offsets = _ragged_samples(samples)
    else:
        stack = measurements("samples", samples, STACK)
        values = stack.reshape(-1, stack.shape[2])
        offsets = np.arange(len(stack) + 1, dtype=np.int64) * stack.shape[1]
    flat = None if weights is None else _sample_weights(weights, offsets)
    return weighted("weights", values, offsets, flat)


def presence_of(probability: object, count: int) -> Floats | None:
    if probability is None:
        return None
    return probabilities("probability", probability, (count,), ["row"])


def from_points(points: object, probability: object) -> Discrete:
    values = measurements("points", points, TABLE)
    return Discrete.points(values, presence_of(probability, len(values)))


def from_distances(
    distances: object, probability: object, objects: object
) -> tuple[Discrete, NDArray[Any] | None]:
    """The pdfs, and the sorted names of the objects if they have any."""
    values = measurements("distances", distances, TABLE, copy=objects is None)
    refuse("distances", values, ~(values >= 0), "must be zero or more", TABLE)
    weights = presence_of(probability, len(values))
    names, counts = None, np.ones(len(values), dtype=np.int64)
    if objects is not None:
        owners = np.asarray(objects)
        if owners.shape != (len(values),):
            raise ValueError(
                f"objects has the shape {owners.shape}, for {len(values)} rows of distances"
            )
        if (unnamed := owners != owners).any():
            raise ValueError(f"objects is missing at row {np.argmax(unnamed)}")
        names, counts = np.unique(owners, return_counts=True)
        order = np.argsort(owners, kind="stable")
        values, weights = values[order], None if weights is None else weights[order]
    return weighted("probability", values, offsets_of(counts), weights, distances=True), names
