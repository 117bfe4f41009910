"""What rows and columns are called. Results keep it, so that they can speak in the user's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._text import listing
from .._types import Floats, Ints
from .arrays import frozen
from .columns import as_ids, read_column
from .table import Table, as_names, is_table

# A center and a spread for each column.
Moments = tuple[tuple[float, ...], tuple[float, ...]]


def joined_ids(names: Sequence[Hashable], columns: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """One column as it is, or several as a structured array."""
    if len(columns) == 1:
        return columns[0]
    fields = [(str(name), column.dtype) for name, column in zip(names, columns, strict=True)]
    ids = np.empty(len(columns[0]), dtype=fields)
    for (name, _), column in zip(fields, columns, strict=True):
        ids[name] = column
    return ids


def _unique_names(names: Iterable[Hashable]) -> tuple[str, ...]:
    text = tuple(map(str, names))
    if repeated := [name for name, count in Counter(text).items() if count > 1]:
        raise ValueError(f"feature_names has {repeated[0]!r} more than once")
    return text


@dataclass(frozen=True, eq=False)
class Schema:
    n_features: int
    # None if the user named no columns.
    given_names: tuple[str, ...] | None = None
    # A structured array if the ids span several columns.
    given_ids: NDArray[Any] | None = None
    id_name: str = "id"
    # The library that the data came from, and its row labels if that is pandas.
    library: str | None = None
    index: Any = None
    # For the repr: where each column's uncertainty was read from.
    sources: tuple[str, ...] | None = None
    correlated_pairs: int = 0
    # What `standardize` took out.
    standardized: Moments | None = None
    # The standard deviations of a few evenly spaced rows, unless the data is precise. Rows that are
    # labelled a partition at a time take their cautious errors from these.
    some_errors: Floats | None = None

    @classmethod
    def checked(
        cls,
        shape: tuple[int, ...],
        feature_names: Iterable[str] | None,
        ids: ArrayLike | None,
        source: object = None,
    ) -> Schema:
        """From the keywords of a constructor. If `source` is a table, it gives the defaults."""
        if is_table(source):
            table = Table(source)
            schema = cls.of_table(table, table.names)
        else:
            schema = cls(shape[1])
        if feature_names is not None:
            names = () if isinstance(feature_names, str) else _unique_names(feature_names)
            if len(names) != shape[1]:
                raise ValueError(f"feature_names must be a list of {shape[1]} names")
            schema = replace(schema, given_names=names)
        if ids is not None:
            row_ids = frozen(as_ids(read_column("ids", ids)))
            if len(row_ids) != shape[0]:
                raise ValueError(f"ids has the shape {row_ids.shape}, for {shape[0]} objects")
            schema = replace(schema, given_ids=row_ids)
        return schema

    @classmethod
    def named(
        cls,
        names: Sequence[Hashable],
        ids: NDArray[Any],
        id_names: Sequence[Hashable],
        library: str | None,
    ) -> Schema:
        return cls(len(names), _unique_names(names), frozen(ids), str(id_names[0]), library)

    @classmethod
    def of_table(cls, table: Table, names: Sequence[Hashable], ids: object = None) -> Schema:
        """For a table with a row per object. `ids` names its id columns."""
        if ids is None:
            return cls(len(names), _unique_names(names), library=table.library, index=table.index)
        id_names = as_names("ids", ids)
        row_ids = joined_ids(id_names, [as_ids(table.column(name, "ids")) for name in id_names])
        return replace(cls.named(names, row_ids, id_names, table.library), index=table.index)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.given_names or tuple(f"x{j}" for j in range(self.n_features))

    @property
    def id_columns(self) -> dict[str, NDArray[Any]]:
        if self.given_ids is None:
            return {}
        if fields := self.given_ids.dtype.names:
            return {name: self.given_ids[name] for name in fields}
        return {self.id_name: self.given_ids}

    def column_numbers(self, argument: str, columns: object) -> list[int]:
        """The numbers of the columns that the user picked by name or by number."""
        numbers = {name: j for j, name in enumerate(self.feature_names)}
        picked = []
        for column in as_names(argument, columns):
            if isinstance(column, Integral) and 0 <= int(column) < self.n_features:
                picked.append(int(column))
            elif isinstance(column, str) and column in numbers:
                picked.append(numbers[column])
            else:
                raise ValueError(
                    f"{argument} names the column {column!r}, but the data has "
                    f"{listing([repr(name) for name in numbers])}"
                )
        return picked

    def in_column_order(self, argument: str, given: Any, default: float | None = None) -> Any:
        """A mapping or pandas Series by column, as a list. Anything else is returned as it is.

        Without a `default`, every column must be named.
        """
        if not hasattr(given, "items"):
            return given
        names = self.feature_names
        known, pairs = set(names), list(given.items())
        # A frame's integer labels have become text, and come before positions.
        keys = [str(key) if str(key) in known else key for key, _ in pairs]
        numbers = self.column_numbers(argument, keys) if keys else []
        values = {j: value for j, (_, value) in zip(numbers, pairs, strict=True)}
        if len(values) < len(pairs):
            repeated = names[Counter(numbers).most_common(1)[0][0]]
            raise ValueError(f"{argument} names the column {repeated!r} more than once")
        if default is None and (
            absent := [repr(x) for j, x in enumerate(names) if j not in values]
        ):
            raise ValueError(f"{argument} has no value for {listing(absent)}; name every column")
        return [values.get(j, default) for j in range(self.n_features)]

    def with_errors(self, std: Floats | None) -> Schema:
        if std is None:
            return self if self.some_errors is None else replace(self, some_errors=None)
        rows = max(64, 4096 // self.n_features)
        return replace(self, some_errors=std[:: 1 + len(std) // rows].copy())

    def take(self, rows: Ints) -> Schema:
        ids = None if self.given_ids is None else frozen(self.given_ids[rows])
        return replace(self, given_ids=ids, index=None if self.index is None else self.index[rows])

    def require_same_names(self, new: Schema) -> None:
        if self.given_names and new.given_names and self.given_names != new.given_names:
            raise ValueError(
                f"data has the columns {list(new.given_names)}, but {list(self.given_names)} "
                "were fitted; pass the same columns in the same order"
            )
        if new.n_features != self.n_features:
            raise ValueError(
                f"data has {new.n_features} columns, but {self.n_features} were fitted"
            )

    def require_same_columns(self, new: Schema) -> None:
        """Refuse new data whose columns are not the ones that were fitted."""
        self.require_same_names(new)
        # Bare numbers are taken to be in the fitted units.
        if new.standardized != self.standardized and (new.given_names or new.standardized):
            raise ValueError(
                "data is not on the scale that was fitted; if the fitted data was standardized, "
                "use data.standardize(like=fitted_data), and otherwise do not standardize it"
            )
