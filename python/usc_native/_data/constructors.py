"""The ways to build `UncertainData`."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, TypeAlias

from numpy.typing import ArrayLike

from . import arguments, continuous, discrete, draws, long_frame, rates, wide_frame, wrapping
from .arrays import TABLE, check_measurements, measured
from .assumptions import Assumptions
from .pairing import ColumnRule, CorrelationRule, ErrorRule
from .pdfs import Discrete, Pdfs
from .schema import Schema
from .table import Table
from .unknown_errors import warn_of_unknown_errors
from .values import read_values

Columns: TypeAlias = Hashable | Iterable[Hashable]


class Constructors:
    __slots__ = ()

    @classmethod
    def _of(cls, pdfs: Pdfs, schema: Schema) -> Self:
        raise NotImplementedError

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
        upper_limits: ColumnRule | None = None,
        lower_limits: ColumnRule | None = None,
        exposure: ColumnRule | None = None,
        probability: Hashable | None = None,
        ids: Columns | None = None,
        missing: float | Iterable[float] = (),
    ) -> Self:
        """A table with a row per object, and columns of values and of their errors.

        Parameters
        ----------
        frame : pandas, Polars, PyArrow or Astropy table, structured array, or dict of arrays
        values : name or list of names
            The columns to cluster on. Text cells such as ``"<0.05"`` and ``">300"`` are limits, and
            numbers of the ``uncertainties`` package bring their errors.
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
        upper_limits, lower_limits : template, mapping or list, optional
            For values that are only known to lie below, or above, a limit. A column of flags marks
            the rows whose value is the limit. A column of numbers, or one number, is the limit of
            the rows that have no value. A template covers the columns that it finds.
        exposure : name, number, template, mapping or list, optional
            Makes all the values counts, as in `from_counts`.
        probability : name, optional
            The column with the chance that each object is present.
        ids : name or list of names, optional
            Columns that identify the rows. Results carry them unchanged.
        missing : number or list of numbers
            Sentinels, such as -999, that stand for no value in any of the numeric columns.

        Examples
        --------
        >>> from usc_native import UncertainData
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
            upper_limits=upper_limits,
            lower_limits=lower_limits,
            exposure=exposure,
            probability=probability,
            ids=ids,
        )
        # A few new rows may not show whether numbers are flags or limits, so that is settled here.
        layout = layout.with_roles(layout.tallies(table))
        pdfs, schema, gaps = layout.read(table, Assumptions())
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
    ) -> Self:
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
    ) -> Self:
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
        upper_limits: ArrayLike | None = None,
        lower_limits: ArrayLike | None = None,
        probability: ArrayLike | None = None,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> Self:
        """Values with Gaussian errors.

        Parameters
        ----------
        mean : (n, d) array
            An array of the ``uncertainties`` package needs no `std`.
        std : array that broadcasts to (n, d)
            One-sigma errors. A value whose error is NaN gets a cautious one, with a warning.
        cov : (n, d, d) or (d, d) array
            Covariances, in place of `std`. They may be singular.
        upper_limits, lower_limits : boolean array like `mean`, optional
            True where `mean` holds a limit that the value lies below, or above. The error there is
            the one that a measurement would have had, and may be NaN.
        probability : float or (n,) array, optional
            The chance that each object is present; 1 by default.
        """
        values = read_values("mean", mean, copy=True)
        check_measurements("mean", values.given.values, TABLE)
        schema = Schema.of(values.given, feature_names, ids)
        pdfs = continuous.from_gaussian(
            schema, values, std, cov, probability, upper_limits, lower_limits
        )
        return cls._of(pdfs, schema)

    @classmethod
    def from_counts(
        cls,
        counts: ArrayLike,
        exposure: ArrayLike = 1,
        *,
        probability: ArrayLike | None = None,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> Self:
        """Poisson rates, from counts of events. A count of zero is not a rate of exactly zero.

        Parameters
        ----------
        counts : (n, d) array or frame
            Whole numbers; NaN where not measured.
        exposure : number, (n,) array, or array that broadcasts to (n, d)
            The population, time or area in which each count was made. Zero means not measured.

        Examples
        --------
        >>> from usc_native import UncertainData
        >>> towns = UncertainData.from_counts([[0], [400]], exposure=[10, 20_000])
        >>> (towns.mean * 1000).round(1).tolist()
        [[14.3], [20.0]]
        """
        return cls._of(*rates.from_counts(counts, exposure, probability, feature_names, ids))

    @classmethod
    def from_intervals(
        cls,
        low: ArrayLike,
        high: ArrayLike,
        *,
        probability: ArrayLike | None = None,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> Self:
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
    ) -> Self:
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
    ) -> Self:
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
    ) -> Self:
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
