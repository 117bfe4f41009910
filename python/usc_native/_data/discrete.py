"""Builds discrete pdfs from users' arrays."""

from collections.abc import Hashable, Iterable, Sized
from dataclasses import replace
from itertools import chain
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._types import Floats, Ints
from . import arguments, draws
from .arrays import STACK, TABLE, as_floats, probabilities, refuse, require_axes
from .columns import as_keys, read_column
from .labelled import Labelled, alike, joined, read, with_dimensions_of
from .matching import is_a, row_labels, row_order
from .pdfs import Discrete, offsets_of
from .schema import Schema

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


def _listed(column: Any) -> Any:
    """A Polars or PyArrow column of lists, which may differ in length, as Python's lists."""
    if is_a(column, "pyarrow", "Array", "ChunkedArray"):
        return column.to_pylist()
    return column.to_list() if is_a(column, "polars", "Series") else column


def _is_ragged(samples: Any) -> bool:
    if isinstance(samples, np.ndarray) or is_a(samples, "pandas", "Series"):
        return bool(samples.dtype == object and samples.ndim == 1)
    return isinstance(samples, list | tuple)


def _refuse_atom(
    name: str, values: Floats, bad: NDArray[np.bool_], rule: str, offsets: Ints
) -> None:
    if bad.any():
        row = int(np.searchsorted(offsets, np.argwhere(bad)[0, 0], side="right")) - 1
        own = slice(offsets[row], offsets[row + 1])
        refuse(name, values[own], bad[own], rule, [f"row {row}, sample", "column"][: values.ndim])


def _are_plain(parts: Any) -> bool:
    """Whether all are arrays of real numbers, which need no reading. There may be millions."""
    if set(map(type, parts)) != {np.ndarray}:
        return False
    return all(dtype.kind in "biuf" for dtype in set(map(attrgetter("dtype"), parts)))


def _ragged_samples(samples: Any) -> tuple[Labelled, Ints]:
    """All objects' samples, one after another, and where each object's begin."""
    parts, given = list(samples), []
    if not parts:
        raise ValueError("samples has no rows")
    if not _are_plain(parts):
        turned = (draws.samples_first(with_dimensions_of(parts[0], part)) for part in parts)
        given = alike([read(f"samples[{i}]", part) for i, part in enumerate(turned)])
        parts = [part.values for part in given]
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
    atoms = joined("samples", values, given) if given else Labelled("samples", values)
    return replace(atoms, rows=row_labels(samples)), offsets


def _own_weights(name: str, weights: Any, samples: Any) -> Floats:
    """One object's weights, in the order of its samples."""
    order = row_order(name, row_labels(weights), "its samples", row_labels(samples))
    values = as_floats(name, weights, copy=False)
    return values if order is None else values[order]


def _sample_weights(weights: Any, samples: Any, offsets: Ints) -> Floats:
    counts = np.diff(offsets)
    first = next(iter(weights), None) if _is_ragged(weights) else None
    if not (isinstance(first, Sized) and getattr(first, "ndim", 1) > 0):
        if counts.min() != counts.max():
            raise ValueError("weights must be a list with one array for each row of samples")
        return probabilities("weights", weights, (len(counts), counts[0]), STACK[:2]).ravel()
    if len(weights) != len(counts):
        raise ValueError(f"weights has {len(weights)} rows, but samples has {len(counts)}")
    parts = list(weights)
    if set(map(type, parts)) == {list} and list(map(len, parts)) == counts.tolist():
        # One long list is read far faster than many short ones.
        parts = np.split(as_floats("weights", list(chain.from_iterable(parts))), offsets[1:-1])
    if not _are_plain(parts):
        owners = samples if _is_ragged(samples) else [None] * len(parts)
        pairs = enumerate(zip(parts, owners, strict=True))
        parts = [_own_weights(f"weights[{i}]", *pair) for i, pair in pairs]
    for i, (part, count) in enumerate(zip(parts, counts.tolist(), strict=True)):
        if part.shape != (count,):
            raise ValueError(f"weights[{i}] has the shape {part.shape}, for {count} samples")
    flat = np.concatenate(parts, dtype=np.float64)
    _refuse_atom("weights", flat, ~((flat >= 0) & (flat <= 1)), "must be between 0 and 1", offsets)
    return flat


def from_samples(
    samples: Any,
    weights: Any,
    by: Hashable,
    feature_names: Iterable[str] | None,
    ids: ArrayLike | None,
) -> tuple[Discrete, Schema]:
    samples, weights = _listed(samples), _listed(weights)
    if _is_ragged(samples) and by is None:
        given, offsets = _ragged_samples(samples)
    else:
        given, weights = draws.read_stack("samples", samples, by, draws.SAMPLES, weights)
        offsets = np.arange(len(given.values) + 1, dtype=np.int64) * given.values.shape[1]
    schema = Schema.of(given, feature_names, ids, len(offsets) - 1)
    if weights is not None:
        if _is_ragged(weights) or np.ndim(weights) > 1:
            weights = arguments.in_row_order(schema, "weights", weights, "samples")
        weights = _sample_weights(weights, samples, offsets)
    values = given.values.reshape(-1, schema.n_features)
    return weighted("weights", values, offsets, weights), schema


def from_distances(distances: object, probability: object, objects: Any) -> tuple[Discrete, Schema]:
    given = read("distances", distances, copy=objects is None, infinite=True)
    require_axes("distances", given.values, TABLE)
    given = given.in_one_unit()
    values, schema = given.values, Schema.of(given)
    if given.columns is not None and list(given.columns) != list(range(values.shape[1])):
        schema = replace(schema, site_names=tuple(given.columns))
    refuse(
        "distances", values, ~(values >= 0), "must be zero or more, or inf if out of reach", TABLE
    )
    if objects is None:
        weights = arguments.presence(schema, probability, len(values), "distances")
        offsets = np.arange(len(values) + 1, dtype=np.int64)
        return weighted("probability", values, offsets, weights, distances=True), schema

    objects = arguments.in_row_order(schema, "objects", objects, "distances")
    column = read_column("objects", objects)
    owners = as_keys(column)
    if owners.shape != (len(values),):
        raise ValueError(
            f"objects has the shape {owners.shape}, for {len(values)} rows of distances"
        )
    index = row_labels(objects) if schema.index is None else schema.index
    locations = replace(schema, index=index, given_ids=owners)
    weights = arguments.presence(locations, probability, len(values), "distances")
    names, counts = np.unique(owners, return_counts=True)
    order = np.argsort(owners, kind="stable")
    values, weights = values[order], None if weights is None else weights[order]
    pdfs = weighted("probability", values, offsets_of(counts), weights, distances=True)
    return pdfs, replace(schema, index=None).with_ids(["id"], [names], [column])
