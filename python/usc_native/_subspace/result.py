"""What every subspace algorithm returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .._data import DataLike, Schema, UncertainData, as_data
from .._frozen import Frozen
from .._tables import object_table
from .._types import Floats, Ints


@dataclass(frozen=True, eq=False, repr=False)
class SubspaceCluster(Frozen):
    """Objects that agree in some columns.

    Attributes
    ----------
    objects : array of int
        The members' rows, sorted.
    degrees : array of float
        How firmly each member belongs, in (0, 1].
    dimensions : array of int
        The relevant columns' numbers, sorted.
    columns : tuple of str
        Their names.
    """

    objects: Ints
    degrees: Floats
    dimensions: Ints
    columns: tuple[str, ...]

    def _figures(self) -> dict[str, float]:
        """Further numbers for the tables that have a row per cluster."""
        return {}

    def __len__(self) -> int:
        return len(self.objects)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self):,} objects in {', '.join(self.columns)})"


Cluster = TypeVar("Cluster", bound=SubspaceCluster, covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class SubspaceResult(Frozen, ABC, Generic[Cluster]):
    """Subspace clusters, which may overlap.

    Attributes
    ----------
    clusters : tuple of SubspaceCluster
    labels : array of int
        Each object's strongest cluster, or -1 if it is in none.
    """

    clusters: tuple[Cluster, ...]
    labels: Ints
    _schema: Schema

    @abstractmethod
    def _membership(self, data: UncertainData) -> Floats: ...

    @abstractmethod
    def _predict(self, data: UncertainData) -> Ints: ...

    def membership(self, data: DataLike) -> Floats:
        """The (n, clusters) degrees to which new objects belong to each cluster."""
        return self._membership(as_data(data, fitted=self._schema))

    def predict(self, data: DataLike) -> Ints:
        """The strongest cluster of each new object, or -1 for none."""
        return self._predict(as_data(data, fitted=self._schema))

    def to_frame(self) -> Any:
        """A frame with a row per object."""
        return object_table(self._schema, {"label": self.labels})

    def summary(self) -> str:
        """A few lines of text on each cluster."""
        return "\n".join([repr(self), *map(repr, self.clusters)])

    def __repr__(self) -> str:
        return f"{type(self).__name__}({len(self.clusters)} clusters)"
