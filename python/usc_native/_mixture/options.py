"""The arguments of `gaussian_mixture`, checked."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _checks, _core
from .._data import Schema, UncertainData, arguments
from .._data.arrays import as_floats, refuse
from .._types import Floats, Ints

# Whether the covariances are diagonal, and whether they are tied.
FAMILIES = {"full": (False, False), "tied": (False, True), "diagonal": (True, False)}

# The result holds a square matrix for each component.
_MOST_COLUMNS, _MOST_ENTRIES = 2000, 2**27


def _is_auto(value: object) -> bool:
    return isinstance(value, str) and value == "auto"


def _checked_init(init: Any, schema: Schema) -> tuple[Floats, Floats, Floats]:
    if not isinstance(init, tuple | list) or len(init) != 3:
        raise TypeError("init must be a tuple (weights, means, covariances)")
    weights = as_floats("init's weights", init[0])
    means = arguments.places(schema, "init's means", init[1])
    covariances = as_floats("init's covariances", init[2])
    k, d = means.shape
    if covariances.shape == (d, d):
        covariances = np.broadcast_to(covariances, (k, d, d))
    if k == 0 or weights.shape != (k,) or covariances.shape != (k, d, d):
        raise ValueError(
            f"init must have the shapes (k,), (k, {d}) and (k, {d}, {d}), not {weights.shape}, "
            f"{means.shape} and {covariances.shape}"
        )
    if not all(np.isfinite(part).all() for part in (weights, means, covariances)):
        raise ValueError("init must be finite")
    refuse("init's weights", weights, weights <= 0, "must be above zero", ["component"])
    with np.errstate(all="ignore"):
        std = np.sqrt(np.einsum("cjj->cj", covariances))
        correlations = covariances / std[:, :, None] / std[:, None, :]
    for c, own in enumerate(correlations):
        if not (np.allclose(own, own.T, atol=1e-5) and np.linalg.eigvalsh(own)[0] > -1e-9):
            raise ValueError(f"init's covariance {c} is not symmetric and positive definite")
    return weights, means, (covariances + covariances.swapaxes(1, 2)) / 2


def checked_weights(data: UncertainData, sample_weight: object) -> Floats | None:
    if sample_weight is None:
        return None
    name = "sample_weight"
    given = as_floats(name, arguments.in_row_order(data._schema, name, sample_weight))
    if given.shape not in ((), (len(data),)):
        raise ValueError(f"{name} must have the shape {(len(data),)}, not {given.shape}")
    given = np.broadcast_to(given, len(data))
    refuse(name, given, ~((given >= 0) & (given <= 1e100)), "must be from 0 to 1e100", ["row"])
    return given


def weighted(data: UncertainData, weights: Floats | None) -> _core.data.Objects:
    return data._objects if weights is None else data._objects.with_copies(weights)


def label_sizes(labels: Ints, weights: Floats | None, k: int) -> Ints | Floats:
    return np.bincount(labels + 1, weights, k + 1)[1:]


def object_weights(data: UncertainData, sample_weight: object) -> Floats:
    """How many objects each row counts as."""
    return _core.mixture.object_weights(weighted(data, checked_weights(data, sample_weight)))


@dataclass(frozen=True)
class Options:
    n_components: int | None
    family: tuple[bool, bool] | None
    n_init: int | None
    shrinkage: float | None
    init: Any
    max_iter: int
    tol: float

    @classmethod
    def checked(
        cls,
        n_components: object,
        covariance: object,
        shrinkage: object,
        init: object,
        n_init: object,
        max_iter: object,
        tol: object,
    ) -> Options:
        return cls(
            None if n_components is None else _checks.integer("n_components", n_components, 1),
            FAMILIES.get(_checks.choice("covariance", covariance, ["auto", *FAMILIES])),
            None if _is_auto(n_init) else _checks.integer("n_init", n_init, 1, 10_000),
            None if _is_auto(shrinkage) else _checks.number("shrinkage", shrinkage, 0, 1),
            init,
            _checks.integer("max_iter", max_iter, 0),
            _checks.number("tol", tol, 0),
        )

    def search_size(self, columns: int) -> int:
        """How many objects the start is found on."""
        k = self.n_components or 1
        if columns > _MOST_COLUMNS or k * columns**2 > _MOST_ENTRIES:
            raise ValueError(
                f"gaussian_mixture takes up to {_MOST_COLUMNS:,} columns, and n_components * "
                f"columns**2 up to {_MOST_ENTRIES:,}; subspace_clustering takes wider tables"
            )
        return _core.mixture.search_size(columns, k)

    def for_core(
        self, data: UncertainData, rows: Ints, weights: Floats, total: float
    ) -> _core.mixture.Options:
        """For a search among some rows, with these weights, of a population that weighs `total`."""
        init = None if self.init is None else _checked_init(self.init, data._schema)
        k, usable = self.n_components, np.count_nonzero(weights)
        if init is not None and k not in (None, len(init[0])):
            raise ValueError(f"n_components is {k}, but init has {len(init[0])}")
        if usable < (1 if init else k or 1):
            raise ValueError(
                f"n_components is {k or 'at least 1'}, but only n_samples={usable} objects have "
                "a measured value and a weight above zero"
            )
        if init is None and k is None and total < 2 <= usable:
            raise ValueError(
                f"the weights and probabilities add up to {total:.3g} objects, too few to choose "
                "n_components by; give weights as counts, or give n_components"
            )
        for j in np.flatnonzero(np.isnan(data.mean[rows[weights > 0]]).all(axis=0)):
            raise ValueError(
                f"the column {data.feature_names[j]!r} has no measured value in the "
                f"{usable:,} objects that the fit starts from; leave it out"
            )
        return _core.mixture.Options(
            data.shape[1], k, self.family, self.n_init, self.shrinkage, init
        )
