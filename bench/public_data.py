"""Loaders for the public data that benchmarks take with ``--data DIR``.

``DIR/opensubspace`` holds the .arff and .true files of Müller, Günnemann, Assent and Seidl,
"Evaluating Clustering in Subspace Projections of High Dimensional Data", VLDB 2009.
"""

from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray
from scipy.io import arff

import usc_native as usc
from usc_native._subspace.result import SubspaceCluster

SYNTHETIC_SETS = ("D10", "D20", "D50", "S1500", "N70")
REAL_SETS = ("pendigits", "glass", "breast", "shape")


def opensubspace_values(directory: Path | str, name: str) -> NDArray[np.float64]:
    """The precise (n, d) values of an OpenSubspace set, without its class column."""
    records, meta = arff.loadarff(Path(directory, "opensubspace", f"{name}.arff"))
    return np.ascontiguousarray(structured_to_unstructured(records[meta.names()[:-1]]))


def opensubspace_clusters(directory: Path | str, name: str, d: int) -> tuple[SubspaceCluster, ...]:
    """The hidden clusters of a set with `d` columns. Those of a real set are its classes."""
    clusters = []
    # After the header, a line holds d flags, a count and the members' rows.
    for line in Path(directory, "opensubspace", f"{name}.true").read_text().splitlines()[1:]:
        numbers = np.array(line.split(), dtype=np.int64)
        dimensions, objects = np.flatnonzero(numbers[:d]), np.unique(numbers[d + 1 :])
        columns = tuple(f"x{j}" for j in dimensions)
        clusters.append(SubspaceCluster(objects, np.ones(len(objects)), dimensions, columns))
    return tuple(clusters)


def load_opensubspace(
    directory: Path | str, name: str, uncertainty: float = 0.01
) -> tuple[usc.UncertainData, tuple[SubspaceCluster, ...]]:
    """An OpenSubspace set and its hidden clusters; ``data.mean`` holds the precise values.

    As in "Subspace Clustering for Uncertain Data", each point becomes a Gaussian at the same
    place. Its standard deviation is the share `uncertainty` of each column's range.
    """
    values = opensubspace_values(directory, name)
    data = usc.UncertainData.from_gaussian(values, uncertainty * np.ptp(values, axis=0))
    return data, opensubspace_clusters(directory, name, values.shape[1])
