"""Builds continuous pdfs from a table with a row per object."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from .. import _checks
from .._types import Floats, Ints
from .continuous import factor_correlations
from .pairing import Pairing, Source, pair_columns, pair_correlations
from .pdfs import Continuous, Discrete, Pdfs, simplest
from .schema import Schema
from .table import Table, as_names, interleave, refuse_cell
from .unknown_errors import complete_errors

_SENTINEL_REMEDY = "if that number stands for no value, list it in missing="


class _Measured(NamedTuple):
    """One column's values and their distances to the ends of their error bars."""

    value: NDArray[Any]
    below: NDArray[Any]
    above: NDArray[Any]


def _bounds(table: Table, source: Source, value: Hashable, argument: str) -> NDArray[Any]:
    if isinstance(source, float):
        return np.array([source])
    cells = table.numbers(source, argument)
    return table.in_unit_of(value, source, cells).astype(np.float64, copy=False)


def _with_errors(table: Table, pairing: Pairing) -> _Measured:
    """The columns, unchecked."""
    value = table.unchecked_numbers(pairing.value, "values")

    def side(source: Source) -> NDArray[Any]:
        if source is None or isinstance(source, float):
            return np.broadcast_to(source or 0.0, value.shape)
        cells = table.unchecked_numbers(source, "errors")
        return table.in_unit_of(pairing.value, source, cells, differences=True)

    below = side(pairing.low)
    return _Measured(value, below, below if pairing.high == pairing.low else side(pairing.high))


def _refuse_bad_cell(table: Table, pairings: Sequence[Pairing]) -> NoReturn:
    """Name the place of the infinity or negative error that is known to be there."""
    remedy = f"{_SENTINEL_REMEDY}; if minus errors carry their sign, pass their absolute values"
    for pairing in (p for p in pairings if not p.bounds):
        table.numbers(pairing.value, "values")
        for source in () if pairing.exact else (pairing.low, pairing.high):
            if isinstance(source, float):
                continue
            errors = table.numbers(source, "errors")
            refuse_cell(source, errors, errors < 0, "holds errors and must be zero or more", remedy)
    raise ValueError("the errors or bounds are too wide for float64; rescale them")


def _with_bounds(table: Table, pairing: Pairing) -> _Measured:
    name = pairing.value
    if isinstance(pairing.low, float) and isinstance(pairing.high, float):
        table.require(name, "values")
    value, low, high = np.broadcast_arrays(
        table.numbers(name, "values") if name in table else np.nan,
        _bounds(table, pairing.low, name, "lower"),
        _bounds(table, pairing.high, name, "upper"),
    )
    remedy = f"bounds are ends, not distances from the value, and {_SENTINEL_REMEDY}"
    refuse_cell(pairing.high, high, high < low, f"must be at least {pairing.low!r}", remedy)
    rule = f"must lie between {pairing.low!r} and {pairing.high!r}"
    refuse_cell(name, value, (value < low) | (value > high), rule, remedy)
    value = np.where(np.isnan(value), low + (high / 2 - low / 2), value)
    return _Measured(value, value - low, high - value)


def _sigmas_per_margin(confidence: float) -> float:
    from statistics import NormalDist

    if not 1e-6 < _checks.number("confidence", confidence, -np.inf) < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.9, not {confidence}")
    return -NormalDist().inv_cdf((1 - confidence) / 2)


def _measurements(
    table: Table, pairings: Sequence[Pairing]
) -> tuple[Floats, Floats, Floats | None]:
    columns = [(_with_bounds if p.bounds else _with_errors)(table, p) for p in pairings]
    symmetric = all(
        c.below is c.above or np.array_equal(c.below, c.above, equal_nan=True) for c in columns
    )
    values, below, above = (list(part) for part in zip(*columns, strict=True))
    del columns
    # Each list may hold converted copies, so it is dropped as soon as it has been used.
    matrices = []
    for part in (values, below) if symmetric else (values, below, above):
        matrices.append(interleave(part))
        part.clear()
    if any(np.isinf(x).any() for x in matrices) or any((x < 0).any() for x in matrices[1:]):
        _refuse_bad_cell(table, pairings)
    return matrices[0], matrices[1], None if symmetric else matrices[2]


def _correlation_factors(
    table: Table, sources: Mapping[tuple[int, int], Source], location: Floats
) -> tuple[Floats, int]:
    """The factors, and how many correlations between measured values were not given."""
    n, d = location.shape
    measured = np.ascontiguousarray(~np.isnan(location).T)
    zero, one = np.broadcast_to(0.0, n), np.broadcast_to(1.0, n)
    cells = [one if i == j else zero for i in range(d) for j in range(d)]
    unknown = 0
    for (i, j), source in sources.items():
        constant = isinstance(source, float)
        given = np.broadcast_to(source if constant else table.fractions(source, "correlations"), n)  # type: ignore[arg-type]
        rule = "holds correlations and must be between -1 and 1"
        refuse_cell(source, given, np.abs(given) > 1 + 1e-6, rule, _SENTINEL_REMEDY)
        needed = measured[i] & measured[j]
        usable = needed & ~np.isnan(given)
        unknown += int(np.count_nonzero(needed ^ usable))
        cells[i * d + j] = cells[j * d + i] = given if usable.all() else np.where(usable, given, 0)
    matrices = interleave(cells).reshape(n, d, d)
    return factor_correlations("the matrix of correlations", matrices), unknown


def _presence(table: Table, name: Hashable) -> Floats | None:
    if name is None:
        return None
    cells = table.fractions(name, "probability")
    rule = "holds probabilities and must be between 0 and 1"
    refuse_cell(name, cells, ~((cells >= 0) & (cells <= 1)), rule, "correct it or drop the row")
    return cells.astype(np.float64)


class Gaps(NamedTuple):
    """How many errors in each column, and how many correlations, had to be assumed."""

    errors: Ints
    correlations: int


@dataclass(frozen=True)
class Layout:
    """Which columns of a table hold what. It depends on their names alone, not on the rows."""

    pairings: Sequence[Pairing]
    correlated: Mapping[tuple[int, int], Source]
    confidence: float | None
    probability: Hashable
    ids: Sequence[Hashable] | None

    @classmethod
    def of(
        cls,
        table: Table,
        values: object,
        errors: object = None,
        *,
        correlations: object = None,
        confidence: float | None = None,
        lower: object = None,
        upper: object = None,
        probability: Hashable = None,
        ids: object = None,
    ) -> Layout:
        """From the arguments of `UncertainData.from_frame`."""
        names = as_names("values", values, table)
        pairings = pair_columns(table, names, errors, lower, upper)
        if confidence is not None:
            _sigmas_per_margin(confidence)
            if all(p.exact for p in pairings):
                raise ValueError("confidence describes errors or bounds, but none were given")
        normal = [not (p.exact or p.uniform(confidence)) for p in pairings]
        correlated = pair_correlations(table, names, normal, correlations)
        id_names = None if ids is None else as_names("ids", ids, table)
        for name in id_names or ():
            table.require(name, "ids")
        if probability is not None:
            table.require(probability, "probability")
        return cls(pairings, correlated, confidence, probability, id_names)

    @property
    def values(self) -> list[Hashable]:
        return [p.value for p in self.pairings]

    @property
    def exact(self) -> bool:
        return all(p.exact for p in self.pairings)

    def measurements(self, table: Table) -> tuple[Floats, Floats, Floats | None]:
        """The values and their minus and plus errors, as given. The last is None if they agree."""
        location, below, above = _measurements(table, self.pairings)
        for margins in (below, above):
            if self.confidence is not None and margins is not None:
                margins /= _sigmas_per_margin(self.confidence)
        return location, below, above

    def read(self, table: Table, cautious: Floats | None = None) -> tuple[Pdfs, Schema, Gaps]:
        """If the table is only a part of the data, `cautious` is as for `complete_errors`."""
        pdfs, gaps = self._pdfs(table, cautious)
        schema = replace(
            Schema.of_table(table, self.values, self.ids),
            sources=tuple(p.describe(self.confidence) for p in self.pairings),
            correlated_pairs=len(self.correlated),
        )
        return pdfs, schema, gaps

    def _pdfs(self, table: Table, cautious: Floats | None) -> tuple[Pdfs, Gaps]:
        if self.exact:
            values = table.matrix(self.values, "values")
            points = Discrete.points(values, _presence(table, self.probability))
            return points, Gaps(np.zeros(len(self.pairings), dtype=np.int64), 0)

        location, below, above = self.measurements(table)
        presence = _presence(table, self.probability)
        if above is None and cautious is not None and len(cautious) == 2:
            above = below.copy()
        assumed = complete_errors(location, below, above, cautious)
        factors, unknown_correlations = None, 0
        if self.correlated:
            factors, unknown_correlations = _correlation_factors(table, self.correlated, location)
        uniform = np.array([p.uniform(self.confidence) for p in self.pairings])
        pdfs = Continuous(location, below, above, uniform, factors, presence, *assumed[1:])
        return simplest(pdfs), Gaps(assumed.counts, unknown_correlations)
