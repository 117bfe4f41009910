"""Builds continuous pdfs from a table with a row per object."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from .. import _checks
from .._types import Bools, Floats, Ints
from . import rates
from .assumptions import Assumptions, column_quantiles
from .continuous import factor_correlations, own_factors
from .counts import Counts
from .error_curves import ErrorCurves
from .limit_columns import Tally, tally
from .measurements import SENTINEL_REMEDY, Measurements, measurements, value_cells
from .pairing import Pairing, Source, pair_columns, pair_correlations, pair_exposures, pair_limits
from .pdfs import Continuous, Discrete, Pdfs, simplest
from .schema import Schema
from .table import Table, as_names, interleave, refuse_cell
from .unknown_errors import completed, rates_of, without_errors


def _sigmas_per_margin(confidence: float) -> float:
    from statistics import NormalDist

    if not 1e-6 < _checks.number("confidence", confidence, -np.inf) < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.9, not {confidence}")
    return -NormalDist().inv_cdf((1 - confidence) / 2)


def _correlation_factors(
    table: Table, sources: Mapping[tuple[int, int], Source], detected: Bools
) -> tuple[Floats, int]:
    """The factors, and how many correlations between measured values were not given."""
    n, d = detected.shape
    measured = np.ascontiguousarray(detected.T)
    zero, one = np.broadcast_to(0.0, n), np.broadcast_to(1.0, n)
    cells = [one if i == j else zero for i in range(d) for j in range(d)]
    unknown = 0
    for (i, j), source in sources.items():
        constant = isinstance(source, float)
        given = np.broadcast_to(source if constant else table.fractions(source, "correlations"), n)  # type: ignore[arg-type]
        rule = "holds correlations and must be between -1 and 1"
        refuse_cell(source, given, np.abs(given) > 1 + 1e-6, rule, SENTINEL_REMEDY)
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
        upper_limits: object = None,
        lower_limits: object = None,
        exposure: object = None,
        probability: Hashable = None,
        ids: object = None,
    ) -> Layout:
        """From the arguments of `UncertainData.from_frame`."""
        names = as_names("values", values, table)
        pairings = pair_columns(table, names, errors, lower, upper)
        for rule, side in ((upper_limits, -1), (lower_limits, 1)):
            pairings = pair_limits(table, pairings, rule, side)
        pairings = pair_exposures(table, pairings, exposure)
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
    def sources(self) -> list[Hashable]:
        """The columns that hold the values or describe them."""
        sources = [x for p in self.pairings for x in (p.low, p.high, p.exposure)]
        sources += [limit.source for p in self.pairings for limit in p.limits]
        sources += self.correlated.values()
        named = [x for x in sources if not (x is None or isinstance(x, float))]
        return list(dict.fromkeys([*self.values, *named]))

    @property
    def required(self) -> list[Hashable]:
        """The columns without which a row has no label. Bounds can do without their value."""
        bounded = {p.value for p in self.pairings if p.bounds}
        return [name for name in self.sources if name not in bounded]

    @property
    def counted(self) -> bool:
        return self.pairings[0].exposure is not None

    @property
    def exact(self) -> bool:
        """Whether no other column describes the values. Their own cells still may."""
        return not self.counted and all(p.exact and not p.limits for p in self.pairings)

    def tallies(self, table: Table) -> tuple[Tally | None, ...]:
        """What these rows show of each source of limits."""
        return tuple(
            tally(table, p.value, value_cells(table, p.value), limit)
            for p in self.pairings
            for limit in p.limits
        )

    def with_roles(self, tallies: Sequence[Sequence[int] | None]) -> Layout:
        """With the sources of limits read as the `tallies` of the whole table say."""
        counts, pairings = iter(tallies), []
        for p in self.pairings:
            limits = (
                x if (own := next(counts)) is None else x._replace(role=Tally(*own).role(x))
                for x in p.limits
            )
            pairings.append(replace(p, limits=tuple(limits)))
        return replace(self, pairings=pairings)

    def assumptions(self, table: Table) -> Assumptions:
        """Those that these rows give, for any others of the same table."""
        if self.counted:
            return Assumptions(pooled=self._counts(table)[0].pooled())
        location, below, above, limits, _ = self._measurements(table)
        below = np.zeros_like(location) if below is None else below
        columns = range(location.shape[1])
        sides = [below] if above is None else [below, above]
        # A column may have limits in other rows, though it has none in these.
        possible = [
            j for j, p in enumerate(self.pairings) if p.limits or table.may_hold_text(p.value)
        ]
        return Assumptions(
            ErrorCurves.of(location, sides, limits, columns),
            column_quantiles(location, limits, possible) if possible else None,
        )

    def read(self, table: Table, known: Assumptions) -> tuple[Pdfs, Schema, Gaps]:
        """`known` is what the whole data says, if the table is only a part of it."""
        sources = [p.describe(self.confidence) for p in self.pairings]
        pdfs: Pdfs
        gaps = Gaps(np.zeros(len(self.pairings), dtype=np.int64), 0)
        if self.counted:
            counts, schema = self._counts(table)
            pdfs = rates_of(counts, known.pooled, _presence(table, self.probability))
            return pdfs, replace(schema, sources=tuple(sources)), gaps

        location, below, above, limits, ufloats = self._measurements(table)
        presence = _presence(table, self.probability)
        if below is None:
            pdfs = Discrete.points(location, presence)
        else:
            factors, unknown_correlations = None if ufloats is None else own_factors(ufloats), 0
            if self.correlated:
                if factors is not None:
                    raise ValueError("the values have correlations of their own; give no others")
                detected = ~np.isnan(location) & (True if limits is None else limits == 0)
                factors, unknown_correlations = _correlation_factors(
                    table, self.correlated, detected
                )
            uniform = np.array([p.uniform(self.confidence) for p in self.pairings])
            given = Continuous(
                location, below, above, uniform, factors, presence, None, known, limits
            )
            given = completed(given)
            pdfs, gaps = simplest(given), Gaps(without_errors(given), unknown_correlations)
        for j in () if ufloats is None else np.flatnonzero(np.not_equal(ufloats, None).any(axis=0)):  # type: ignore[call-overload]
            sources[j] = "in its cells"
        schema = self._schema(table)
        schema = replace(schema, sources=tuple(sources), correlated_pairs=len(self.correlated))
        return pdfs, schema, gaps

    def _schema(self, table: Table) -> Schema:
        schema = Schema.of_table(table, self.values, self.ids)
        return replace(schema, layout=self, missing=tuple(table.sentinels))

    def _measurements(self, table: Table) -> Measurements:
        given = measurements(table, self.pairings)
        if self.confidence is not None:
            sigmas = _sigmas_per_margin(self.confidence)
            # Errors that the cells hold themselves are standard deviations.
            per_margin = [1.0 if p.exact else sigmas for p in self.pairings]
            for margins in (given.below, given.above):
                if margins is not None:
                    margins /= per_margin
        return given

    def _counts(self, table: Table) -> tuple[Counts, Schema]:
        counts, sources = table.matrix(self.values, "values"), [p.exposure for p in self.pairings]
        exposure = interleave(
            [
                np.broadcast_to(x, len(counts))
                if isinstance(x, float)
                else table.numbers(x, "exposure")
                for x in sources
            ]
        )
        schema = self._schema(table)
        of_exposure = table.units(sources) or (None,) * len(sources)
        return rates.checked(counts, exposure, schema), rates.with_rate_units(schema, of_exposure)
