"""One view of the clusters of every kind of result."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from .. import _checks
from .._data import DataLike, UncertainData, as_data
from .._mixture.gaussian import GaussianMixtureResult
from .._subspace.mixture import MixtureResult
from .._subspace.result import SubspaceResult
from .._types import Floats, Ints


class Labelled(Protocol):
    @property
    def labels(self) -> Ints: ...


@dataclass(frozen=True)
class Clusters:
    result: Any
    data: UncertainData
    labels: Ints
    count: int

    @classmethod
    def of(cls, result: Labelled, data: DataLike) -> Clusters:
        """After checking that the result is about the data."""
        if not hasattr(result, "labels"):
            raise TypeError(
                "result must be what an algorithm returned for data in memory, not "
                f"{type(result).__name__}"
            )
        checked = as_data(data, fitted=getattr(result, "_schema", None))
        if len(checked) != len(result.labels):
            raise ValueError(
                f"data has {len(checked):,} objects, but the result has {len(result.labels):,}; "
                "pass the data that was clustered"
            )
        labels = np.asarray(result.labels)
        count = int(labels.max()) + 1
        if isinstance(result, SubspaceResult):
            count = len(result.clusters)
        elif isinstance(result, GaussianMixtureResult):
            count = len(result.weights)
        return cls(result, checked, labels, count)

    @property
    def noun(self) -> str:
        return "component" if isinstance(self.result, GaussianMixtureResult) else "cluster"

    def number(self, argument: str, label: object) -> int:
        if self.count == 0:
            raise ValueError("the result has no clusters")
        return _checks.integer(argument, label, 0, self.count - 1)

    def picked(self, clusters: int | Iterable[int] | None, by_default: int) -> list[int]:
        """The numbers that the user gave, or the first few."""
        if clusters is None:
            return list(range(min(self.count, by_default)))
        given = clusters if isinstance(clusters, Iterable) else [clusters]
        return [self.number("clusters", label) for label in given]

    def members(self, label: int) -> Ints:
        """Subspace clusters overlap, so these may be more than the rows with this label."""
        if isinstance(self.result, SubspaceResult):
            return np.asarray(self.result.clusters[label].objects)
        return np.flatnonzero(self.labels == label)

    def degrees(self, label: int) -> Floats:
        if isinstance(self.result, SubspaceResult):
            return np.asarray(self.result.clusters[label].degrees)
        members = self.members(label)
        if isinstance(self.result, GaussianMixtureResult):
            return self.result._degrees[members]
        return np.ones(len(members))

    def relevant(self, label: int) -> Ints:
        if isinstance(self.result, SubspaceResult):
            return np.asarray(self.result.clusters[label].dimensions)
        return np.arange(self.data.shape[1])

    def only(self, picked: list[int]) -> Ints:
        """Labels in which all but the members of these clusters are -1."""
        labels = np.full(len(self.labels), -1)
        for label in picked:
            labels[self.members(label)] = label
        return np.where(np.isin(self.labels, picked), self.labels, labels)

    @property
    def has_model(self) -> bool:
        return isinstance(self.result, MixtureResult | GaussianMixtureResult)

    def center(self, label: int) -> Floats:
        """The mean of the true values in every column; NaN where the result gives none."""
        center = np.full(self.data.shape[1], np.nan)
        if isinstance(self.result, MixtureResult):
            center[self.relevant(label)] = self.result.clusters[label].center
        elif isinstance(self.result, GaussianMixtureResult):
            center[:] = self.result.means[label]
        return center

    def covariance(self, label: int, columns: list[int]) -> Floats:
        """That of the true values, in columns in which `center` is known."""
        if isinstance(self.result, GaussianMixtureResult):
            return np.asarray(self.result.covariances[label][np.ix_(columns, columns)])
        # The cluster's whole covariance may have thousands of columns.
        own, places = self.result.clusters[label], np.searchsorted(self.relevant(label), columns)
        correlation = np.eye(len(places))
        if own._correlation is not None:
            correlation = own._correlation[np.ix_(places, places)]
        return np.asarray(np.outer(own.spread[places], own.spread[places]) * correlation)
