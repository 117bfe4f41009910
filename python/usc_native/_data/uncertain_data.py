"""The one data type."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks, _core
from .._run import seed_from
from .._types import Floats, RandomState
from . import (
    arguments,
    continuous,
    discrete,
    draws,
    long_frame,
    transforms,
    units,
    wide_frame,
    wrapping,
)
from .arrays import TABLE, check_measurements, frozen, measured, row_numbers
from .labelled import read
from .overview import overview
from .pairing import ColumnRule, CorrelationRule, ErrorRule
from .pdfs import Continuous, Discrete, Pdfs
from .schema import Moments, Schema
from .table import Table
from .unknown_errors import TypicalRows, assumed_anew, warn_of_unknown_errors

Columns: TypeAlias = Hashable | Iterable[Hashable]


class UncertainData:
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
    def _of(cls, pdfs: Pdfs, schema: Schema) -> UncertainData:
        data = object.__new__(cls)
        data._pdfs, data._objects = pdfs, pdfs.to_core(_core.Run())
        if schema.periods:
            data._objects = data._objects.with_periods(np.array(schema.periods.lengths))
        typical = TypicalRows.of(pdfs, data._objects.mean, data._objects.std)
        data._schema = replace(schema, typical=typical)
        return data

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        values: Columns,
        errors: ErrorRule | None = None,
        *,
        correlations: CorrelationRule | None = None,
        confidence: float | None = None,
        lower: ColumnRule | None = None,
        upper: ColumnRule | None = None,
        probability: Hashable | None = None,
        ids: Columns | None = None,
        missing: float | Iterable[float] = (),
    ) -> UncertainData:
        """A table with a row per object, and columns of values and of their errors.

        Parameters
        ----------
        frame : pandas, Polars, PyArrow or Astropy table, structured array, or dict of arrays
        values : name or list of names
            The columns to cluster on.
        errors : template, mapping, list, or a (minus, plus) pair of these, optional
            Where each value's one-sigma error is: ``"{}_error"``, ``{"mass": "sd"}`` or
            ``("{}_em", "{}_ep")``. A value left out of a mapping is exact, and a number in one is
            the error of every row. A value whose error is missing gets a cautious one, with a
            warning.
        correlations : template or mapping, optional
            ``"{}_{}_corr"``, with the names in either order, or ``{("x", "y"): "rho"}``. Pairs
            without a column are uncorrelated.
        confidence : float, optional
            Makes the errors margins, and the bounds confidence limits, at this level.
        lower, upper : template, mapping or list, optional
            Bounds, in place of errors. Half of the probability lies evenly on each side of the
            value. Without a value, all of it lies evenly between the bounds.
        probability : name, optional
            The column with the chance that each object is present.
        ids : name or list of names, optional
            Columns that identify the rows. Results carry them unchanged.
        missing : number or list of numbers
            Sentinels, such as -999, that stand for no value in any of the numeric columns.

        Examples
        --------
        >>> stars = {"v": [1.2, 3.4], "v_error": [0.1, 0.5]}
        >>> UncertainData.from_frame(stars, ["v"], "{}_error").std.tolist()
        [[0.1], [0.5]]
        """
        table = Table(frame, missing)
        layout = wide_frame.Layout.of(
            table,
            values,
            errors,
            correlations=correlations,
            confidence=confidence,
            lower=lower,
            upper=upper,
            probability=probability,
            ids=ids,
        )
        pdfs, schema, gaps = layout.read(table)
        warn_of_unknown_errors(
            gaps.errors, "no error", schema.feature_names, gaps.correlations, stacklevel=3
        )
        return cls._of(pdfs, schema)

    @classmethod
    def from_long_frame(
        cls,
        frame: Any,
        values: Columns,
        by: Columns,
        *,
        weight: Hashable | None = None,
        missing: float | Iterable[float] = (),
    ) -> UncertainData:
        """A table with a row per sample. Objects are numbered in the order they first appear.

        Parameters
        ----------
        frame, values, missing
            As for `from_frame`.
        by : name or list of names
            The columns that say which object a row belongs to. They become the `ids`.
        weight : name, optional
            A column of counts, which are scaled to a sum of 1 for each object.
        """
        return cls._of(*long_frame.from_long_frame(Table(frame, missing), values, by, weight))

    @classmethod
    def from_samples(
        cls,
        samples: ArrayLike | Sequence[ArrayLike],
        weights: ArrayLike | Sequence[ArrayLike] | None = None,
        *,
        by: Hashable | None = None,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> UncertainData:
        """Objects given by joint draws from their pdfs, or by the places where they can be.

        Parameters
        ----------
        samples : (n, s, d) array, list of (s_i, d) arrays or frames, DataArray or Dataset
            In xarray, ``chain`` and ``draw`` run over the samples, stacked or not. Coordinates
            become the ids, and with the variables' names they name the columns.
        weights : (n, s) array, or list of (s_i,) arrays, optional
            The probability of each sample; equal by default. If an object's sum to less than 1,
            the rest is the chance that it is absent.
        by : name, optional
            xarray's dimension of objects. By default it is the first of the other dimensions.
        """
        return cls._of(*discrete.from_samples(samples, weights, by, feature_names, ids))

    @classmethod
    def from_gaussian(
        cls,
        mean: ArrayLike,
        std: ArrayLike | None = None,
        cov: ArrayLike | None = None,
        *,
        probability: ArrayLike | None = None,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> UncertainData:
        """Values with Gaussian errors.

        Parameters
        ----------
        mean : (n, d) array
        std : array that broadcasts to (n, d)
            One-sigma errors. A value whose error is NaN gets a cautious one, with a warning.
        cov : (n, d, d) or (d, d) array
            Covariances, in place of `std`. They may be singular.
        probability : float or (n,) array, optional
            The chance that each object is present; 1 by default.
        """
        if (std is None) == (cov is None):
            raise ValueError("give either std or cov; for exact values use from_points")
        given = measured("mean", mean, TABLE)
        schema = Schema.of(given, feature_names, ids)
        return cls._of(continuous.from_gaussian(schema, given, std, cov, probability), schema)

    @classmethod
    def from_intervals(
        cls,
        low: ArrayLike,
        high: ArrayLike,
        *,
        probability: ArrayLike | None = None,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> UncertainData:
        """Objects that are uniform in boxes, from (n, d) arrays of bounds."""
        given = measured("low", low, TABLE, copy=False)
        schema = Schema.of(given, feature_names, ids)
        return cls._of(continuous.from_intervals(schema, given, high, probability), schema)

    @classmethod
    def from_replicates(
        cls,
        values: ArrayLike,
        *,
        by: Hashable | None = None,
        periods: ArrayLike | Mapping[str, float] | None = None,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> UncertainData:
        """Gaussians from the mean and standard error of repeated measurements.

        Parameters
        ----------
        values : (n, r, d) array
            NaN where a replicate is absent. A value with only one gets a cautious error, with a
            warning. In xarray, the dimension ``replicate`` may be in any place.
        by : name, optional
            As for `from_samples`.
        periods : optional
            As for `with_period`, so that the bearings 359 and 1 have the mean 0.
        """
        given, _ = draws.read_stack("values", values, by, draws.REPLICATES, copy=False)
        schema = Schema.of(given, feature_names, ids)
        stack, schema = given.values, replace(schema, replicates=given.values.shape[1])
        wrapped = None if periods is None else wrapping.periods_of(schema, periods, stack)
        if not wrapped:
            return cls._of(continuous.from_replicates(stack), schema)
        pdfs = continuous.from_replicates(wrapping.replicates_together(stack, wrapped))
        return cls._of(wrapping.brought_within(pdfs, wrapped), replace(schema, periods=wrapped))

    @classmethod
    def from_points(
        cls,
        points: ArrayLike,
        probability: ArrayLike | None = None,
        *,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> UncertainData:
        """Exact (n, d) points, each present with its `probability` (1 by default)."""
        given = measured("points", points, TABLE)
        schema = Schema.of(given, feature_names, ids)
        presence = arguments.presence(schema, probability, len(given.values), "points")
        return cls._of(Discrete.points(given.values, presence), schema)

    @classmethod
    def from_distances(
        cls,
        distances: ArrayLike,
        probability: ArrayLike | None = None,
        objects: ArrayLike | None = None,
    ) -> UncertainData:
        """Objects in any metric space, for the algorithms that choose centers.

        Parameters
        ----------
        distances : (locations, candidates) array
            ``inf`` means that the candidate cannot be reached. A frame's index names the objects,
            and its columns the candidates.
        probability : float or (locations,) array, optional
            The chance that the owner is at each location. By default an object's locations share
            1 equally.
        objects : (locations,) array, optional
            The owner of each location; by default each is an object of its own. Objects are
            numbered in the sorted order of these names, which become the `ids`.
        """
        return cls._of(*discrete.from_distances(distances, probability, objects))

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

    def _as_cautious_as(self, fitted: Schema) -> UncertainData:
        pdfs = self._pdfs
        if not isinstance(pdfs, Continuous) or pdfs.assumed is None or fitted.typical is None:
            return self
        cautious = fitted.typical.cautious()
        return self._of(assumed_anew(pdfs, ~np.isnan(cautious[0]), cautious), self._schema)

    def standardize(self, like: UncertainData | None = None) -> UncertainData:
        """The data with each column's mean at 0 and its spread, errors included, at 1.

        Parameters
        ----------
        like : UncertainData, optional
            Data whose means and spreads to use, standardized already or not. Give the fitted data
            here when preparing new rows for ``predict``.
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
        transforms.require_coordinates(self._pdfs)
        center, spread = map(np.array, moments)
        schema = replace(self._schema, standardized=moments)
        return self._of(*transforms.affine(self._pdfs, schema, center, 1 / spread, 0.0))

    def log10(self, columns: Columns | None = None) -> UncertainData:
        """The data with these columns, or all, replaced by their decimal logarithms.

        Samples, bounds and the ends of error bars are mapped exactly, so errors become asymmetric.
        A lower bar that would span more than a factor of ten, and more than the upper bar, is cut
        there. Values that came with no error get a cautious one anew, on the new scale. A column
        ``mass`` is renamed ``log10(mass)``.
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
    n_threads: int | None = 1,
) -> UncertainData:
    """What an algorithm was given, as `UncertainData`.

    A plain frame is precise data with names. A plain array is borrowed, not copied, so a result
    must not keep it. `distances` says whether the algorithm can do without coordinates, and
    `fitted` which columns, units and cautious errors it expects. `n_threads` check a plain array.
    """
    if not isinstance(data, UncertainData):
        given = read("data", data)
        values = given.values
        if values.ndim >= 3:
            raise ValueError(
                f"data must have the shape (rows, columns), not {values.shape}; for (rows, "
                "samples, columns), pass UncertainData.from_samples(data)"
            )
        complete = check_measurements("data", values, TABLE, n_threads)
        points = Discrete.points(values, complete=complete)
        data = UncertainData._of(points, Schema.of(given))
    if len(data) == 0:
        raise ValueError("data has no rows")
    if data._pdfs.kind == "distances" and not distances:
        raise ValueError("data holds only distances, and this needs coordinates")
    if fitted is not None:
        fitted.require_same_columns(data._schema)
        data = data._in_units(fitted.column_units, "the fitted data")._as_cautious_as(fitted)
        if data._schema.periods != fitted.periods:
            data = data._of(*wrapping.as_fitted(data._pdfs, data._schema, fitted))
    return data
