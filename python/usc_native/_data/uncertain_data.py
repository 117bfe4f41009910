"""The one data type."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks, _core
from .._run import seed_from
from .._types import Floats, RandomState
from . import arguments, continuous, preparation, transforms, units, wrapping
from .arrays import TABLE, check_measurements, frozen, row_numbers
from .constructors import Columns, Constructors
from .overview import overview
from .pdfs import Continuous, Discrete, Pdfs
from .schema import Moments, Schema
from .table import Table
from .unknown_errors import TypicalRows
from .values import read_values


class UncertainData(Constructors):
    """Independent objects, each described by a probability distribution over the same columns.

    Build it with one of the ``from_*`` methods. It is immutable and holds copies of its inputs.
    NaN means that a value was not measured, and an error of zero that it is exact. The methods
    that take arrays also take ``feature_names``, one per column, and ``ids``, one per object.
    Arguments that have labels are matched by them, and those that have Astropy units converted.
    """

    __slots__ = ("_objects", "_pdfs", "_schema")
    _objects: _core.data.Objects
    _pdfs: Pdfs
    _schema: Schema

    def __init__(self, *args: object, **kwargs: object) -> None:
        raise TypeError("build UncertainData with a from_* method, such as from_gaussian")

    @classmethod
    def _of(cls, pdfs: Pdfs, schema: Schema) -> Self:
        data = object.__new__(cls)
        data._pdfs, data._objects = pdfs, pdfs.to_core(_core.Run())
        if schema.periods:
            if isinstance(pdfs, Continuous) and not pdfs.plain:
                schema.periods.refuse(schema.feature_names, "a limit", pdfs.limited)
                schema.periods.refuse(schema.feature_names, "a count", pdfs.counts is not None)
            data._objects = data._objects.with_periods(np.array(schema.periods.lengths))
        typical = TypicalRows.of(pdfs, data._objects.mean, data._objects.std)
        data._schema = replace(schema, typical=typical)
        return data

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of objects and of columns."""
        return len(self), self._schema.n_features

    @property
    def mean(self) -> Floats:
        """The (n, d) expected values, given that the object is present; NaN where missing."""
        return frozen(self._objects.mean)

    @property
    def std(self) -> Floats:
        """The (n, d) standard deviations; NaN where the value is missing."""
        return frozen(self._objects.std)

    @property
    def upper_limits(self) -> Floats:
        """The (n, d) limits that values are only known to lie below; NaN in all other cells."""
        return self._limits(-1)

    @property
    def lower_limits(self) -> Floats:
        """The (n, d) limits that values are only known to lie above; NaN in all other cells."""
        return self._limits(1)

    def _limits(self, side: int) -> Floats:
        pdfs = self._pdfs
        if isinstance(pdfs, Discrete) or pdfs.limits is None:
            return np.broadcast_to(np.nan, self.shape)
        return frozen(np.where(pdfs.limits == side, pdfs.location, np.nan))

    @property
    def probability(self) -> Floats:
        """The chance that each object is present."""
        return frozen(np.ones(len(self)) if self._pdfs.presence is None else self._pdfs.presence)

    @property
    def feature_names(self) -> tuple[str, ...]:
        """The names of the columns: ``x0``, ``x1`` and so on if none were given."""
        return self._schema.feature_names

    @property
    def units(self) -> tuple[str | None, ...]:
        """The Astropy unit of each column, as text; None for bare or standardized numbers."""
        return self._schema.column_units

    @property
    def periods(self) -> tuple[float | None, ...]:
        """The period of each column; None where it does not wrap."""
        periods = self._schema.periods
        return tuple(x or None for x in periods.lengths) if periods else (None,) * self.shape[1]

    @property
    def ids(self) -> NDArray[Any]:
        """The id of each object: its row number if none were given.

        Ids from several columns are a structured array.
        """
        given = self._schema.given_ids
        return frozen(np.arange(len(self)) if given is None else given)

    def sample(self, s: int, random_state: RandomState = None) -> Floats:
        """An (n, s, d) array of independent draws from each pdf, given that it is present."""
        run = _core.Run(seed_from(random_state))
        samples = _core.data.draw(self._objects, _checks.integer("s", s, 1), run)
        return self._schema.periods.within(samples) if self._schema.periods else samples

    def rescale(
        self,
        factor: ArrayLike | Mapping[str, float] = 1.0,
        offset: ArrayLike | Mapping[str, float] = 0.0,
    ) -> UncertainData:
        """The data as ``value * factor + offset``, with its errors and correlations.

        Each argument is a number, one number per column, or a mapping from column names. A bare
        factor changes the unit of a column that has one: kilometres times 1000 are metres.
        """
        return self._of(*transforms.rescale(self._pdfs, self._schema, factor, offset))

    def with_period(self, periods: ArrayLike | Mapping[str, float]) -> UncertainData:
        """The data with columns that wrap, such as ``{"ra": 360}`` or ``{"hour": 24}``.

        Distances then go the shorter way round. Means and centers lie from 0 up to the period, or
        within half a period of 0 if more of the values do. A list has None for other columns.
        """
        return self._of(*wrapping.with_period(self._pdfs, self._schema, periods))

    def to_units(self, wanted: Any) -> UncertainData:
        """The data in other Astropy units: one for all columns, a list, or a mapping by name.

        Columns without a unit stay as they are.
        """
        given = self._schema.in_column_order("wanted", wanted, default=False)
        listed = given if isinstance(given, list | tuple) else [given] * self.shape[1]
        if len(listed) != self.shape[1]:
            raise ValueError(f"wanted lists {len(listed)} units, for {self.shape[1]} columns")
        if set(self.units) == {None}:
            return self
        texts = [None if x is None or x is False else units.as_text(x) for x in listed]
        return self._in_units(texts, "wanted")

    def _in_units(self, wanted: Sequence[str | None] | None, model: str) -> UncertainData:
        if wanted is None:
            return self
        pdfs, schema = transforms.in_units(self._pdfs, self._schema, wanted, model)
        return self if pdfs is self._pdfs else self._of(pdfs, schema)

    def _completed_like(self, fitted: Schema) -> UncertainData:
        pdfs = fitted.typical.complete(self._pdfs) if fitted.typical else self._pdfs
        return self if pdfs is self._pdfs else self._of(pdfs, self._schema)

    def standardize(self, like: UncertainData | None = None) -> UncertainData:
        """The data with each column's mean at 0 and its spread, errors included, at 1.

        Parameters
        ----------
        like : UncertainData, optional
            Data whose means and spreads to use, standardized already or not. Give the fitted data
            here to prepare new rows by hand, as a result's ``prepare`` does.
        """
        if self._schema.standardized:
            raise ValueError("data is standardized already")
        model = as_data(self if like is None else like)
        model._schema.require_same_names(self._schema)
        return self._in_units(model._schema.units, "like")._standardized(
            model._schema.standardized
            or transforms.column_moments(
                wrapping.in_one_piece(model._schema, model.mean), model.std
            )
        )

    def _standardized(self, moments: Moments) -> UncertainData:
        return self._of(*transforms.standardize(self._pdfs, self._schema, moments))

    def log10(self, columns: Columns | None = None) -> UncertainData:
        """The data with these columns, or all, replaced by their decimal logarithms.

        Samples, bounds, limits, counted rates and the ends of error bars are mapped exactly, so
        errors become asymmetric. A lower bar that would span more than a factor of ten, and more
        than the upper bar, is cut there. Values that came with no error get a cautious one anew,
        on the new scale. A column ``mass`` is renamed ``log10(mass)``.
        """
        return self._of(*transforms.logarithm(self._pdfs, self._schema, columns, 10))

    def log(self, columns: Columns | None = None) -> UncertainData:
        """As `log10`, with natural logarithms."""
        return self._of(*transforms.logarithm(self._pdfs, self._schema, columns, math.e))

    def __len__(self) -> int:
        return len(self._objects.mean)

    def __getitem__(self, rows: int | slice | ArrayLike) -> UncertainData:
        """The objects picked by a row number, a slice, an array of row numbers or a mask."""
        if isinstance(rows, tuple):
            # NumPy's habit: data[rows, ...] is data[rows].
            if len(rows) != 2 or rows[1] is not Ellipsis:
                raise TypeError("UncertainData is indexed by rows alone")
            return self[rows[0]]
        if getattr(getattr(rows, "dtype", None), "kind", None) == "b":
            rows = arguments.in_row_order(self._schema, "the mask", rows)
        picked = row_numbers(rows, len(self))
        return self._of(self._pdfs.take(picked), self._schema.take(picked))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._pdfs, self._schema)

    def __array__(self, *args: object, **kwargs: object) -> NoReturn:
        raise TypeError("UncertainData is not an array; use its mean, std or sample()")

    def __repr__(self) -> str:
        return overview(self._pdfs, self._schema, self.std).text()

    def _repr_html_(self) -> str:
        return overview(self._pdfs, self._schema, self.std).html()


DataLike: TypeAlias = UncertainData | ArrayLike | Mapping[str, ArrayLike]


def as_data(
    data: DataLike,
    *,
    distances: bool = False,
    fitted: Schema | None = None,
    new_rows: bool = False,
    n_threads: int | None = 1,
) -> UncertainData:
    """What an algorithm was given, as `UncertainData`.

    A plain frame is precise data with names. A plain array is borrowed, not copied, so a result
    must not keep it. `distances` says whether the algorithm can do without coordinates, and
    `fitted` which columns, transforms and assumptions it expects. `new_rows` are for a fit
    whose schema is applied later. `n_threads` check a plain array.
    """
    whole_frame = False
    if fitted is not None and (read := preparation.read_as_fitted(data, fitted)):
        whole_frame = len(Table(data).names) > fitted.n_features
        data = UncertainData._of(*read)
    if not isinstance(data, UncertainData):
        # A few new rows may be text only because others in their file were limits.
        cells = read_values("data", data, numerals=new_rows or fitted is not None)
        values = cells.given.values
        if values.ndim >= 3:
            raise ValueError(
                f"data must have the shape (rows, columns), not {values.shape}; for (rows, "
                "samples, columns), pass UncertainData.from_samples(data)"
            )
        complete = check_measurements("data", values, TABLE, n_threads)
        schema = Schema.of(cells.given)
        pdfs: Pdfs = Discrete.points(values, complete=complete)
        if cells.limits is not None or cells.ufloats is not None:
            pdfs = continuous.from_gaussian(schema, cells)
        data = UncertainData._of(pdfs, schema)
    if len(data) == 0:
        raise ValueError("data has no rows")
    if data._pdfs.kind == "distances" and not distances:
        raise ValueError("data holds only distances, and this needs coordinates")
    if fitted is not None:
        pdfs, schema = preparation.with_missing_steps(
            data._pdfs, data._schema, data.mean, fitted, whole_frame=whole_frame
        )
        data = data if schema is data._schema else data._of(pdfs, schema)
        fitted.require_same_columns(data._schema)
        data = data._in_units(fitted.column_units, "the fitted data")._completed_like(fitted)
        if data._schema.periods != fitted.periods:
            data = data._of(*wrapping.as_fitted(data._pdfs, data._schema, fitted))
    return data


def prepared_like(fitted: Schema, data: DataLike, transformed: bool) -> UncertainData:
    """New rows as a fit expects them, given whether they are raw or `transformed` by hand."""
    read = preparation.read_as_fitted(data, fitted)
    if read is None:
        own = as_data(data, distances=True, new_rows=True)
        read = own._pdfs, own._schema
    data = UncertainData._of(*preparation.prepared(*read, fitted, transformed=transformed))
    return as_data(data, distances=True, fitted=fitted)
