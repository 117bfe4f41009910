"""Builds discrete pdfs from users' arrays."""

from collections.abc import Sized
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._types import Floats, Ints
from .arrays import STACK, TABLE, as_floats, measurements, probabilities, refuse
from .columns import as_keys, read_column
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


def _parts(name: str, parts: Any) -> list[NDArray[Any]]:
    """Arrays of real numbers. Plain ones pass as they are, since there may be millions."""
    if set(map(type, parts)) == {np.ndarray}:
        dtypes = set(map(attrgetter("dtype"), parts))
        if all(dtype.kind in "biuf" for dtype in dtypes):
            return list(parts)
    return [as_floats(f"{name}[{i}]", part, copy=False) for i, part in enumerate(parts)]


def _ragged_samples(samples: Any) -> tuple[Floats, Ints]:
    parts = _parts("samples", samples)
    if not parts:
        raise ValueError("samples has no rows")
    columns = parts[0].shape[-1:]
    for shape in dict.fromkeys(map(attrgetter("shape"), parts)):
        if len(shape) != 2 or 0 in shape or shape[1:] != columns:
            row = next(i for i, part in enumerate(parts) if part.shape == shape)
            raise ValueError(
                f"samples[{row}] has the shape {shape}, but each row needs the shape "
                "(samples, columns), with at least one sample and the same columns as the others"
            )
    offsets = offsets_of(np.fromiter(map(len, parts), np.int64, len(parts)))
    # Left to itself, concatenate would keep the order of Fortran-ordered parts.
    values = np.concatenate(parts, out=np.empty((offsets[-1], *columns)))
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
    parts = _parts("weights", weights)
    for i, (part, count) in enumerate(zip(parts, counts.tolist(), strict=True)):
        if part.shape != (count,):
            raise ValueError(f"weights[{i}] has the shape {part.shape}, for {count} samples")
    flat = np.concatenate(parts, dtype=np.float64)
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
        owners = as_keys(read_column("objects", objects))
        if owners.shape != (len(values),):
            raise ValueError(
                f"objects has the shape {owners.shape}, for {len(values)} rows of distances"
            )
        names, counts = np.unique(owners, return_counts=True)
        order = np.argsort(owners, kind="stable")
        values, weights = values[order], None if weights is None else weights[order]
    return weighted("probability", values, offsets_of(counts), weights, distances=True), names
