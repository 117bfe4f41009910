"""What every subspace algorithm returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from .._data import DataLike, Schema, UncertainData, as_data, units
from .._frozen import Frozen
from .._tables import object_table, table
from .._text import Overview, counted, listing, rounded, with_spread
from .._types import Floats, Ints

_SHOWN_CLUSTERS = 20


def _extent(center: float, spread: float, unit: units.Unit) -> str:
    if spread == 0:
        return f"{rounded(center, spread)}{units.suffix(unit)} (no scatter beyond any errors)"
    return with_spread(center, spread) + units.suffix(unit)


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

    def _extents(self) -> dict[str, tuple[float, float]]:
        """The center and spread in each relevant column, if this kind of cluster has them."""
        return {}

    def __len__(self) -> int:
        return len(self.objects)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({counted(len(self), 'object')} in {listing(self.columns)})"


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

    _if_empty: ClassVar[str] = "No cluster was found. Try subspace_clustering or k_means."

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
        """A frame with a row per object: its ids, its `label`, and its `degree` in that cluster.

        An object in no cluster has the label -1 and the degree 0. The frame is of the library that
        the data came from, and has the data's index if that is pandas.
        """
        degree = np.zeros(len(self.labels))
        for label, cluster in enumerate(self.clusters):
            own = self.labels[cluster.objects] == label
            degree[cluster.objects[own]] = cluster.degrees[own]
        return object_table(self._schema, {"label": self.labels, "degree": degree})

    def _numbers(self, count: int) -> dict[str, Any]:
        """The numeric columns of a table of the first clusters."""
        clusters = self.clusters[:count]
        figures = [cluster._figures() for cluster in clusters]
        return {
            "cluster": np.arange(len(clusters)),
            "size": np.array([len(cluster) for cluster in clusters], dtype=np.int64),
            **{name: np.array([x[name] for x in figures]) for name in next(iter(figures), ())},
        }

    def clusters_frame(self) -> Any:
        """A frame with a row per cluster: its number, size, scores and relevant columns.

        Where clusters have centers, ``x_center`` and ``x_spread`` follow for each column ``x`` that
        is relevant to any of them, with NaN for the others.
        """
        columns = self._numbers(len(self.clusters))
        columns["columns"] = np.array([", ".join(c.columns) for c in self.clusters], dtype=object)
        extents = [cluster._extents() for cluster in self.clusters]
        own: dict[str, units.Unit] = {}
        for name, unit in self._units().items():
            if any(name in extent for extent in extents):
                pairs = np.array([extent.get(name, (np.nan, np.nan)) for extent in extents])
                columns[f"{name}_center"], columns[f"{name}_spread"] = pairs.T
                own |= {f"{name}_center": unit, f"{name}_spread": units.of_differences(unit)}
        return table(self._schema, columns, own)

    def _units(self) -> dict[str, units.Unit]:
        return dict(zip(self._schema.feature_names, self._schema.column_units, strict=True))

    def _heading(self) -> str:
        return (
            f"{type(self).__name__}({counted(len(self.clusters), 'cluster')}, "
            f"{counted(len(self.labels), 'object')}, {np.count_nonzero(self.labels < 0):,} in none)"
        )

    def _overview(self, count: int) -> Overview:
        columns = self._numbers(count)
        columns["columns"] = [listing(cluster.columns, 8) for cluster in self.clusters[:count]]
        hidden = len(self.clusters) - count
        notes = [f"and {counted(hidden, 'more cluster')}; see summary()"] if hidden > 0 else []
        return Overview(self._heading(), columns, notes if self.clusters else [self._if_empty])

    def summary(self) -> str:
        """A table of all clusters, then the center and spread of each that has them."""
        parts, own = [self._overview(len(self.clusters)).text()], self._units()
        for label, cluster in enumerate(self.clusters):
            if extents := cluster._extents():
                width = max(map(len, extents))
                lines = [f"  {x:<{width}}  {_extent(*pair, own[x])}" for x, pair in extents.items()]
                parts.append(
                    "\n".join([f"cluster {label}: {counted(len(cluster), 'object')}", *lines])
                )
        return "\n\n".join(parts)

    def __repr__(self) -> str:
        return self._overview(_SHOWN_CLUSTERS).text()

    def _repr_html_(self) -> str:
        return self._overview(_SHOWN_CLUSTERS).html()
