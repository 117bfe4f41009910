"""The in-memory results, with counts in place of all that has an entry per row."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, ClassVar, NoReturn

from .._centers.result import CenterResult
from .._data.table import Table, is_table
from .._mixture.gaussian import GaussianMixtureResult
from .._subspace.mixture import MixtureCluster, MixtureResult
from .._text import counted
from .._types import Floats, Ints
from . import _labelling
from ._reader import DaskFrame, Reader, is_dask_frame


class _NotHeld:
    """Stands in for a field of the in-memory result, and says how to get it."""

    def __init__(self, remedy: str) -> None:
        self._remedy = remedy

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> NoReturn:
        raise AttributeError(
            f"a result from Dask holds nothing per row, so it has no {self._name}; "
            f"result.{self._remedy}(frame) gives them lazily"
        )


def _in_memory(reader: Reader, data: Any) -> Any:
    """A table with the columns of the fitted frame is read as that was."""
    if not is_table(data):
        return data
    table = Table(data)
    complete = all(name in table for name in reader.layout.required)
    return reader.for_labels().read(data)[0] if complete else data


class _LazyMethods:
    """Those of a mixture's result, which also take the fitted frame's kin."""

    _reader: Reader

    def _either(self: Any, method: str, data: Any) -> Any:
        if is_dask_frame(data):
            return getattr(_labelling, method)(self, data)
        return getattr(super(), method)(_in_memory(self._reader, data))

    def predict(self, data: Any) -> Any:
        """The label of each row; lazily for a Dask frame."""
        return self._either("predict", data)

    def membership(self, data: Any) -> Any:
        """The degree of each row in each cluster; lazily for a Dask frame."""
        return self._either("membership", data)

    def score_samples(self, data: Any) -> Any:
        """The log density of each observed row; lazily for a Dask frame."""
        return self._either("score_samples", data)

    def denoise(self, data: Any) -> Any:
        """Each row's true values, given the model. The rows must be in memory."""
        if is_dask_frame(data):
            raise TypeError("denoise takes rows in memory; call it on each partition")
        return self._either("denoise", data)

    def to_frame(self: Any, frame: DaskFrame | None = None) -> DaskFrame:
        """A lazy frame of each row's ids, its `label`, and its `degree`."""
        return _labelling.to_frame(self, frame)


@dataclass(frozen=True, eq=False, repr=False)
class DaskGaussianMixtureResult(_LazyMethods, GaussianMixtureResult):
    """A `GaussianMixtureResult` without `labels`. It does not hold the frame either.

    Attributes
    ----------
    n_objects : int
    """

    labels: ClassVar[Any] = _NotHeld("predict")  # type: ignore[misc]
    _degrees: ClassVar[Any] = None  # type: ignore[misc]
    n_objects: int
    _reader: Reader

    def _object_count(self) -> int:
        return self.n_objects


@dataclass(frozen=True, eq=False, repr=False)
class DaskCluster(MixtureCluster):
    """A `MixtureCluster` whose length is its number of members, but which does not hold them."""

    objects: ClassVar[Any] = _NotHeld("membership")  # type: ignore[misc]
    degrees: ClassVar[Any] = _NotHeld("membership")  # type: ignore[misc]
    _members: int

    def __len__(self) -> int:
        return self._members


@dataclass(frozen=True, eq=False, repr=False)
class DaskMixtureResult(_LazyMethods, MixtureResult):
    """A `MixtureResult` without `labels`. It does not hold the frame either.

    Attributes
    ----------
    n_objects, n_unclustered : int
        How many rows the frame has, and how many are in no cluster.
    """

    labels: ClassVar[Any] = _NotHeld("predict")  # type: ignore[misc]
    _degrees: ClassVar[Any] = None  # type: ignore[misc]
    n_objects: int
    n_unclustered: int
    _reader: Reader

    def _heading(self) -> str:
        return (
            f"{type(self).__name__}({counted(len(self.clusters), 'cluster')}, "
            f"{counted(self.n_objects, 'object')}, {self.n_unclustered:,} in none)"
        )


@dataclass(frozen=True, eq=False, repr=False)
class DaskCenterResult(CenterResult):
    """A `CenterResult` without `labels`. Its `cost` and `sizes` are those of all rows."""

    labels: ClassVar[Any] = _NotHeld("predict")  # type: ignore[misc]
    n_objects: int
    _sizes: Ints | Floats
    _n_unlabelled: int
    _reader: Reader

    @property
    def sizes(self) -> Ints | Floats:
        """How many rows have each label; with `sample_weight`, the sum of their weights."""
        return self._sizes

    def _count(self) -> int:
        return self.n_objects

    def _unlabelled(self) -> int:
        return self._n_unlabelled

    def predict(self, data: Any, *, n_threads: int | None = None) -> Any:
        """The center at which each row's expected cost is least; lazily for a Dask frame."""
        if is_dask_frame(data):
            return _labelling.predict(self, data)
        return super().predict(_in_memory(self._reader, data), n_threads=n_threads)

    def to_frame(self, frame: DaskFrame) -> DaskFrame:  # type: ignore[override]
        """A lazy frame of each row's ids and its `label`."""
        return _labelling.to_frame(self, frame)
