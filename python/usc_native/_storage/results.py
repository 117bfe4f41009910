"""The stored fields of each kind of result. Their names and meanings are the file format."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from .. import _core
from .._centers.arguments import GIVEN, METRICS
from .._centers.result import SHORTFALLS, CenterResult
from .._fdbscan import DensityResult
from .._mixture.gaussian import GaussianMixtureResult
from .._mixture.options import FAMILIES
from .._stability import Representative, StabilityResult
from .._subspace.hypercube import HypercubeCluster, HypercubeResult
from .._subspace.mixture import MixtureCluster, MixtureResult
from .._subspace.proclus import ProclusCluster, ProclusResult
from .forms import (
    ANY_NUMBER,
    FINITE,
    NOT_NEGATIVE,
    POSITIVE,
    SHARE,
    Array,
    Flag,
    Form,
    Integer,
    Lengths,
    List,
    Nullable,
    Number,
    OneOf,
    Record,
    Text,
    agree,
    expect,
)
from .labels import Label
from .schema import COLUMN, SCHEMA

# Data near the ends of the range of floats may have spreads and costs beyond it.
_SIZE, _SCORE = Number(0, math.inf), Number(-math.inf, math.inf)
# The machine that loads a result has processors of its own.
_THREADS = {"_n_threads": None}

_LABELS = Array(Integer(-1, "clusters"), "objects")
# Those of methods that do not list their clusters.
_FREE_LABELS = Array(Integer(-1, "objects"), "objects")
_DEGREES = Array(SHARE, "objects")


@dataclass(frozen=True)
class _Model:
    """One of the core's, which names and checks its own fields (see cpp/usc/**/stored.hpp)."""

    kind: Any
    # The method that counts its clusters.
    count: str

    def dump(self, value: Any) -> Any:
        return value.state()

    def read(self, stored: Any, lengths: Lengths) -> Any:
        model = self.kind.from_state(stored)
        agree("columns", model.column_count(), lengths)
        agree("clusters", getattr(model, self.count)(), lengths)
        return model


@dataclass(frozen=True)
class _ArrayOfEither:
    """Integers or floats, whichever it was."""

    integers: Array
    floats: Array

    def _form(self, array: Any) -> Array:
        whole = isinstance(array, np.ndarray) and array.dtype.kind == "i"
        return self.integers if whole else self.floats

    def dump(self, value: Any) -> Any:
        return self._form(value).dump(value)

    def read(self, stored: Any, lengths: Lengths) -> Any:
        return self._form(stored).read(stored, lengths)


SIZES = _ArrayOfEither(Array(Integer(), "clusters"), Array(_SIZE, "clusters"))


def _cluster(kind: type, fields: dict[str, Form]) -> Record:
    common: dict[str, Form] = {
        "objects": Array(Integer(below="objects"), "members", rising=True),
        "degrees": Array(SHARE, "members"),
        "dimensions": Array(COLUMN, "dimensions", rising=True),
        "columns": List(Text(), "dimensions"),
    }
    return Record(kind, common | fields, own_lengths=("members", "dimensions"))


def check_names(result: Any) -> None:
    names = result._schema.feature_names
    for cluster in result.clusters:
        own = tuple(names[j] for j in cluster.dimensions)
        expect(cluster.columns == own, "a cluster's columns are not its dimensions")


def _subspaces(kind: type, cluster: Record, fields: dict[str, Form]) -> Record:
    common: dict[str, Form] = {
        # The labels come first, since clusters are checked against their number.
        "labels": Array(Integer(-1), "objects"),
        "schema": SCHEMA,
        "clusters": List(cluster, "clusters"),
    }

    def check(result: Any) -> None:
        expect((result.labels < len(result.clusters)).all(), "a label is not that of a cluster")
        check_names(result)

    unstored = {} if kind is ProclusResult else _THREADS
    return Record(kind, common | fields, unstored=unstored, check=check)


MIXTURE_CLUSTER = _cluster(
    MixtureCluster,
    {
        "center": Array(_SCORE, "dimensions"),
        "spread": Array(_SIZE, "dimensions"),
        "center_error": Array(_SIZE, "dimensions"),
        "spread_error": Array(_SIZE, "dimensions"),
        "correlation": Nullable(Array(FINITE, "dimensions", "dimensions")),
        "size": NOT_NEGATIVE,
        "size_error": _SIZE,
        "evidence": _SCORE,
    },
)

SUBSPACE_CLUSTERING = _subspaces(
    MixtureResult,
    MIXTURE_CLUSTER,
    {"degrees": _DEGREES, "model": _Model(_core.subspace.Model, "cluster_count")},
)

_HYPERCUBE_MODEL = Record(
    tuple,
    {
        "widths": Array(POSITIVE, "columns"),
        "support": Text(("exact", "min_prob", "expectation")),
        "threshold": Number(0, 1),
        "n_samples": Integer(1, _core.hypercube.max_samples + 1),
        "partition": Flag(),
    },
)

_CUBE = Record(
    tuple,
    {
        "medoid": Integer(below="objects"),
        "samples": Array(ANY_NUMBER, "columns", "samples"),
        "weights": Array(NOT_NEGATIVE, "samples"),
        "dimensions": List(COLUMN, make=list),
    },
    own_lengths=("samples",),
    check=lambda cube: expect(
        0 < len(cube[2]) <= _core.hypercube.max_samples and 0 < len(cube[3]) == len(set(cube[3])),
        "has too few or too many samples or dimensions",
    ),
)

_HYPERCUBE_CLUSTERING = _subspaces(
    HypercubeResult,
    _cluster(
        HypercubeCluster,
        {
            "medoid": Integer(below="objects"),
            "support": NOT_NEGATIVE,
            "quality": _SIZE,
            "log_quality": FINITE,
        },
    ),
    {
        "exhaustive": Flag(),
        "model": _HYPERCUBE_MODEL,
        "cubes": List(_CUBE, "clusters"),
        "seed": Integer(below=2**64),
        "origins": Array(FINITE, "columns"),
    },
)

_PROCLUS = _subspaces(
    ProclusResult,
    _cluster(ProclusCluster, {"center": Array(ANY_NUMBER, "dimensions"), "radius": _SIZE}),
    {},
)

GAUSSIAN_MIXTURE = Record(
    GaussianMixtureResult,
    {
        "weights": Array(SHARE, "clusters"),
        "labels": _LABELS,
        "degrees": _DEGREES,
        "sizes": SIZES,
        "schema": SCHEMA,
        "means": Array(FINITE, "clusters", "columns"),
        "covariances": Array(FINITE, "clusters", "columns", "columns"),
        "covariance": Text(FAMILIES),
        "log_likelihood": _SCORE,
        "bic": _SCORE,
        "n_parameters": Integer(),
        "bic_by_components": List(
            Record(tuple, {"components": Integer(1), "bic": _SCORE}), make=dict
        ),
        "n_iter": Integer(),
        "converged": Flag(),
        "model": _Model(_core.mixture.Model, "component_count"),
    },
    unstored=_THREADS,
    check=lambda result: expect(
        (np.einsum("cjj->cj", result.covariances) > 0).all(), "a variance is not positive"
    ),
)


def _check_centers(result: CenterResult) -> None:
    given = result.metric == GIVEN
    expect(
        len(result.centers) and given == (result.centers.ndim == 1),
        "the centers do not suit the metric",
    )
    expect(
        not given or np.array_equal(result.centers, result.center_indices),  # type: ignore[arg-type]
        "the centers are not their candidates",
    )
    expect(
        result.epsilon_proved is None
        or (result.epsilon is not None and (result.epsilon_proved or result._obstacle != "none")),
        "the claim about epsilon is incomplete",
    )


CENTERS = Record(
    CenterResult,
    {
        "loads": Array(_SIZE, "clusters"),
        "labels": _LABELS,
        "schema": SCHEMA,
        "centers": _ArrayOfEither(Array(COLUMN, "clusters"), Array(FINITE, "clusters", "columns")),
        "center_indices": Nullable(Array(Integer(-1), "clusters")),
        "center_names": Nullable(List(Label(), "clusters")),
        "k": Integer(1),
        "objective": Text(("means", "median", "center")),
        "metric": Text((*METRICS, GIVEN)),
        "assigned": Flag(),
        "cost": _SIZE,
        "standard_error": Nullable(_SIZE),
        "lower_bound": Nullable(_SIZE),
        "solved_on_sample": Flag(),
        "epsilon": Nullable(_SIZE),
        "epsilon_proved": Nullable(Flag()),
        "guarantee": Nullable(Number(1)),
        "obstacle": Text(("none", *SHORTFALLS)),
        "distances": Nullable(Array(Number(0, math.inf, nan=True), "objects")),
        "weights": Nullable(Array(NOT_NEGATIVE, "objects")),
        "candidates": Nullable(Array(ANY_NUMBER, None, "columns")),
    },
    check=_check_centers,
)

_FDBSCAN = Record(
    DensityResult, {"labels": _FREE_LABELS, "core": Array(Flag(), "objects"), "schema": SCHEMA}
)

_REPRESENTATIVE = Record(
    Representative,
    {
        "labels": Array(Integer(-1), "objects"),
        "present": Array(Flag(), "objects"),
        "share": SHARE,
        "radius": SHARE,
        "confidence": SHARE,
    },
)

_STABILITY = Record(
    StabilityResult,
    {
        "labels": _FREE_LABELS,
        "stability": _DEGREES,
        "representatives": List(_REPRESENTATIVE),
        "n_worlds": Integer(1),
        "schema": SCHEMA,
    },
)

RESULTS = OneOf(
    {
        "subspace_clustering": SUBSPACE_CLUSTERING,
        "gaussian_mixture": GAUSSIAN_MIXTURE,
        "hypercube_clustering": _HYPERCUBE_CLUSTERING,
        "proclus": _PROCLUS,
        "centers": CENTERS,
        "fdbscan": _FDBSCAN,
        "stability": _STABILITY,
    }
)


def _form(from_dask: bool) -> OneOf:
    if not from_dask:
        return RESULTS
    from .dask_results import DASK_RESULTS

    return DASK_RESULTS


def document_of(result: Any) -> dict[str, Any]:
    result = replace(result, _schema=result._schema.with_row_labels())
    document: dict[str, Any] = _form(hasattr(result, "_reader")).dump(result)
    return document


def result_of(document: Any) -> Any:
    lengths: Lengths = {}
    from_dask = type(document) is dict and str(document.get("kind")).startswith("dask_")
    result = _form(from_dask).read(document, lengths)
    expect(from_dask or lengths["objects"], "there are no objects")
    return result
