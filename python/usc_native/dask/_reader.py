"""Turns partitions into `UncertainData`, in the same way wherever their borders lie."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeAlias, TypedDict, TypeVar

import dask.dataframe as dd
import numpy as np
from numpy.typing import ArrayLike

from .._data import UncertainData
from .._data.assumptions import Assumptions
from .._data.constructors import Columns
from .._data.pairing import ColumnRule, CorrelationRule
from .._data.pdfs import Continuous
from .._data.row_errors import RowError
from .._data.schema import Moments, Schema
from .._data.table import Table, as_sentinels, refuse_cell
from .._data.uncertain_data import prepared_like
from .._data.wide_frame import Gaps, Layout
from .._data.wrapping import asked_periods
from .._types import Floats

# Neither Dask's frames nor pandas's have types that can be checked.
DaskFrame: TypeAlias = Any
Rows: TypeAlias = Any
Answer = TypeVar("Answer")

# Partitions are converted a block at a time, so a task needs little more than its partition.
_CELLS_PER_BLOCK = 1 << 20


class Keywords(TypedDict, total=False):
    """The keywords of `UncertainData.from_frame`, and the `periods` of `with_period`."""

    correlations: CorrelationRule | None
    confidence: float | None
    lower: ColumnRule | None
    upper: ColumnRule | None
    upper_limits: ColumnRule | None
    lower_limits: ColumnRule | None
    exposure: ColumnRule | None
    probability: Hashable | None
    ids: Columns | None
    missing: float | Iterable[float]
    periods: ArrayLike | Mapping[str, float] | None


class Block(NamedTuple):
    """Consecutive rows of a partition, as they were given and as data."""

    rows: Rows
    data: UncertainData
    gaps: Gaps
    first_row: int
    weights: Floats | None


def is_dask_frame(frame: object) -> bool:
    return isinstance(frame, dd.DataFrame)


def require_dask_frame(frame: object) -> None:
    if not is_dask_frame(frame):
        raise TypeError(
            f"frame must be a Dask DataFrame, not {type(frame).__name__}; make one with "
            "dask.dataframe.read_parquet, from_pandas or from_dask_array"
        )


@dataclass(frozen=True, eq=False)
class Reader:
    """All that a worker must know to read rows."""

    layout: Layout
    missing: tuple[float, ...]
    # Those of the whole or the fitted data. Until they are known, each block goes by its own.
    assumptions: Assumptions | None = None
    standardized: Moments | None = None
    periods: tuple[float | None, ...] | None = None
    # The column of sample weights.
    weight: Hashable | None = None
    # That of data in memory, whose transforms the rows go through.
    prepared_like: Schema | None = None

    @classmethod
    def of(cls, frame: DaskFrame, values: object, errors: object, keywords: Keywords) -> Reader:
        """Pair the columns, without reading any rows."""
        require_dask_frame(frame)
        for name in keywords.keys() - Keywords.__optional_keys__:
            raise TypeError(f"usc_native.dask has no keyword {name!r}")
        pairing: dict[str, Any] = dict(keywords)
        missing = tuple(as_sentinels(pairing.pop("missing", ())))
        periods = pairing.pop("periods", None)
        if values is None:
            if errors is not None or any(x is not None for x in pairing.values()):
                raise TypeError("values must name the columns to cluster on, if others have a role")
            values = list(frame.columns)
        layout = Layout.of(Table(frame._meta), values, errors, **pairing)
        if periods is not None:
            schema = Schema.of_table(Table(frame._meta), layout.values)
            periods = tuple(x or None for x in asked_periods(schema, periods).tolist())
        return cls(layout, missing, periods=periods)

    def with_weight(self, frame: DaskFrame, sample_weight: object) -> Reader:
        if sample_weight is None:
            return self
        if not isinstance(sample_weight, str | int):
            kind = type(sample_weight).__name__
            raise TypeError(f"sample_weight must name a column of the frame, not be a {kind}")
        Table(frame._meta).require(sample_weight, "sample_weight")
        return replace(self, weight=sample_weight)

    @property
    def columns(self) -> list[Hashable]:
        """The names that it looks up."""
        layout = self.layout
        names = [*layout.sources, layout.probability, self.weight, *(layout.ids or ())]
        return [name for name in dict.fromkeys(names) if name is not None]

    def for_labels(self, ids: list[Hashable] | None = None) -> Reader:
        """Whether an object is present does not bear on its label."""
        return replace(self, layout=replace(self.layout, probability=None, ids=ids), weight=None)

    def narrowed(self, frame: DaskFrame) -> DaskFrame:
        """The frame without the other columns, which Dask then need not load."""
        stored = map(Table(frame._meta).stored_name, self.columns)
        return frame[[name for name in stored if name in frame.columns]]

    def with_assumptions_of(self, rows: Rows) -> Reader:
        return replace(self, assumptions=self.layout.assumptions(Table(rows, self.missing)))

    def _require_assumptions(self, pdfs: Continuous, gaps: Gaps, known: Assumptions) -> None:
        lacking = known.lack_errors(gaps.errors > 0) | known.lack_quantiles(pdfs.limited)
        for j in np.flatnonzero(lacking):
            raise ValueError(
                f"{self.layout.values[j]!r} has values without an error, or limits, and too few of "
                "the fitted rows were measured to go by; fill them in, or leave the column out"
            )

    def read(self, rows: Rows) -> tuple[UncertainData, Gaps]:
        # Ids are passed on as the columns that they are, and so need no conversion.
        layout = replace(self.layout, ids=None)
        pdfs, schema, gaps = layout.read(
            Table(rows, self.missing), self.assumptions or Assumptions()
        )
        if isinstance(pdfs, Continuous) and self.assumptions:
            self._require_assumptions(pdfs, gaps, self.assumptions)
            # These errors are final.
            pdfs = replace(pdfs, assumed=None)
        data = UncertainData._of(pdfs, replace(schema, index=None))
        if self.periods:
            data = data.with_period(self.periods)  # type: ignore[arg-type]
        if self.prepared_like:
            return prepared_like(self.prepared_like, data, transformed=False), gaps
        return data._standardized(self.standardized) if self.standardized else data, gaps

    def weights(self, rows: Rows) -> Floats | None:
        """How many objects each row stands for."""
        if self.weight is None:
            return None
        cells = Table(rows, self.missing).numbers(self.weight, "sample_weight")
        bad = ~(np.isfinite(cells) & (cells >= 0))
        rule = "holds sample_weight and must be finite, and zero or more"
        refuse_cell(self.weight, cells, bad, rule, "correct it or drop the row")
        return cells.astype(np.float64, copy=False)

    def apply(
        self, work: Callable[[Block], Answer], partition: Rows, first_row: int | None = None
    ) -> Iterator[Answer]:
        """The work's answer for each block. `first_row` counts through the whole frame."""
        width = len(self.layout.pairings)
        step = max(1, _CELLS_PER_BLOCK // (width * width if self.layout.correlated else width))
        for start in range(0, len(partition), step):
            rows = partition.iloc[start : start + step]
            try:
                yield work(
                    Block(rows, *self.read(rows), (first_row or 0) + start, self.weights(rows))
                )
            except RowError as error:
                row = start + error.row
                place = "the row" if first_row is None else f"row {first_row + row:,}"
                place += f" ({self._names_of(partition, row)})"
                kind = TypeError if isinstance(error, TypeError) else ValueError
                raise kind(error.at(place)) from None

    def _names_of(self, partition: Rows, row: int) -> str:
        """What a user can find a row by."""
        one = partition.iloc[row : row + 1]
        names = {one.index.name or "index": one.index}
        names |= {name: one[name] for name in self.layout.ids or () if name in one.columns}
        return ", ".join(f"{name} {cells.tolist()[0]!r}" for name, cells in names.items())
