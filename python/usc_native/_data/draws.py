"""Reads posterior draws and replicates from xarray, by the names of their dimensions."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import product
from math import prod
from typing import Any

import numpy as np

from .._types import Floats
from .arrays import STACK, check_measurements, measured
from .labelled import Labelled, read
from .matching import is_a, row_order

# What the dimensions that run over an object's samples are called, the surest names first: beside
# "draw" or "replicate", a "sample" is a specimen.
_DRAWS = ("draw", "draws", "chain", "chains")
_REPEATS = ("replicate", "replicates", "rep", "repeat", "repeats")
SAMPLES = (_DRAWS, _REPEATS, ("sample", "samples", "__sample__"))
REPLICATES = (_REPEATS, _DRAWS)
_COLUMNS = {
    word + ending
    for word in ("coef", "column", "dim", "dimension", "feature", "param", "parameter", "variable")
    for ending in ("", "s")
}


def _is_xarray(source: object) -> bool:
    return is_a(source, "xarray", "DataArray", "Dataset", "DataTree")


def _sample_dimensions(source: Any, names: Sequence[Sequence[str]]) -> list[Hashable]:
    def called(dimension: Hashable) -> set[str]:
        stacked = source.indexes[dimension].names if dimension in source.indexes else ()
        return {str(name).lower() for name in (dimension, *stacked)}

    for tier in names:
        if found := [x for x in source.dims if called(x).intersection(tier)]:
            # Chains before draws, so that transposing changes nothing.
            return sorted(found, key=str)
    return []


def samples_first(source: Any) -> Any:
    """One object's draws in a DataArray as (samples, columns). Anything else as it is."""
    if not is_a(source, "xarray", "DataArray"):
        return source
    sampled = _sample_dimensions(source, SAMPLES)
    if len(sampled) > 1:
        return source.stack({"__sample__": sampled}, create_index=False).transpose(
            "__sample__", ...
        )
    return source.transpose(*sampled, ...)


def _is_laid_out_as_an_array(source: Any, sampled: list[Hashable]) -> bool:
    """Whether nothing speaks against (objects, samples, columns). Stacking moves dimensions."""
    if source.ndim != 3 or str(source.dims[0]).lower() in _COLUMNS:
        return False
    middle = source.dims[1]
    return not sampled or (sampled == [middle] and source.get_index(middle).nlevels == 1)


def _object_dimension(name: str, arrays: Sequence[Any], sampled: Sequence[Hashable]) -> Hashable:
    """The first dimension that all variables have, but for those with one value for all objects."""
    others = [[d for d in array.dims if d not in sampled] for array in arrays]
    unnamed = [[d for d in dims if str(d).lower() not in _COLUMNS] for dims in others]
    own: list[list[Hashable]] = list(filter(None, unnamed)) or list(filter(None, others))
    if not own:
        raise ValueError(f"{name} has no dimension for the objects, only {list(sampled)}")
    sizes = {
        d: size for x in arrays for d, size in x.sizes.items() if any(d in dims for dims in own)
    }
    shared = [d for d in own[0] if all(d in dims for dims in own)]
    if len(shared) == 1 and all(dims[0] == shared[0] for dims in own):
        return shared[0]
    # Fewer objects than columns are rare enough to suggest another order of the dimensions.
    if shared and sizes[shared[0]] == max(sizes.values()):
        return shared[0]
    raise ValueError(
        f"{name} has the dimensions {sizes} beside {list(sampled)}; say which one holds the "
        f"objects, as in by={max(sizes, key=sizes.__getitem__)!r}"
    )


class _Draws:
    """A DataArray or a Dataset as (objects, samples, columns)."""

    def __init__(
        self, name: str, source: Any, by: Hashable, names: Sequence[Sequence[str]]
    ) -> None:
        if is_a(source, "xarray", "DataTree"):
            source = source.children.get("posterior", source).to_dataset()
        self._name, self._source = name, source
        self._single = is_a(source, "xarray", "DataArray")
        arrays = [source] if self._single else list(source.data_vars.values())
        if by is not None and by not in source.dims:
            raise ValueError(f"by is {by!r}, but {name} has the dimensions {list(source.dims)}")
        self._sampled = [x for x in _sample_dimensions(source, names) if x != by]
        if self._single and _is_laid_out_as_an_array(source, self._sampled):
            by = source.dims[0] if by is None else by
            self._sampled = self._sampled or [next(x for x in source.dims if x != by)]
        if not self._sampled:
            raise ValueError(
                f"{name} has the dimensions {list(source.dims)}; rename the one that runs over "
                f"an object's measurements to {names[0][0]!r}"
            )
        self._by = _object_dimension(name, arrays, self._sampled) if by is None else by
        self._arrays = [array for array in arrays if self._by in array.dims]

    def _stacked(self, name: str, array: Any) -> Labelled:
        lead = [self._by, *self._sampled]
        sizes = [self._source.sizes[x] for x in lead]
        absent = {x: size for x, size in zip(lead, sizes, strict=True) if x not in array.dims}
        given = read(
            name,
            array.variable.set_dims({**absent, **array.sizes}).transpose(*lead, ...).data,
            copy=True,
        )
        columns = prod(given.values.shape[len(lead) :])
        return replace(given, values=given.values.reshape(sizes[0], prod(sizes[1:]), columns))

    def _column_dimensions(self, array: Any) -> list[Hashable]:
        return [x for x in array.dims if x != self._by and x not in self._sampled]

    def _column_names(self, array: Any) -> list[Hashable] | None:
        others = self._column_dimensions(array)
        if self._single and len(others) == 1:
            return array.indexes[others[0]].tolist() if others[0] in array.indexes else None
        if not others:
            return None if array.name is None else [array.name]
        places = product(*(array.get_index(x) for x in others))
        return [f"{array.name or ''}[{', '.join(map(str, place))}]" for place in places]

    def read(self) -> Labelled:
        parts = [self._stacked(self._name, array) for array in self._arrays]
        values = parts[0].values if len(parts) == 1 else np.dstack([x.values for x in parts])
        names = [x for array in self._arrays for x in self._column_names(array) or ()]
        others = self._column_dimensions(self._arrays[0]) if self._single else []
        return Labelled(
            self._name,
            np.ascontiguousarray(values),
            tuple(x.units[0] for x in parts for _ in range(x.values.shape[2])),
            self._source.indexes.get(self._by),
            names or None,
            (self._by, others[0] if len(others) == 1 else "variable"),
        )

    def weights(self, given: Any) -> Floats:
        """A DataArray of weights as (objects, samples)."""
        if strange := [x for x in given.dims if x != self._by and x not in self._sampled]:
            raise ValueError(
                f"weights has the dimensions {strange}, but the objects and their samples run "
                f"along {[self._by, *self._sampled]}"
            )
        for x in given.dims:
            order = row_order(
                "weights", given.indexes.get(x), self._name, self._source.indexes.get(x)
            )
            given = given if order is None else given.isel({x: order})
            if given.sizes[x] != self._source.sizes[x]:
                raise ValueError(
                    f"weights has {given.sizes[x]:,} places along {x!r}, but {self._name} has "
                    f"{self._source.sizes[x]:,}"
                )
        stack = self._stacked("weights", given).in_units([""], "", differences=False)
        return stack.values[..., 0]


def read_stack(
    name: str,
    source: Any,
    by: Hashable,
    names: Sequence[Sequence[str]],
    weights: Any = None,
    *,
    copy: bool = True,
) -> tuple[Labelled, Any]:
    """(objects, samples, columns) from any array, and the weights with the same first two axes."""
    if not _is_xarray(source):
        if by is not None:
            raise TypeError(f"by names a dimension, so {name} must be from xarray")
        return measured(name, source, STACK, copy=copy), weights
    draws = _Draws(name, source, by, names)
    given = draws.read()
    check_measurements(name, given.values, STACK)
    return given, draws.weights(weights) if _is_xarray(weights) else weights
