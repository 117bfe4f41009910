"""Builds the pdfs of rates from users' counts and exposures."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from .._types import Bools, Floats
from . import arguments, units
from .arrays import TABLE, broadcast, refuse, require_axes
from .counts import Counts
from .labelled import Labelled, read
from .matching import is_a, is_default
from .pdfs import Pdfs
from .schema import Schema
from .unknown_errors import rates_of


def checked(counts: Floats, exposure: Floats, schema: Schema) -> Counts:
    """`exposure` is overwritten."""

    def check(name: str, values: Floats, bad: Bools, rule: str) -> None:
        refuse(name, values, bad, rule, TABLE, names=schema.given_names)

    check("counts", counts, (counts < 0) | np.isinf(counts), "must be finite and zero or more")
    whole = np.round(counts)
    # A rate times a population is a count, but for rounding.
    fractional = np.abs(counts - whole) > 1e-9 * np.maximum(whole, 1)
    check("counts", counts, fractional, "must be whole numbers of events, not rates")
    check(
        "exposure", exposure, (exposure < 0) | np.isinf(exposure), "must be finite and zero or more"
    )
    check("exposure", exposure, (exposure == 0) & (whole > 0), "must be above zero beside a count")
    extreme = (exposure > 0) & ((exposure < 1e-150) | (exposure > 1e150))
    check("exposure", exposure, extreme, "must be between 1e-150 and 1e150")
    missing = np.isnan(counts) | ~(exposure > 0)
    whole[missing] = exposure[missing] = np.nan
    return Counts.of_rates(whole, exposure)


def with_rate_units(schema: Schema, of_exposure: tuple[units.Unit, ...]) -> Schema:
    own = tuple(map(units.of_quotients, schema.column_units, of_exposure))
    return replace(schema, units=None if set(own) == {None} else own)


def _exposure(schema: Schema, counts: Labelled, given: Any) -> Labelled:
    """In the rows and the columns of the counts, and in its own units."""
    n, d = counts.values.shape
    own = arguments.unaligned(schema, "exposure", given, differences=False)
    if own.values.ndim == 1 and not isinstance(given, dict):
        labels = own.rows
        names_columns = labels is not None and set(map(str, labels[: d + 1])) == set(
            schema.feature_names
        )
        # The labels 0, 1 and so on say nothing, unless the columns have others.
        if labels is None or (is_default(labels) and (names_columns or not schema.given_names)):
            if len(own.values) == n == d and np.ptp(own.values) != 0:
                raise ValueError(
                    f"exposure has {n} values, for {n} rows and {n} columns; pass the array "
                    "exposure[:, None] if it has one for each row, or else exposure[None, :]"
                )
            by_row = len(own.values) == n
        else:
            by_row = not names_columns
        if by_row:
            own = replace(own, values=own.values[:, None], columns=None)
    if own.values.ndim == 2 and own.values.shape[1] == 1:
        own = replace(own, columns=None)
    return arguments.aligned(schema, counts, own)


def from_counts(
    counts: Any, exposure: object, probability: object, feature_names: Any, ids: Any
) -> tuple[Pdfs, Schema]:
    given = read("counts", counts.to_frame() if is_a(counts, "pandas", "Series") else counts)
    if given.values.ndim == 1:
        given = replace(given, values=given.values[:, None], columns=None, dimensions=None)
    require_axes("counts", given.values, TABLE)
    schema = Schema.of(given, feature_names, ids)
    own, (n, d) = _exposure(schema, given, exposure), given.values.shape
    counted = checked(given.values, broadcast("exposure", own.values, (n, d)), schema)
    pdfs = rates_of(counted, None, arguments.presence(schema, probability, n, "counts"))
    return pdfs, with_rate_units(schema, own.units * (d // len(own.units)))
