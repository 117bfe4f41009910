"""Extreme deconvolution."""

from __future__ import annotations

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import _core
from .._data import DataLike, Schema, as_data, units
from .._frozen import Frozen
from .._result import Result
from .._run import running
from .._tables import object_table, table
from .._text import Overview, counted, rounded
from .._types import Floats, Ints, Progress, RandomState
from .density import DensityMethods
from .options import FAMILIES, Options, checked_weights, label_sizes, object_weights, weighted

_SHOWN_COMPONENTS, _SHOWN_COLUMNS = 12, 3
MAX_ITER, TOL = 1000, 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class GaussianMixtureResult(Frozen, Result, DensityMethods):
    """A Gaussian mixture of the true values. Unless `init` was given, the heaviest comes first.

    Attributes
    ----------
    labels : array of int
        Each object's likeliest component, or -1 if none of its values was measured.
    sizes : (k,) array
        How many objects have each label; with `sample_weight`, the sum of their weights.
    weights : (k,) array
    means : (k, d) array
    covariances : (k, d, d) array
        Of the true values: the errors are taken out.
    covariance : {"full", "tied", "diagonal"}
    log_likelihood : float
        The total over all objects.
    bic : float
        ``-2 * log_likelihood + n_parameters * log(n)``, where n is the objects' total weight.
    n_parameters : int
    bic_by_components : dict
        The lowest BIC of each number of components that the search tried, on the rows that it saw.
    n_iter : int
        The steps of the last run of EM, each a pass over all objects.
    converged : bool
    """

    labels: Ints
    _degrees: Floats
    sizes: Ints | Floats
    weights: Floats
    means: Floats
    covariances: Floats
    covariance: str
    log_likelihood: float
    bic: float
    n_parameters: int
    bic_by_components: dict[int, float]
    n_iter: int
    converged: bool
    _schema: Schema
    _model: _core.mixture.Model
    _n_threads: int | None

    @property
    def spreads(self) -> Floats:
        """The (k, d) standard deviations of the true values."""
        return np.asarray(np.sqrt(np.einsum("cjj->cj", self.covariances)))

    def predict(self, data: DataLike) -> Ints:
        """The likeliest component of each object, or -1 if none of its values was measured."""
        return self._predict(self._new(data))

    def membership(self, data: DataLike) -> Floats:
        """The (n, k) probabilities that objects are from each component."""
        return self._membership(self._new(data))

    def to_frame(self) -> Any:
        """A frame with a row per object: its ids, its `label`, and its `degree` in that."""
        return object_table(self._schema, {"label": self.labels, "degree": self._degrees})

    def _numbers(self) -> dict[str, Any]:
        return {
            "component": np.arange(len(self.weights)),
            "weight": self.weights,
            "size": self.sizes,
        }

    def components_frame(self) -> Any:
        """A frame with a row per component: its weight, size, and ``x_mean`` and ``x_spread``."""
        columns, spreads = self._numbers(), self.spreads
        column_units: dict[str, units.Unit] = {}
        for j, name in enumerate(self._schema.feature_names):
            unit = self._schema.column_units[j]
            columns |= {f"{name}_mean": self.means[:, j], f"{name}_spread": spreads[:, j]}
            column_units |= {f"{name}_mean": unit, f"{name}_spread": units.of_differences(unit)}
        return table(self._schema, columns, units=column_units)

    def _object_count(self) -> int:
        return len(self.labels)

    def _overview(self, components: int, features: int) -> Overview:
        k, d = self.means.shape
        heading = (
            f"{type(self).__name__}({counted(k, 'component')}, "
            f"{counted(self._object_count(), 'object')}, {self.covariance} covariances)"
        )
        columns = {name: cells[:components] for name, cells in self._numbers().items()}
        spreads = self.spreads[:components]
        for j, name in enumerate(self._schema.feature_names[:features]):
            title = f"{units.titled(name, self._schema.column_units[j])}: mean (spread)"
            pairs = zip(self.means[:components, j], spreads[:, j], strict=True)
            columns[title] = [f"{rounded(m, s)} ({rounded(s, s)})" for m, s in pairs]
        notes = ["... see summary() for all"] * (k > components or d > features)
        notes.append(f"log-likelihood {self.log_likelihood:,.2f}, BIC {self.bic:,.2f}")
        if not self.converged:
            notes.append(f"stopped after {counted(self.n_iter, 'step')}, before it had converged")
        return Overview(heading, columns, notes)

    def summary(self) -> str:
        """A table of the components, then each one's mean and spread in every column."""
        k, _ = self.means.shape
        overview = self._overview(k, 0)
        parts = [Overview(overview.heading, overview.columns, overview.notes[1:]).text()]
        names = list(map(units.titled, self._schema.feature_names, self._schema.column_units))
        for c, (mean, spread) in enumerate(zip(self.means, self.spreads, strict=True)):
            columns = {
                "column": names,
                "mean": list(map(rounded, mean, spread)),
                "spread": list(map(rounded, spread, spread)),
            }
            parts.append(Overview(f"component {c}", columns).text())
        return "\n\n".join(parts)

    def __repr__(self) -> str:
        return self._overview(_SHOWN_COMPONENTS, _SHOWN_COLUMNS).text()

    def _repr_html_(self) -> str:
        return self._overview(_SHOWN_COMPONENTS, _SHOWN_COLUMNS).html()


def fitted_fields(
    fit: tuple[_core.mixture.Model, float, int, bool],
    bic_by_components: dict[int, float],
    options: Options,
    total: float,
    schema: Schema,
) -> dict[str, Any]:
    """The fields of a result that have no entry per object."""
    model, log_likelihood, n_iter, converged = fit
    weights, means, covariances = model.parameters()
    if schema.periods:
        means = schema.periods.within(means)
    variances = np.einsum("cjj->cj", covariances)
    for j in np.flatnonzero(~((variances > 1e-300) & (variances < 1e300)).all(axis=0)):
        raise ValueError(
            f"the variance of the column {schema.feature_names[j]!r} is beyond the range of "
            "floats; rescale it"
        )
    if (
        options.n_components is options.init is None
        and len(weights) >= _core.mixture.most_components
    ):
        message = f"BIC still fell at the limit of {len(weights)} components; give n_components"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    diagonal, tied = model.family()
    n_parameters = int(model.parameter_count())
    return {
        "weights": weights,
        "means": means,
        "covariances": covariances,
        "covariance": {v: name for name, v in FAMILIES.items()}[diagonal, tied and not diagonal],
        "log_likelihood": log_likelihood,
        "bic": n_parameters * math.log(total) - 2 * log_likelihood,
        "n_parameters": n_parameters,
        "bic_by_components": bic_by_components,
        "n_iter": n_iter,
        "converged": converged,
        "_schema": schema,
        "_model": model,
    }


def gaussian_mixture(
    data: DataLike,
    n_components: int | None = None,
    *,
    covariance: str = "auto",
    shrinkage: float | str = "auto",
    init: tuple[ArrayLike, ArrayLike, ArrayLike] | None = None,
    n_init: int | str = "auto",
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    sample_weight: ArrayLike | None = None,
    random_state: RandomState = None,
    n_threads: int | None = None,
    progress: Progress = None,
) -> GaussianMixtureResult:
    """Fit a Gaussian mixture to the true values, through each object's own errors.

    This is Bovy, Hogg and Roweis's extreme deconvolution. The result does not depend on the
    columns' units.

    Parameters
    ----------
    data : UncertainData, frame or (n, d) array
    n_components : int, optional
        By default BIC chooses it, up to 200.
    covariance : {"auto", "full", "tied", "diagonal"}
        With "auto", BIC chooses; with `init` it means "full".
    shrinkage : float from 0 to 1, or "auto"
        The share of a common covariance in that of a component of average size. Tied covariances
        shrink towards a diagonal one. "auto" adds only what keeps small components from collapsing,
        and 0 gives the plain maximum of the likelihood.
    init : (weights, means, covariances), optional
        Start EM here, without a search.
    n_init : int or "auto"
        The starts from k-means. Splits and merges then improve the best.
    max_iter : int
        The most steps of the last run of EM, each a pass over the data. With ``shrinkage=0``, the
        first is exactly that of Bovy, Hogg and Roweis; later ones are accelerated.
    tol : float
        EM ends when three steps gain less log-likelihood than this for each object.
    sample_weight : (n,) array, optional
        A weight of 3 is three copies of the object.
    random_state : int or numpy.random.Generator, optional
    n_threads : int, optional
        The result does not depend on it.
    progress : bool or callable, optional

    Returns
    -------
    GaussianMixtureResult

    Examples
    --------
    >>> from usc_native import UncertainData
    >>> rng = np.random.default_rng(0)
    >>> truth = rng.normal(rng.choice([0, 12], size=(4000, 1)), 1)
    >>> errors = rng.uniform(0.5, 2, truth.shape)
    >>> data = UncertainData.from_gaussian(rng.normal(truth, errors), errors)
    >>> gaussian_mixture(data, random_state=0).spreads.round(1).tolist()
    [[1.0], [1.0]]
    """
    options = Options.checked(n_components, covariance, shrinkage, init, n_init, max_iter, tol)
    data = as_data(data, n_threads=n_threads)
    size = options.search_size(data.shape[1])
    copies = checked_weights(data, sample_weight)
    weights = object_weights(data, copies)
    total = float(weights.sum())
    with running("gaussian_mixture", random_state, n_threads, progress) as run:
        usable = np.flatnonzero(weights)
        rows = usable[_core.partitioned.random_rows(len(usable), size, run.seed)]
        settings = options.for_core(data, rows, weights[rows], total)
        fit, bics, labels, degrees = _core.mixture.fit(
            weighted(data, copies), rows, weights, settings, options.max_iter, options.tol, run
        )
    fields = fitted_fields(fit, bics, options, total, data._schema)
    sizes = label_sizes(labels, copies, len(fields["weights"]))
    return GaussianMixtureResult(labels, degrees, sizes, **fields, _n_threads=n_threads)
