"""Reads what restricts a plan: where centers may be, which must stay, and what they can serve."""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _checks, _core
from .._data import Schema, UncertainData, units
from .._data.arguments import length
from .._data.arrays import as_floats, refuse
from .._data.matching import is_a, is_default, row_labels
from .._data.pdfs import Discrete
from .._data.table import is_table
from .._text import listing
from .._types import Floats
from . import arguments


@dataclass(frozen=True, eq=False)
class Sites:
    """Where centers may be."""

    # "anywhere", "locations" or "candidates".
    placement: str
    # Set for "candidates". Fixed centers that are on no list follow the user's own.
    places: Floats | None = None
    # How many the user listed, if they are known by number.
    count: int = 0
    names: tuple[Hashable, ...] | None = None

    @classmethod
    def of(cls, candidates: object, schema: Schema, metric: str) -> Sites:
        if isinstance(candidates, str):
            _checks.choice("candidates", candidates, ["locations"])
        elif candidates is not None and metric == arguments.GIVEN:
            raise ValueError(
                "data holds distances, whose columns are the candidates; pass no others"
            )
        if metric == arguments.GIVEN:
            return cls("locations", None, schema.n_features, schema.site_names)
        if candidates is None or isinstance(candidates, str):
            return cls(candidates or "anywhere")
        places = arguments.places("candidates", candidates, schema, metric)
        return cls("candidates", places, len(places), _names(row_labels(candidates)))

    def numbered(self, data: UncertainData, argument: str) -> Sites:
        """With the data's own locations as a list, so that an argument can refer to them."""
        if self.placement != "locations" or self.count:
            return self
        pdfs = data._pdfs
        places = pdfs.values if isinstance(pdfs, Discrete) else data.mean
        if np.isnan(places).any():
            raise ValueError(
                f"{argument} needs candidates without missing values, and data has some; pass "
                "the complete rows as candidates"
            )
        names = object_names(data._schema) if len(places) == len(data) else None
        return Sites("candidates", places, len(places), names)

    def number_of(self, argument: str, site: object) -> int:
        """A frame's integer labels come before positions."""
        if isinstance(site, bool | np.bool_ | float):
            raise TypeError(f"{argument} must name candidates or number them, but has {site!r}")
        if self.names is not None and site in self.names:
            if self.names.count(site) > 1:
                raise ValueError(f"{argument} names {site!r}, which several candidates are called")
            return self.names.index(site)
        if isinstance(site, Integral) and 0 <= int(site) < self.count:
            return int(site)
        known = f" or {listing([repr(x) for x in self.names], 5)}" if self.names else ""
        raise ValueError(
            f"{argument} has {site!r}, but the candidates are 0 to {self.count - 1}{known}"
        )


def _names(index: Any) -> tuple[Hashable, ...] | None:
    return None if index is None or is_default(index) else tuple(index.tolist())


def object_names(schema: Schema) -> tuple[Hashable, ...] | None:
    """The objects' ids, or else their row labels."""
    return _names(schema.index) if schema.given_ids is None else tuple(schema.given_ids.tolist())


def _fixed_sites(fixed: Any, sites: Sites, schema: Schema, metric: str) -> tuple[Sites, list[int]]:
    """The numbers of the fixed centers, among sites that include them."""
    if metric == arguments.GIVEN or not _holds_places(fixed):
        single = isinstance(fixed, str) or not hasattr(fixed, "__len__")
        given = [fixed] if single else fixed.tolist() if hasattr(fixed, "tolist") else list(fixed)
        numbers = [sites.number_of("fixed", site) for site in given]
    else:
        assert sites.places is not None
        numbers, places = [], sites.places
        for place in arguments.places("fixed", fixed, schema, metric):
            same = [i for i in np.flatnonzero((places == place).all(axis=1)) if i not in numbers]
            numbers.append(int(same[0]) if same else len(places))
            places = places if same else np.vstack([places, place])
        sites = replace(sites, places=places)
    if len(set(numbers)) < len(numbers):
        raise ValueError("fixed names a candidate more than once")
    return sites, numbers


def _holds_places(fixed: Any) -> bool:
    return is_table(fixed) or np.ndim(np.asarray(fixed, dtype=object)) > 1


def _capacities(capacity: Any, sites: Sites) -> Floats:
    """One for all centers, or one for each site."""
    if _is_labelled(capacity):
        by_number = {sites.number_of("capacity", site): x for site, x in capacity.items()}
        if lacking := sorted(set(range(sites.count)) - by_number.keys()):
            names = [repr(sites.names[j] if sites.names else j) for j in lacking]
            raise ValueError(f"capacity has no value for {listing(names, 5)}")
        capacity = [by_number[j] for j in range(sites.count)]
    values = as_floats("capacity", capacity)
    if values.ndim and values.shape != (sites.count,):
        raise ValueError(
            f"capacity must be a number or one for each of {sites.count:,} candidates, not of "
            f"shape {values.shape}"
        )
    if values.ndim and sites.places is not None and len(sites.places) > sites.count:
        raise ValueError("a fixed center is not among the candidates, so it has no capacity")
    values = values.reshape(-1)
    refuse("capacity", values, ~(values >= 0), "must be zero or more", ["position"])
    return values


def _is_labelled(given: Any) -> bool:
    if is_a(given, "pandas", "Series"):
        return not is_default(given.index)
    return isinstance(given, dict)


def _max_distance(given: Any, data: UncertainData, metric: str) -> float:
    if metric == "haversine" and units.unit_of(given) is not None:
        given = float(given.to_value("km"))
    given = length(data._schema, "max_distance", given)
    if isinstance(given, float) and given == math.inf:
        return given
    limit = _checks.number("max_distance", given, 0)
    if not isinstance(data._pdfs, Discrete):
        raise ValueError(
            "max_distance holds for every place where an object may be, so it needs points or "
            "samples; pass data.mean, or UncertainData.from_samples(data.sample(n))"
        )
    return limit


def read(
    data: UncertainData,
    schema: Schema,
    metric: str,
    sites: Sites,
    k: int,
    *,
    assigned: bool,
    fixed: Any,
    max_distance: Any,
    capacity: Any,
    demand: Any,
) -> tuple[Sites, _core.centers.Constraints]:
    """The constraints as the core takes them, and the sites that they refer to."""
    places: Floats | None = None
    numbers: list[int] = []
    if fixed is not None and not (hasattr(fixed, "__len__") and len(fixed) == 0):
        if sites.placement != "anywhere":
            sites, numbers = _fixed_sites(fixed, sites.numbered(data, "fixed"), schema, metric)
        elif _holds_places(fixed):
            places = arguments.places("fixed", fixed, schema, metric)
        else:
            raise ValueError(
                "fixed must have a row of coordinates for each center, as there are no candidates "
                "to name or number"
            )
    if (count := len(numbers if places is None else places)) > k:
        raise ValueError(f"fixed has {count:,} centers, but k is {k:,} and counts them too")
    capacities: NDArray[np.float64] | None = None
    if capacity is not None:
        if not assigned:
            raise ValueError("capacity needs assigned=True: only then is an object's center chosen")
        if _is_labelled(capacity) or np.ndim(capacity):
            if sites.placement == "anywhere":
                raise ValueError("capacity must be one number, as there are no candidates")
            sites = sites.numbered(data, "a capacity for each site")
        capacities = _capacities(capacity, sites)
    limit = math.inf if max_distance is None else _max_distance(max_distance, data, metric)
    demands = arguments.per_object("demand", demand, data)
    return sites, _core.centers.Constraints(places, numbers, limit, capacities, demands)
