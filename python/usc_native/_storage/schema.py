"""The stored fields of a `Schema`: what rows and columns are called, and how they were prepared."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._data import Schema
from .._data.assumptions import Assumptions
from .._data.deferred import Deferred
from .._data.error_curves import KNOTS, ErrorCurves
from .._data.pairing import LimitSource, Pairing
from .._data.periods import Periods
from .._data.schema import joined_ids
from .._data.steps import Logarithm, Rescale, Stage, Standardize, Wrap
from .._data.unknown_errors import TypicalRows
from .._data.wide_frame import Layout
from .forms import (
    ANY_NUMBER,
    FINITE,
    NOT_NEGATIVE,
    POSITIVE,
    Array,
    Flag,
    Integer,
    Lengths,
    List,
    Nullable,
    Number,
    OneOf,
    Record,
    Text,
    expect,
)
from .indexes import Index
from .labels import Label, Labels, checked_zone_name

# Those of narwhals's eager frames, and Astropy. The name is imported, so it cannot be just any.
_LIBRARIES = ("pandas", "polars", "pyarrow", "modin", "cudf", "astropy")
# Astropy works out a power such as 10**999999999 digit by digit.
_HUGE_POWER = re.compile(r"(\*\*|\^|\d\s*[(+-])[\s(+-]*\d{4}")
_LONGEST_UNIT = 1000
# Matching new rows to a chain of transforms takes the square of its length.
_MOST_STEPS = 1000

COLUMN = Integer(below="columns")
_VALUE, _ERROR = Number(-math.inf, math.inf, nan=True), Number(0, math.inf, nan=True)


class _Unit(Text):
    def read(self, stored: Any, lengths: Lengths) -> Any:
        text = super().read(stored, lengths)
        expect(len(text) <= _LONGEST_UNIT and not _HUGE_POWER.search(text), "is not a unit")
        return text


class _ZoneName(Text):
    def read(self, stored: Any, lengths: Lengths) -> Any:
        return checked_zone_name(stored)


def _joined(names: list[str], *columns: NDArray[Any]) -> NDArray[Any]:
    return joined_ids(names, columns)


class _Ids:
    """A list of columns, which have names if there are several."""

    form = List(Record(tuple, {"name": Nullable(Text()), "values": Labels("objects")}))

    def dump(self, value: Any) -> Any:
        return self.form.dump([(x, value[x]) for x in value.dtype.names or ()] or [(None, value)])

    def read(self, stored: Any, lengths: Lengths) -> Any:
        columns = dict(self.form.read(stored, lengths))
        expect(0 < len(columns) == len(stored), "must have columns with distinct names")
        return Deferred(_joined, (list(columns), *columns.values()))


_NAMES = Nullable(List(Text(), "columns"))
_UNITS = Nullable(List(Nullable(_Unit()), "columns"))
_BEFORE = Record(Stage, {"names": _NAMES, "units": _UNITS})
_CENTERS, _SPREADS = List(FINITE, "columns"), List(POSITIVE, "columns")
MOMENTS = Record(tuple, {"centers": _CENTERS, "spreads": _SPREADS})
_PERIODS = Record(Periods, {"lengths": List(NOT_NEGATIVE, "columns"), "starts": _CENTERS})

_STEP = OneOf(
    {
        "rescale": Record(
            Rescale,
            {"before": _BEFORE, "factors": _CENTERS, "offsets": _CENTERS, "converts": Flag()},
        ),
        "logarithm": Record(
            Logarithm, {"before": _BEFORE, "columns": List(COLUMN), "base": Number(math.e, 10)}
        ),
        "standardize": Record(
            Standardize, {"before": _BEFORE, "centers": _CENTERS, "spreads": _SPREADS}
        ),
        "with_period": Record(Wrap, {"before": _BEFORE, "periods": _PERIODS}),
    }
)


def _check_curves(curves: ErrorCurves) -> None:
    expect(len(curves.cautious) in (1, 2), "errors have one side or two")


def _check_assumptions(assumptions: Assumptions) -> None:
    if (quantiles := assumptions.quantiles) is not None:
        known = quantiles[~np.isnan(quantiles).all(axis=1)]
        expect(np.isfinite(known).all(), "a column's quantiles are not all finite")


ASSUMPTIONS = Record(
    Assumptions,
    {
        "errors": Nullable(
            Record(
                ErrorCurves,
                {
                    "values": Array(_VALUE, "columns", KNOTS),
                    "cautious": Array(_ERROR, None, "columns", KNOTS),
                    "typical": Array(_ERROR, "columns", KNOTS),
                },
                check=_check_curves,
            )
        ),
        "quantiles": Nullable(Array(_VALUE, "columns", _core.data.quantile_count)),
        "pooled": Nullable(Array(_VALUE, "columns")),
    },
    check=_check_assumptions,
)

_TYPICAL = Record(
    TypicalRows,
    {
        "mean": Array(_VALUE, "typical rows", "columns"),
        "std": Nullable(Array(_ERROR, "typical rows", "columns")),
        "assumptions": ASSUMPTIONS,
    },
    renamed={"assumptions": "used"},
    check=lambda rows: expect(len(rows.mean), "has no rows"),
)

_LIMIT = Record(
    LimitSource,
    {
        "source": Label(),
        "side": Integer(-1, 2),
        "role": Nullable(Text(("flags", "limits", "thresholds"))),
    },
    check=lambda limit: expect(limit.side, "has no side"),
)

_PAIRING = Record(
    Pairing,
    {
        "value": Label(),
        "low": Label(),
        "high": Label(),
        "bounds": Flag(),
        "limits": List(_LIMIT),
        "exposure": Label(),
    },
    check=lambda p: expect(
        (p.low is None) == (p.high is None) and not (p.bounds and p.exact), "lacks a side"
    ),
)

_PAIR = Record(tuple, {"first": COLUMN, "second": COLUMN})

LAYOUT = Record(
    Layout,
    {
        "pairings": List(_PAIRING, "columns", list),
        "correlations": List(Record(tuple, {"pair": _PAIR, "source": Label()}), make=dict),
        "confidence": Nullable(Number(0, 1)),
        "probability": Label(),
        "ids": Nullable(List(Label(), make=list)),
    },
    renamed={"correlations": "correlated"},
)


def _check_schema(schema: Schema) -> None:
    expect(len(schema.steps) <= _MOST_STEPS, f"has more than {_MOST_STEPS:,} transforms")
    # The ids are still deferred, as their names and then their columns.
    ids: Any = schema.given_ids
    for zone, column in zip(schema.id_zones, ids.arguments[1:] if ids else (), strict=False):
        holds_times = isinstance(column, np.ndarray) and column.dtype.kind == "M"
        expect(zone is None or holds_times, "ids that are not times have a time zone")
    for names in (schema.given_names, *(step.before.names for step in schema.steps)):
        expect((names is None) == (schema.given_names is None), "only some steps have names")


SCHEMA = Record(
    Schema,
    {
        "n_columns": Integer(1, counts="columns"),
        # Its shape bears the number of columns out, before anything is made for each.
        "typical_rows": _TYPICAL,
        "names": _NAMES,
        "units": _UNITS,
        "periods": Nullable(_PERIODS),
        "standardized": Nullable(MOMENTS),
        "in_pipeline": Flag(),
        "steps": List(_STEP),
        "layout": Nullable(LAYOUT),
        "missing": List(ANY_NUMBER),
        "sources": _NAMES,
        "correlated_pairs": Integer(),
        "replicates": Integer(1),
        "site_names": Nullable(List(Label(), "columns")),
        "library": Nullable(Text(_LIBRARIES)),
        "dimensions": Nullable(List(Text(), 2)),
        "ids": Nullable(_Ids()),
        "id_name": Text(),
        "id_zones": List(Nullable(_ZoneName())),
        "index": Nullable(Index("objects")),
    },
    renamed={
        "n_columns": "n_features",
        "typical_rows": "typical",
        "names": "given_names",
        "ids": "given_ids",
    },
    unstored={"loaded": True},
    check=_check_schema,
)
