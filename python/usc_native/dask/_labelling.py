"""Lazy labels for the rows of a Dask frame, from any result that can predict."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import fields, replace
from functools import partial
from typing import Any, TypeAlias, Unpack

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .._centers.result import CenterResult
from .._data import Schema, preparation
from .._data.assumptions import Assumptions
from .._data.constructors import Columns
from .._data.pairing import ErrorRule
from .._data.pdfs import Pdfs
from .._data.steps import Logarithm, Rescale
from .._data.table import Table, as_names, as_sentinels
from .._data.transforms import standardize
from .._mixture.density import DensityMethods
from .._mixture.gaussian import GaussianMixtureResult
from .._subspace.result import SubspaceCluster, SubspaceResult
from .._types import Floats, Ints
from ._catalogue import Catalogue
from ._reader import Block, DaskFrame, Keywords, Reader, Rows, require_dask_frame

Subspaces: TypeAlias = SubspaceResult[SubspaceCluster] | GaussianMixtureResult
Result: TypeAlias = CenterResult | Subspaces


def _without_ids(schema: Schema) -> Schema:
    return replace(schema, given_ids=None, index=None)


def _without_rows(part: Any) -> Any:
    """A result or a cluster as workers need it: with nothing per object, and for one thread."""
    own = {field.name: getattr(part, field.name) for field in fields(part)}
    changes = {
        name: own[name][:0] for name in own.keys() & {"labels", "objects", "degrees", "_degrees"}
    }
    changes |= dict.fromkeys(own.keys() & {"_distances", "_weights", "_candidates"})
    if "clusters" in own:
        changes["clusters"] = tuple(map(_without_rows, part.clusters))
    if "_schema" in own:
        # The reader has prepared the rows.
        changes["_schema"] = replace(
            _without_ids(part._schema), typical=None, steps=(), layout=None
        )
    if "_n_threads" in own:
        changes["_n_threads"] = 1
    return replace(part, **changes)


def _with_fitted_assumptions(reader: Reader, fitted: Reader | None, schema: Schema) -> Reader:
    known = Assumptions()
    if schema.typical is not None:
        every = np.ones(schema.n_features, dtype=bool)
        known = schema.typical.assumptions(every, every)
    if schema.standardized:
        center, spread = map(np.array, schema.standardized)
        known = known.rescaled(0.0, spread, center)
    if fitted and fitted.assumptions:
        known = fitted.assumptions.or_else(known)
    return replace(reader, assumptions=known)


def _fitted_columns(frame: DaskFrame, schema: Schema) -> list[Hashable]:
    """Results know their columns by text, whatever the frame calls them."""
    own = {str(name): name for name in frame.columns}
    names = schema.given_names or tuple(own)
    if not own.keys() >= set(names):
        names = preparation.raw_names(schema) or names
    return [own.get(name, name) for name in names]


def _is_raw(frame: DaskFrame, reader: Reader, schema: Schema) -> bool:
    """Whether the frame lacks more than `standardize`, which it is always taken to lack."""
    steps = [step for step in schema.steps if isinstance(step, Rescale | Logarithm)]
    names, raw_names = tuple(map(str, reader.layout.values)), preparation.raw_names(schema)
    if not steps or len(names) != schema.n_features:
        return False
    if raw_names not in (None, names):
        # The names show logarithms that were taken by hand, but nothing shows a change of scale.
        rescaled = [step for step in steps if isinstance(step, Rescale)]
        if rescaled and schema.loaded and names == schema.given_names:
            raise preparation.in_doubt(rescaled, "give the frame raw")
        return False
    if raw_names != schema.given_names:
        return True

    def standardized(pdfs: Pdfs, own: Schema) -> preparation.Data:
        return standardize(pdfs, own, schema.standardized) if schema.standardized else (pdfs, own)

    # The first partition decides for all.
    rows = reader.narrowed(frame).partitions[0].compute()
    raw = None
    if len(rows):
        data = reader.read(rows)[0]
        as_raw = partial(preparation.replay, fitted=schema, done=0)
        raw = preparation.look_raw(data.mean, data._schema, schema, as_raw, standardized)
    if raw is None and schema.loaded:
        remedy = "label each partition with predict(result.prepare(partition)), in map_partitions"
        raise preparation.in_doubt(steps, remedy)
    return bool(raw)


def _as_fitted(fitted: Reader, table: Table, keywords: Keywords) -> Reader:
    for name in fitted.layout.required:
        table.require(name, "the fit")
    ids = [name for name in fitted.layout.ids or () if name in table]
    if keywords.get("ids") is not None:
        ids = as_names("ids", keywords["ids"], table)
        for name in ids:
            table.require(name, "ids")
    missing = tuple(as_sentinels(keywords.get("missing", fitted.missing)))
    return replace(fitted.for_labels(ids), missing=missing)


def _reader_for(
    result: Result, frame: DaskFrame, values: object, errors: object, keywords: Keywords
) -> Reader:
    if not isinstance(result, CenterResult | SubspaceResult | GaussianMixtureResult):
        raise TypeError(f"result must be one that has predict(), not {type(result).__name__}")
    if getattr(result, "metric", None) == "given":
        raise ValueError("result was fitted on distances, and a frame holds coordinates")
    require_dask_frame(frame)
    schema = result._schema
    fitted: Reader | None = getattr(result, "_reader", None)
    table, layout = Table(frame._meta), schema.layout
    undescribed = values is None and errors is None and keywords.keys() <= {"ids", "missing"}
    if fitted and undescribed:
        return _with_fitted_assumptions(_as_fitted(fitted, table, keywords), fitted, schema)
    if undescribed and layout and all(name in table for name in layout.required):
        reader = _as_fitted(Reader(layout, schema.missing), table, keywords)
    else:
        reader = _described(frame, values, errors, keywords, schema, fitted)
    if _is_raw(frame, reader, schema):
        return replace(reader, prepared_like=_without_ids(schema))
    schema.require_same_names(Schema.of_table(table, reader.layout.values))
    reader = replace(reader, standardized=schema.standardized)
    return _with_fitted_assumptions(reader, fitted, schema)


def _described(
    frame: DaskFrame,
    values: object,
    errors: object,
    keywords: Keywords,
    schema: Schema,
    fitted: Reader | None,
) -> Reader:
    """The reader that the caller's arguments describe."""
    if values is None:
        values = _fitted_columns(frame, schema)
        described = ("lower", "upper_limits", "lower_limits", "exposure")
        exact = errors is None and all(keywords.get(name) is None for name in described)
        if exact and not schema.precise and len(values) < len(frame.columns):
            raise ValueError(
                "result was fitted on uncertain values; say where the frame's errors are with "
                "errors=, or name its columns with values= to take them as exact"
            )
    if fitted:
        keywords = {"missing": fitted.missing, **keywords}
    reader = Reader.of(frame, values, errors, keywords)
    sources = (limit.source for p in reader.layout.pairings for limit in p.limits)
    if any(x in frame.columns and frame._meta[x].dtype.kind in "iuf" for x in sources):
        # One partition may not show whether numbers are flags or limits.
        return Catalogue(frame, reader, None).reader
    return reader


def _labels(result: Result, block: Block) -> Ints:
    if isinstance(result, CenterResult):
        return result.predict(block.data, n_threads=1)
    return result.predict(block.data)


def _degrees(result: Subspaces, block: Block) -> Floats:
    return result.membership(block.data)


def _own_degrees(result: Subspaces, block: Block) -> Floats:
    """Each row's label, and its degree in that cluster."""
    if isinstance(result, DensityMethods):
        return np.column_stack(result._labelled(result._new(block.data))[:2])
    labels = _labels(result, block)
    # The label -1 picks the column of zeros.
    degrees = np.pad(_degrees(result, block), ((0, 0), (0, 1)))
    return np.column_stack([labels, degrees[np.arange(len(labels)), labels]])


def _log_densities(result: DensityMethods, block: Block) -> Floats:
    return result.score_samples(block.data)


class _Labeller:
    """Gives a partition's answers as a frame with its index, after the columns that it keeps."""

    def __init__(
        self,
        reader: Reader,
        work: Callable[[Block], NDArray[Any]],
        dtypes: dict[Hashable, str],
        kept: dict[Hashable, Hashable],
    ) -> None:
        self._reader, self._work, self._dtypes, self._kept = reader, work, dtypes, kept

    def __call__(self, partition: Rows) -> Rows:
        blocks = list(self._reader.apply(self._work, partition)) or [np.empty(0)]
        cells = np.concatenate(blocks).reshape(len(partition), len(self._dtypes))
        columns = {new: partition[old].array for old, new in self._kept.items()}
        for j, (name, dtype) in enumerate(self._dtypes.items()):
            columns[name] = cells[:, j].astype(dtype)
        return pd.DataFrame(columns, index=partition.index)


def _lazily(
    frame: DaskFrame,
    reader: Reader,
    work: Callable[[Block], NDArray[Any]],
    dtypes: dict[Hashable, str],
    ids: bool = False,
) -> DaskFrame:
    names = [name for name in reader.layout.ids or () if ids and name in frame.columns]
    labeller = _Labeller(reader, work, dtypes, {x: f"{x}_id" if x in dtypes else x for x in names})
    narrow = reader.narrowed(frame)
    return narrow.map_partitions(labeller, meta=labeller(narrow._meta), enforce_metadata=False)


def predict(
    result: Result,
    frame: DaskFrame,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    **keywords: Unpack[Keywords],
) -> DaskFrame:
    """The label of each row, as a lazy series that is aligned with the frame.

    Parameters
    ----------
    result
        Any result with a ``predict`` method, fitted in memory or on Dask. Give the frame raw: the
        fitted data's transforms are applied to it.
    frame : Dask DataFrame
    values, errors, correlations, confidence, lower, upper, probability, ids, missing
        As for `UncertainData.from_frame`. `values` defaults to the fitted columns, and a result
        that was fitted on a frame remembers the rest too. A value without an error gets the
        cautious one of the fitted data.

    Returns
    -------
    Dask Series of int, named ``label``
    """
    reader = _reader_for(result, frame, values, errors, keywords)
    work = partial(_labels, _without_rows(result))
    return _lazily(frame, reader, work, {"label": "int64"})["label"]


def membership(
    result: Subspaces,
    frame: DaskFrame,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    **keywords: Unpack[Keywords],
) -> DaskFrame:
    """Each row's degree in each cluster or component, as lazy columns ``cluster_0`` and so on.

    The arguments are those of `predict`.
    """
    if not isinstance(result, SubspaceResult | GaussianMixtureResult):
        raise TypeError(
            f"result must hold subspace clusters or a mixture, not be a {type(result).__name__}"
        )
    reader = _reader_for(result, frame, values, errors, keywords)
    count = len(result.clusters if isinstance(result, SubspaceResult) else result.weights)
    names: list[Hashable] = [f"cluster_{c}" for c in range(count)]
    work = partial(_degrees, _without_rows(result))
    return _lazily(frame, reader, work, dict.fromkeys(names, "float64"))


def score_samples(
    result: Subspaces,
    frame: DaskFrame,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    **keywords: Unpack[Keywords],
) -> DaskFrame:
    """The log density of each observed row, as a lazy series named ``log_density``.

    The arguments are those of `predict`.
    """
    if not isinstance(result, DensityMethods):
        raise TypeError(f"result must be a mixture, not a {type(result).__name__}")
    reader = _reader_for(result, frame, values, errors, keywords)
    work = partial(_log_densities, _without_rows(result))
    return _lazily(frame, reader, work, {"log_density": "float64"})["log_density"]


def to_frame(
    result: Result,
    frame: DaskFrame,
    values: Columns | None = None,
    errors: ErrorRule | None = None,
    **keywords: Unpack[Keywords],
) -> DaskFrame:
    """A lazy frame of each row's ids, its `label` and, except for centers, its `degree`.

    The arguments are those of `predict`.
    """
    reader = _reader_for(result, frame, values, errors, keywords)
    if isinstance(result, CenterResult):
        labels = partial(_labels, _without_rows(result))
        return _lazily(frame, reader, labels, {"label": "int64"}, ids=True)
    both = partial(_own_degrees, _without_rows(result))
    return _lazily(frame, reader, both, {"label": "int64", "degree": "float64"}, ids=True)
