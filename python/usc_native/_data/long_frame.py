"""Builds discrete pdfs from a table with a row per sample."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._types import Floats, Ints
from .columns import as_keys
from .pdfs import Discrete, offsets_of
from .schema import Schema
from .table import Table, as_names, interleave, refuse_cell


def _first_occurrences(keys: NDArray[Any]) -> Ints:
    """For each key, the place where it first occurs."""
    if keys.dtype.kind in "OU":
        # Hashing text is several times as fast as sorting it.
        first: dict[Any, int] = {}
        return np.fromiter(map(first.setdefault, keys.tolist(), count()), np.int64, len(keys))
    order = np.argsort(keys)
    ranked = keys[order]
    starts = np.flatnonzero(np.append(True, ranked[1:] != ranked[:-1]))
    places = np.empty(len(keys), dtype=np.int64)
    places[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(keys)))
    return places


def _group(keys: Sequence[NDArray[Any]]) -> tuple[Ints, Ints, Ints | None]:
    """Each object's first row, the offsets of its atoms, and each row's atom unless that is itself.

    Objects are numbered as they first appear, and keep their rows in order.
    """
    n = len(keys[0])
    # Rows of one object mostly come in runs, and only the head of a run needs looking up.
    changes = np.logical_or.reduce([key[1:] != key[:-1] for key in keys])
    heads = np.flatnonzero(np.append(True, changes))
    first = _first_occurrences(keys[0][heads])
    for key in keys[1:]:
        first = _first_occurrences(first * len(heads) + _first_occurrences(key[heads]))
    opens = first == np.arange(len(heads))
    if opens.all():
        return heads, np.append(heads, n), None
    owners = np.repeat((np.cumsum(opens) - 1)[first], np.diff(heads, append=n))
    rows = np.arange(n)
    destination = np.empty(n, dtype=np.int64)
    # Sorting distinct numbers is much faster than a stable sort by owner.
    destination[np.sort(owners * n + rows) % n] = rows
    return heads[opens], offsets_of(np.bincount(owners)), destination


def _shares(table: Table, name: Hashable, offsets: Ints, destination: Ints | None) -> Floats:
    """A column of counts, scaled to a sum of 1 for each object."""
    cells = table.numbers(name, "weight")
    remedy = "correct it or drop the row"
    refuse_cell(name, cells, ~(cells >= 0), "holds weights and must be zero or more", remedy)
    weights = interleave([cells], destination).ravel()
    sizes = np.diff(offsets)
    largest = np.repeat(np.maximum.reduceat(weights, offsets[:-1]), sizes)
    weightless = largest == 0 if destination is None else largest[destination] == 0
    rule = "must be above zero in some row of each object"
    refuse_cell(name, cells, weightless, rule, "drop the rows of that object")
    weights /= largest
    weights /= np.repeat(np.add.reduceat(weights, offsets[:-1]), sizes)
    return weights


def from_long_frame(
    table: Table, values: object, by: object, weight: Hashable
) -> tuple[Discrete, Schema]:
    names, key_names = as_names("values", values, table), as_names("by", by, table)
    columns = [table.column(name, "by") for name in key_names]
    keys = [as_keys(column) for column in columns]
    first_rows, offsets, destination = _group(keys)
    weights = None if weight is None else _shares(table, weight, offsets, destination)
    pdfs = Discrete(table.matrix(names, "values", destination), offsets, weights)
    schema = replace(Schema.of_table(table, names), index=None, given_ids=None)
    return pdfs, schema.with_ids(key_names, [key[first_rows] for key in keys], columns)
