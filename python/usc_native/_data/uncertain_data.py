"""The one data type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _checks, _core
from .._run import seed_from
from .._types import Floats, RandomState
from . import continuous, discrete
from .arrays import TABLE, frozen, measurements
from .pdfs import Discrete, Pdfs
from .schema import Schema


class UncertainData:
    """Independent objects, each described by a probability distribution over the same columns.

    Build it with one of the ``from_*`` methods. It is immutable and holds copies of its inputs.
    NaN means that a value was not measured, and an error of zero that it is exact. The methods
    that take arrays also take ``feature_names``, one per column, and ``ids``, one per object.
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
        data._pdfs, data._schema, data._objects = pdfs, schema, pdfs.to_core(_core.Run())
        return data

    @classmethod
    def _named(
        cls, pdfs: Pdfs, feature_names: Iterable[str] | None, ids: ArrayLike | None
    ) -> UncertainData:
        if isinstance(pdfs, Discrete):
            shape = (len(pdfs.offsets) - 1, pdfs.values.shape[1])
        else:
            shape = (len(pdfs.location), pdfs.location.shape[1])
        return cls._of(pdfs, Schema.checked(shape, feature_names, ids))

    @classmethod
    def from_samples(
        cls,
        samples: ArrayLike | Sequence[ArrayLike],
        weights: ArrayLike | Sequence[ArrayLike] | None = None,
        *,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> UncertainData:
        """Objects given by joint draws from their pdfs, or by the places where they can be.

        Parameters
        ----------
        samples : (n, s, d) array, or list of (s_i, d) arrays
        weights : (n, s) array, or list of (s_i,) arrays, optional
            The probability of each sample; equal by default. If an object's sum to less than 1,
            the rest is the chance that it is absent.
        """
        return cls._named(discrete.from_samples(samples, weights), feature_names, ids)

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
        return cls._named(continuous.from_gaussian(mean, std, cov, probability), feature_names, ids)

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
        return cls._named(continuous.from_intervals(low, high, probability), feature_names, ids)

    @classmethod
    def from_replicates(
        cls,
        values: ArrayLike,
        *,
        feature_names: Iterable[str] | None = None,
        ids: ArrayLike | None = None,
    ) -> UncertainData:
        """Gaussians from the mean and standard error of repeated measurements.

        Parameters
        ----------
        values : (n, r, d) array
            NaN where a replicate is absent. A value with only one gets a cautious error, with a
            warning.
        """
        return cls._named(continuous.from_replicates(values), feature_names, ids)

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
        return cls._named(discrete.from_points(points, probability), feature_names, ids)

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
        probability : float or (locations,) array, optional
            The chance that the owner is at each location. By default an object's locations share
            1 equally.
        objects : (locations,) array, optional
            The owner of each location; by default each is an object of its own. Objects are
            numbered in the sorted order of these names, which become the `ids`.
        """
        pdfs, names = discrete.from_distances(distances, probability, objects)
        return cls._named(pdfs, None, names)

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
    def ids(self) -> NDArray[Any]:
        """The id of each object: its row number if none were given."""
        given = self._schema.given_ids
        return frozen(np.arange(len(self)) if given is None else given)

    def sample(self, s: int, random_state: RandomState = None) -> Floats:
        """An (n, s, d) array of independent draws from each pdf, given that it is present."""
        run = _core.Run(seed_from(random_state))
        return _core.data.draw(self._objects, _checks.integer("s", s, 1), run)

    def __len__(self) -> int:
        return len(self._objects.mean)

    def __getitem__(self, rows: int | slice | ArrayLike) -> UncertainData:
        """The objects picked by a row number, a slice, an array of row numbers or a mask."""
        if isinstance(rows, tuple):
            # NumPy's habit: data[rows, ...] is data[rows].
            if len(rows) != 2 or rows[1] is not Ellipsis:
                raise TypeError("UncertainData is indexed by rows alone")
            return self[rows[0]]
        index: Any = rows
        picked = np.atleast_1d(np.arange(len(self), dtype=np.int64)[index])
        if picked.ndim != 1:
            raise ValueError(f"rows must be one-dimensional, not of shape {picked.shape}")
        return self._of(self._pdfs.take(picked), self._schema.take(picked))

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (self._pdfs, self._schema)

    def __repr__(self) -> str:
        n, d = self.shape
        return f"UncertainData({n:,} objects, {d:,} columns, {self._pdfs.kind})"


DataLike: TypeAlias = UncertainData | ArrayLike


def as_data(
    data: DataLike, *, distances: bool = False, fitted: Schema | None = None
) -> UncertainData:
    """What an algorithm was given, as `UncertainData`.

    A plain array is borrowed, not copied, so a result must not keep it. `distances` says whether
    the algorithm can do without coordinates, and `fitted` which columns it expects.
    """
    if not isinstance(data, UncertainData):
        points = Discrete.points(measurements("data", data, TABLE, copy=False))
        data = UncertainData._named(points, None, None)
    if len(data) == 0:
        raise ValueError("data has no rows")
    if data._pdfs.kind == "distances" and not distances:
        raise ValueError("data holds only distances, and this needs coordinates")
    if fitted is not None:
        fitted.require_same_columns(data._schema)
    return data
