"""What rows and columns are called. Results keep it, so that they can speak in the user's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._text import listing
from .._types import Ints
from .arrays import frozen
from .columns import Column, as_ids, read_column
from .deferred import made
from .labelled import Labelled
from .matching import is_a, row_labels, row_order
from .periods import Periods
from .steps import Stage, Step
from .table import Table, as_names
from .units import Unit, of_differences
from .unknown_errors import TypicalRows

if TYPE_CHECKING:
    from .wide_frame import Layout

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
    # Whether `UncertainScaler` did that.
    in_pipeline: bool = False
    # Set by `UncertainData`, and cleared where a result is sent to workers.
    typical: TypicalRows | None = None
    # Each column's Astropy unit as text, from before any `standardize`. None if none has one.
    units: tuple[Unit, ...] | None = None
    # xarray's names for the rows and the columns.
    dimensions: tuple[str, str] | None = None
    # For each column of ids, the time zone in which to give back times that are kept in UTC.
    id_zones: tuple[str | None, ...] = ()
    # The labels of a table of distances' columns, as they were given.
    site_names: tuple[Hashable, ...] | None = None
    # None if no column wraps.
    periods: Periods | None = None
    # The most replicates that a value is the average of.
    replicates: int = 1
    # How `from_frame` read the data, and the numbers that stood for no value there.
    layout: Layout | None = None
    missing: tuple[float, ...] = ()
    # The transforms since then.
    steps: tuple[Step, ...] = ()
    # Whether this came from a file. Its ids and index may then wait for `with_row_labels`.
    loaded: bool = False

    @classmethod
    def of(
        cls,
        given: Labelled,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
        count: int | None = None,
    ) -> Schema:
        """From a constructor's first argument and its keywords.

        `count` is the number of objects, if that is not the argument's length.
        """
        d, names = given.values.shape[-1], given.columns
        if feature_names is not None:
            names = () if isinstance(feature_names, str) else list(feature_names)
            if len(names) != d:
                raise ValueError(f"feature_names must be a list of {d} names")
        units = given.units * (d // len(given.units))
        schema = cls(
            d,
            None if names is None else _unique_names(names),
            library=given.library,
            index=given.rows,
            units=None if units.count(None) == d else units,
        )
        if given.dimensions:
            rows, columns = str(given.dimensions[0]), str(given.dimensions[-1])
            schema = replace(schema, dimensions=(rows, columns))._with_coordinates(rows)
        if ids is None:
            return schema
        column, labels = read_column("ids", ids), row_labels(ids)
        order = row_order("ids", labels, given.name, schema.index)
        row_ids = as_ids(column) if order is None else as_ids(column)[order]
        count = len(given.values) if count is None else count
        if len(row_ids) != count:
            raise ValueError(f"ids has the shape {row_ids.shape}, for {count} objects")
        schema = replace(schema, index=labels if schema.index is None else schema.index)
        return schema.with_ids(["id"], [row_ids], [column])

    @classmethod
    def of_table(cls, table: Table, names: Sequence[Hashable], ids: object = None) -> Schema:
        """For a table with a row per object, once `names` are read. `ids` names its id columns."""
        id_names = [] if ids is None else as_names("ids", ids, table)
        columns = [table.column(name, "ids") for name in id_names]
        schema = cls(
            len(names),
            _unique_names(names),
            library=table.library,
            index=table.index,
            units=table.units(names),
        )
        if columns:
            return schema.with_ids(id_names, [as_ids(column) for column in columns], columns)
        return schema if table.dimension is None else schema._with_coordinates(table.dimension)

    def with_ids(
        self, names: Sequence[Hashable], ids: Sequence[NDArray[Any]], sources: Sequence[Column]
    ) -> Schema:
        """With these columns of ids, which were taken from `sources`."""
        return replace(
            self,
            given_ids=frozen(joined_ids(names, ids)),
            id_name=str(names[0]),
            id_zones=tuple(source.zone for source in sources),
        )

    def _with_coordinates(self, dimension: Hashable) -> Schema:
        """With xarray's coordinates along the rows as the ids."""
        if self.index is None:
            return self
        names = self.index.names if self.index.nlevels > 1 else [dimension]
        levels = (self.index.get_level_values(j).to_series() for j in range(len(names)))
        columns = [read_column(f"coordinate {dimension!r}", level) for level in levels]
        return self.with_ids(names, [as_ids(column) for column in columns], columns)

    def with_row_labels(self) -> Schema:
        """With the ids and the index of a loaded result made, which may take pandas."""
        return replace(self, given_ids=made(self.given_ids), index=made(self.index))

    def after(self, step: Step) -> Schema:
        return replace(self, steps=(*self.steps, step))

    @property
    def stage(self) -> Stage:
        return Stage(self.given_names, self.units)

    @property
    def precise(self) -> bool:
        """Whether no value has an error."""
        return self.typical is None or self.typical.std is None

    @property
    def column_units(self) -> tuple[Unit, ...]:
        """The unit that each column's numbers are in now."""
        return (None,) * self.n_features if self.standardized or not self.units else self.units

    @property
    def common_unit(self) -> Unit:
        """The unit of distances, if all columns share one."""
        own = {of_differences(unit) for unit in set(self.column_units)}
        return own.pop() if len(own) == 1 else None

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
        single = isinstance(columns, tuple) and str(columns) in numbers
        for column in as_names(argument, [columns] if single else columns):
            if isinstance(column, Integral) and 0 <= int(column) < self.n_features:
                picked.append(int(column))
            elif isinstance(column, str | tuple) and str(column) in numbers:
                picked.append(numbers[str(column)])
            else:
                raise ValueError(
                    f"{argument} names the column {column!r}, but the data has "
                    f"{listing([repr(name) for name in numbers])}"
                )
        return picked

    def in_column_order(self, argument: str, given: Any, default: object = None) -> Any:
        """A mapping or pandas Series by column, as a list. Anything else is returned as it is.

        Without a `default`, every column must be named.
        """
        if not (isinstance(given, Mapping) or is_a(given, "pandas", "Series")):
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

    def take(self, rows: Ints) -> Schema:
        ids = None if self.given_ids is None else frozen(self.given_ids[rows])
        return replace(self, given_ids=ids, index=None if self.index is None else self.index[rows])

    def require_same_names(self, new: Schema) -> None:
        if self.dimensions and new.dimensions == self.dimensions[::-1]:
            raise ValueError(
                f"data has the dimensions {new.dimensions}, but {self.dimensions} were fitted; "
                "transpose it"
            )
        if self.given_names and new.given_names and self.given_names != new.given_names:
            raise ValueError(
                f"data has the columns {list(new.given_names)}, but {list(self.given_names)} "
                "were fitted; pass the same columns in the same order"
            )
        if new.n_features != self.n_features:
            raise ValueError(
                f"data has {new.n_features} columns, but {self.n_features} were fitted"
            )

    def scaled_beside(self, other: Schema) -> bool:
        """Exact rows leave the scaler as plain arrays or frames, which cannot say that they did."""
        return any(
            scaled.in_pipeline and plain.precise and not plain.standardized
            for scaled, plain in ((self, other), (other, self))
        )

    def require_same_columns(self, new: Schema) -> None:
        """Refuse new data whose columns are not the ones that were fitted."""
        self.require_same_names(new)
        if self.scaled_beside(new):
            return
        # Bare numbers are taken to be in the fitted units.
        if new.standardized != self.standardized and (new.given_names or new.standardized):
            raise ValueError(
                "data is not on the scale that was fitted; if the fitted data was standardized, "
                "use data.standardize(like=fitted_data), and otherwise do not standardize it"
            )
