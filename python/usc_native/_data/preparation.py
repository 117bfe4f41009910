"""Takes new rows the way that the fitted ones went: through their reading and their transforms.

Rows that lack a recorded step may be raw, or may have been transformed by hand. Their names often
show which. Otherwise only their values can, and rows that leave it open are refused.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from .._text import listing
from .._types import Floats
from . import transforms, wrapping
from .assumptions import Assumptions
from .pdfs import Discrete, Pdfs
from .schema import Schema
from .steps import Logarithm, Rescale, Stage, Standardize, Step, Wrap
from .table import Table, is_table
from .wide_frame import Layout

Data: TypeAlias = tuple[Pdfs, Schema]
Transform: TypeAlias = Callable[[Pdfs, Schema], Data]

# Enough for the columns' medians.
_ROWS_TO_JUDGE = 1024
# A median is foreign to a fitted column if it lies this share of the column's range beyond it.
_MARGIN = 0.5
_REMEDY = (
    "pass result.prepare(data) if the rows are raw, or result.prepare(data, transformed=True) if "
    "you have transformed them yourself"
)


def read_as_fitted(frame: object, fitted: Schema) -> Data | None:
    """A frame that has the fitted frame's columns, read as that was. None for anything else."""
    layout = fitted.layout
    if layout is None or not is_table(frame):
        return None
    table = Table(frame, fitted.missing)
    if absent := [name for name in layout.required if name not in table]:
        if not all(name in table for name in layout.values):
            return None
        # Values alone are exact, as in any frame. Counts alone are not rates.
        if layout.counted or table.names != layout.values:
            table.require(absent[0], "the fit")
        layout = Layout.of(table, layout.values)
    layout = replace(
        layout,
        probability=layout.probability if layout.probability in table else None,
        ids=layout.ids if all(name in table for name in layout.ids or ()) else None,
    )
    return layout.read(table, Assumptions())[:2]


def _stages(schema: Schema) -> list[Stage]:
    return [*(step.before for step in schema.steps), schema.stage]


def raw_names(schema: Schema) -> tuple[str, ...] | None:
    return _stages(schema)[0].names


def _unspoken(steps: Sequence[Step], other: Schema) -> list[Step]:
    """Without those that the other data's own periods and units make up for."""
    units = _stages(other)[0].units or (None,) * other.n_features

    def counts(step: Step) -> bool:
        if isinstance(step, Rescale):
            return any(not step.converts or units[j] is None for j in step.columns)
        return not isinstance(step, Wrap)

    return list(filter(counts, steps))


def _compared(own: Schema, fitted: Schema, count: int) -> tuple[list[Step], list[Step]]:
    """The new rows' steps and the first fitted ones, as far as only the record tells of them."""
    chains = _unspoken(own.steps, fitted), _unspoken(fitted.steps[:count], own)
    if not (own.given_names and fitted.given_names):
        return chains
    mine, theirs = ([x for x in chain if not isinstance(x, Logarithm)] for chain in chains)
    return mine, theirs


def steps_done(own: Schema, fitted: Schema) -> int | None:
    """How many of the fitted steps the rows have been through. None if they went another way."""
    names = [stage.names for stage in _stages(fitted)]
    nearest = own.given_names if own.given_names in names else names[0]
    replace(fitted, given_names=nearest).require_same_names(own)
    for count, expected in enumerate(names):
        if not (own.given_names and expected) or own.given_names == expected:
            mine, theirs = _compared(own, fitted, count)
            if mine == theirs:
                return count
    return None


def replay(pdfs: Pdfs, schema: Schema, fitted: Schema, done: int) -> Data:
    """Apply the fitted steps after the first `done`."""
    has_periods = schema.periods is not None
    for step, after in zip(fitted.steps[done:], _stages(fitted)[done + 1 :], strict=True):
        transforms.require_coordinates(pdfs)
        if step.before.units:
            pdfs, schema = transforms.in_units(pdfs, schema, step.before.units, "the fitted data")
        if isinstance(step, Rescale):
            factors, offsets = np.array(step.factors), np.array(step.offsets)
            pdfs, schema = transforms.affine(pdfs, schema, 0.0, factors, offsets)
        elif isinstance(step, Logarithm):
            pdfs, schema = transforms.logarithm(pdfs, schema, list(step.columns), step.base)
        elif isinstance(step, Standardize):
            pdfs, schema = transforms.standardize(pdfs, schema, (step.centers, step.spreads))
        elif isinstance(step, Wrap) and not has_periods:
            pdfs, schema = wrapping.wrapped(pdfs, schema, step.periods)
        schema = replace(schema, units=after.units)
    return pdfs, replace(schema, steps=fitted.steps)


def prepared(pdfs: Pdfs, schema: Schema, fitted: Schema, *, transformed: bool) -> Data:
    """Rows that the user has declared to be raw, or to be `transformed` already."""
    done = steps_done(schema, fitted)
    if transformed:
        if schema.standardized not in (None, fitted.standardized):
            fitted.require_same_columns(replace(schema, given_names=None))
        names = schema.given_names and (fitted.given_names or schema.given_names)
        own = replace(schema, given_names=names, standardized=fitted.standardized)
        return pdfs, replace(own, steps=fitted.steps)
    if done is None:
        raise ValueError(
            f"data has been through {_named(schema.steps)}, but the fitted data through "
            f"{_named(fitted.steps)}, with other numbers or in another order; pass the raw rows"
        )
    return replay(pdfs, schema, fitted, done)


def _named(steps: Sequence[Step]) -> str:
    def name(step: Step) -> str:
        if isinstance(step, Logarithm):
            return "log10" if step.base == 10 else "log"
        if isinstance(step, Rescale):
            return "a change of units" if step.converts else "rescale"
        return "standardize" if isinstance(step, Standardize) else "with_period"

    return listing(list(map(name, steps))) if steps else "no transform"


def _middle(mean: Floats, schema: Schema, transform: Transform) -> Floats:
    """Where a transform takes the columns' medians, or infinity if it cannot."""
    rows = np.sort(mean[:: 1 + len(mean) // _ROWS_TO_JUDGE], axis=0)
    medians = np.take_along_axis(rows, (~np.isnan(rows)).sum(axis=0, keepdims=True) // 2, axis=0)
    try:
        pdfs, _ = transform(Discrete.points(medians), schema)
    except ValueError:
        return np.full(schema.n_features, np.inf)
    assert isinstance(pdfs, Discrete)
    return np.asarray(pdfs.values[0])


def _foreign(middle: Floats, fitted: Schema) -> bool:
    """Whether any of these values lies far outside its fitted column. NaN does not."""
    if fitted.typical is None:
        return False
    low, high = np.fmin.reduce(fitted.typical.mean), np.fmax.reduce(fitted.typical.mean)
    with np.errstate(over="ignore", invalid="ignore"):
        margin = np.where(high > low, _MARGIN * (high - low), np.nan)
        return bool(((middle < low - margin) | (middle > high + margin)).any())


def look_raw(
    mean: Floats, schema: Schema, fitted: Schema, if_raw: Transform, if_not: Transform
) -> bool | None:
    """Which of two ways brings these means among the fitted ones. None if both do, or neither."""
    raw, given = (_middle(mean, schema, way) for way in (if_raw, if_not))
    raw_fits, given_fits = (
        not _foreign(np.where(raw == given, np.nan, x), fitted) for x in (raw, given)
    )
    return None if raw_fits == given_fits else raw_fits


def in_doubt(steps: Sequence[Step], remedy: str = _REMEDY) -> ValueError:
    return ValueError(
        f"data may not be on the scale that was fitted: the fitted data went through "
        f"{_named(steps)}, and these rows do not show that they did; {remedy}"
    )


def _includes(steps: Sequence[Step], wanted: Sequence[Step]) -> bool:
    remaining = iter(steps)
    return all(step in remaining for step in wanted)


def with_missing_steps(
    pdfs: Pdfs, schema: Schema, mean: Floats, fitted: Schema, *, whole_frame: bool
) -> Data:
    """New rows after the fitted steps that they plainly lack.

    `whole_frame` says that they were read from a frame with other columns beside their values.
    Rows that leave it open are taken as they are by a result of this process, whose maker has the
    transforms at hand, but not by one from a file.
    """
    if not fitted.steps or (not fitted.loaded and fitted.scaled_beside(schema)):
        return pdfs, schema

    def as_given(pdfs: Pdfs, schema: Schema) -> Data:
        return transforms.in_units(pdfs, schema, fitted.column_units, "the fitted data")

    done = steps_done(schema, fitted)
    if done is None:
        fitted.require_same_columns(schema)
        mine, theirs = _compared(schema, fitted, len(fitted.steps))
        if not _includes(mine, theirs) and (
            fitted.loaded or _foreign(_middle(mean, schema, as_given), fitted)
        ):
            raise in_doubt([step for step in theirs if step not in mine] or theirs)
        return pdfs, schema
    missing = _unspoken(fitted.steps[done:], schema)
    if not missing:
        return pdfs, schema

    def as_raw(pdfs: Pdfs, schema: Schema) -> Data:
        return replay(pdfs, schema, fitted, done)

    named = schema.given_names is not None
    if named and fitted.given_names not in (None, schema.given_names):
        return as_raw(pdfs, schema)
    raw = look_raw(mean, schema, fitted, as_raw, as_given)
    if whole_frame or (named and fitted.standardized != schema.standardized):
        # Such rows are raw unless their values say otherwise.
        if raw is not False:
            return as_raw(pdfs, schema)
    elif raw and named:
        return as_raw(pdfs, schema)
    elif raw is False or (raw is None and not fitted.loaded):
        return pdfs, schema
    raise in_doubt(missing)
