"""The stored fields of the results from Dask, which have counts in place of rows."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from ..dask._reader import Reader
from ..dask._results import (
    DaskCenterResult,
    DaskCluster,
    DaskGaussianMixtureResult,
    DaskMixtureResult,
)
from .forms import (
    ANY_NUMBER,
    POSITIVE,
    Form,
    Integer,
    List,
    Nullable,
    OneOf,
    Record,
)
from .labels import Label
from .results import (
    CENTERS,
    GAUSSIAN_MIXTURE,
    MIXTURE_CLUSTER,
    SIZES,
    SUBSPACE_CLUSTERING,
    check_names,
)
from .schema import ASSUMPTIONS, LAYOUT, MOMENTS

_READER = Record(
    Reader,
    {
        "layout": LAYOUT,
        "missing": List(ANY_NUMBER),
        "assumptions": Nullable(ASSUMPTIONS),
        "standardized": Nullable(MOMENTS),
        "periods": Nullable(List(Nullable(POSITIVE), "columns")),
        "weight": Label(),
    },
    unstored={"prepared_like": None},
)
_SHARED: dict[str, Form] = {"n_objects": Integer(1), "reader": _READER}


def _without(
    record: Record, names: set[str], kind: type, more: dict[str, Form], **changes: Any
) -> Record:
    fields = {name: form for name, form in record.fields.items() if name not in names}
    return replace(record, kind=kind, fields=fields | more, **changes)


_ROWS = {"labels", "degrees"}
_CLUSTER = _without(MIXTURE_CLUSTER, {"objects", "degrees"}, DaskCluster, {"members": Integer()})

DASK_RESULTS = OneOf(
    {
        "dask_subspace_clustering": _without(
            SUBSPACE_CLUSTERING,
            _ROWS,
            DaskMixtureResult,
            {"clusters": List(_CLUSTER, "clusters"), "n_unclustered": Integer(), **_SHARED},
            check=check_names,
        ),
        "dask_gaussian_mixture": _without(
            GAUSSIAN_MIXTURE, _ROWS, DaskGaussianMixtureResult, _SHARED
        ),
        "dask_centers": _without(
            CENTERS,
            _ROWS,
            DaskCenterResult,
            {
                "sizes": SIZES,
                "n_unlabelled": Integer(),
                **_SHARED,
            },
        ),
    }
)
