"""Passes over all partitions of a frame."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import accumulate
from typing import Any
from uuid import uuid4

import numpy as np
import pandas as pd
from dask.delayed import Delayed
from dask.highlevelgraph import HighLevelGraph

from .. import _core
from .._data import UncertainData
from .._data.row_errors import RowError
from .._data.table import Table
from .._data.unknown_errors import warn_of_unknown_errors
from .._types import Floats, Ints
from ._reader import Answer, Block, DaskFrame, Reader, Rows

_ANSWERS_PER_TASK = 8


def _plus(a: Any, b: Any) -> Any:
    """Numbers and arrays add up, lists join, and tuples do so item by item."""
    if a is None or b is None:
        return b if a is None else a
    return tuple(map(_plus, a, b)) if isinstance(a, tuple) else a + b


def _total(*answers: Any) -> Any:
    return reduce(_plus, answers, None)


def _census(reader: Reader, partition: Rows) -> tuple[list[int], Any]:
    """Its length, and what it shows of the columns that hold flags or limits."""
    try:
        tallies = (
            reader.layout.tallies(Table(partition, reader.missing)) if len(partition) else None
        )
    except RowError:
        # The next pass meets the same cell, and knows its row in the whole frame.
        tallies = None
    return [len(partition)], tallies


def _partition_total(
    reader: Reader, work: Callable[[Block], Any], first_row: int, length: int, partition: Rows
) -> Any:
    if len(partition) != length:
        raise ValueError(
            f"a partition of the frame had {length:,} rows, and now has {len(partition):,}; the "
            "frame must give the same rows each time it is computed, so persist it or save it first"
        )
    return reduce(_plus, reader.apply(work, partition, first_row), None)


def _survey(
    wanted: Ints, check: Callable[[UncertainData], object] | None, block: Block
) -> tuple[list[Rows], Ints, int]:
    if check:
        check(block.data)
    first, last = np.searchsorted(wanted, [block.first_row, block.first_row + len(block.rows)])
    picked = block.rows.take(wanted[first:last] - block.first_row)
    return [picked] if len(picked) else [], *block.gaps


class Catalogue:
    """A frame whose rows are numbered. Only sums and samples of it ever reach the client."""

    def __init__(
        self, frame: DaskFrame, reader: Reader, report: Callable[[int, int], object] | None
    ) -> None:
        self.reader = reader
        # Those of the rows that `survey` returns.
        self.sample_weights: Floats | None = None
        self._report = report
        self._passes_done, self._passes_planned = 0, 5
        # Dask merges files as it sees fit for each query, so the partitions are fixed once.
        self._partitions = reader.narrowed(frame).to_delayed()
        self._lengths, tallies = self._compute([partial(_census, reader)] * len(self._partitions))
        if tallies:
            self.reader = replace(reader, layout=reader.layout.with_roles(tallies))
        self._exact = reader.layout.exact and not any(
            frame._meta[name].dtype.kind in "OU"
            for name in reader.layout.values
            if name in frame.columns
        )
        self._first_rows = [0, *accumulate(self._lengths)]
        if len(self) == 0:
            raise ValueError("the frame has no rows")

    def __len__(self) -> int:
        return int(self._first_rows[-1])

    def _compute(self, tasks: Sequence[Callable[[Rows], Any]]) -> Any:
        """The total of a task for each partition.

        The tasks are pure and their answers are added in a fixed tree, so the total does not depend
        on which worker ran what, or how often.
        """
        token = uuid4().hex
        name = f"usc-pass-{token}"
        graph: dict[Any, Any] = {
            (name, i): (task, partition.key)
            for i, (task, partition) in enumerate(zip(tasks, self._partitions, strict=True))
        }
        keys = list(graph)
        while len(keys) > 1:
            groups = [
                keys[i : i + _ANSWERS_PER_TASK] for i in range(0, len(keys), _ANSWERS_PER_TASK)
            ]
            keys = [(f"usc-total-{token}", len(graph) + i) for i in range(len(groups))]
            graph |= {key: (_total, *group) for key, group in zip(keys, groups, strict=True)}
        whole = HighLevelGraph.from_collections(name, graph, dependencies=self._partitions[:1])
        total = Delayed(keys[0], whole, layer=name).compute()
        self._passes_done += 1
        self._passes_planned = max(self._passes_planned, self._passes_done + 1)
        if self._report:
            self._report(self._passes_done, self._passes_planned)
        return total

    def finish(self) -> None:
        if self._report:
            self._report(self._passes_planned, self._passes_planned)

    def _tasks(self, works: Sequence[Callable[[Block], Any]]) -> list[Callable[[Rows], Any]]:
        return [
            partial(_partition_total, self.reader, *own)
            for own in zip(works, self._first_rows, self._lengths, strict=False)
        ]

    def total(self, work: Callable[[Block], Answer]) -> Answer:
        """One pass, which adds up the work's answers for all blocks."""
        total: Answer = self._compute(self._tasks([work] * len(self._partitions)))
        return total

    def survey(
        self,
        size: int,
        seed: int,
        stacklevel: int,
        check: Callable[[UncertainData], object] | None = None,
    ) -> UncertainData:
        """The first pass: it checks every row, settles the assumptions, and returns a sample.

        Rows are drawn by their number in the whole frame, so neither its order nor its partitions
        bias the sample. `stacklevel` is for the warning of unknown errors.
        """
        layout = self.reader.layout
        sampled = _core.partitioned.random_rows(len(self), size, seed)
        # Assumptions describe the data, so their rows do not depend on the seed.
        count = 0 if self._exact else _core.partitioned.sample_size(1, len(layout.values))
        reference = _core.partitioned.random_rows(len(self), count, 0)
        wanted = np.union1d(sampled, reference)
        shares = np.split(wanted, np.searchsorted(wanted, self._first_rows[1:-1]))
        pieces, errors, correlations = self._compute(
            self._tasks([partial(_survey, share, check) for share in shares])
        )
        rows = pd.concat(pieces)
        del pieces
        if count:
            self.reader = self.reader.with_assumptions_of(
                rows.take(np.searchsorted(wanted, reference))
            )
        rows = rows.take(np.searchsorted(wanted, sampled))
        sample, _ = self.reader.read(rows)
        self.sample_weights = self.reader.weights(rows)
        warn_of_unknown_errors(errors, "no error", sample.feature_names, correlations, stacklevel)
        return sample
