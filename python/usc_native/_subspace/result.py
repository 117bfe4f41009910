"""What every subspace algorithm returns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from .._data import DataLike, Schema, UncertainData, as_data, units
from .._frozen import Frozen
from .._result import Result
from .._tables import object_table, table
from .._text import Overview, counted, listing
from .._types import Floats, Ints

_SHOWN_CLUSTERS = 20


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

    def _by_column(self) -> dict[str, Floats]:
        """Numbers with an entry for each of `columns`, if this kind of cluster has any."""
        return {}

    def _details(self, number: int, column_units: dict[str, units.Unit]) -> str:
        """What a summary says of this cluster, beyond its row in the table."""
        return ""

    def __len__(self) -> int:
        return len(self.objects)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({counted(len(self), 'object')} in {listing(self.columns)})"


Cluster = TypeVar("Cluster", bound=SubspaceCluster, covariant=True)


@dataclass(frozen=True, eq=False, repr=False)
class SubspaceResult(Frozen, Result, ABC, Generic[Cluster]):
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

        An object in no cluster has the label -1, and its highest degree in any cluster where the
        method knows one. The frame is of the library that the data came from, and has the data's
        index if that is pandas.
        """
        return object_table(self._schema, {"label": self.labels, "degree": self._own_degrees()})

    def _own_degrees(self) -> Floats:
        degree = np.zeros(len(self.labels))
        for label, cluster in enumerate(self.clusters):
            own = self.labels[cluster.objects] == label
            degree[cluster.objects[own]] = cluster.degrees[own]
        return degree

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

        Where clusters have centers, ``x_center``, ``x_spread``, ``x_center_error`` and
        ``x_spread_error`` follow for each column ``x`` that is relevant to any of them, with NaN
        for the others.
        """
        columns = self._numbers(len(self.clusters))
        columns["columns"] = np.array([", ".join(c.columns) for c in self.clusters], dtype=object)
        by_figure: dict[str, Floats] = {}
        shape = self._schema.n_features, len(self.clusters)
        for number, cluster in enumerate(self.clusters):
            for figure, values in cluster._by_column().items():
                if figure not in by_figure:
                    by_figure[figure] = np.full(shape, np.nan)
                by_figure[figure][cluster.dimensions, number] = values
        own: dict[str, units.Unit] = {}
        for j, (name, unit) in enumerate(self._units().items()):
            for figure, cells in by_figure.items():
                if not np.isnan(cells[j]).all():
                    columns[f"{name}_{figure}"] = cells[j]
                    own[f"{name}_{figure}"] = (
                        unit if figure == "center" else units.of_differences(unit)
                    )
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
        """A table of all clusters, then their centers and spreads, if they have any."""
        own = self._units()
        details = [cluster._details(number, own) for number, cluster in enumerate(self.clusters)]
        return "\n\n".join(filter(None, [self._overview(len(self.clusters)).text(), *details]))

    def __repr__(self) -> str:
        return self._overview(_SHOWN_CLUSTERS).text()

    def _repr_html_(self) -> str:
        return self._overview(_SHOWN_CLUSTERS).html()
