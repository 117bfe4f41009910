"""Builds continuous pdfs from users' arrays."""

import warnings

import numpy as np

from .. import _core
from .._types import Floats
from .arrays import STACK, TABLE, as_floats, broadcast, measurements, refuse
from .discrete import presence_of
from .pdfs import Continuous, Pdfs, simplest

_CAUTIOUS_QUANTILE = 0.95
_MATRICES = ("row", "column", "column")


def complete_errors(values: Floats, errors: Floats) -> int:
    """Give a cautious error to each value that has none, in place, and return how many there were.

    The error of a missing value becomes NaN.
    """
    missing, unknown = np.isnan(values), np.isnan(errors)
    np.copyto(errors, np.nan, where=missing)
    unknown &= ~missing
    if not unknown.any():
        return 0
    for j in np.flatnonzero(unknown.any(axis=0)):
        known = errors[~np.isnan(errors[:, j]), j]
        if known.size:
            cautious = np.quantile(known, _CAUTIOUS_QUANTILE, method="higher")
        else:
            low, high = np.nanquantile(values[:, j], [0.16, 0.84])
            cautious = high / 2 - low / 2
        errors[unknown[:, j], j] = cautious
    return int(np.count_nonzero(unknown))


def warn_of_unknown_errors(count: int, cause: str) -> None:
    if count:
        warnings.warn(
            f"{count:,} {'value has' if count == 1 else 'values have'} {cause}; each was given a "
            "cautious error: the 95th percentile of its column's errors, or the column's spread "
            "if it has none",
            stacklevel=4,
        )


def factor_correlations(name: str, correlations: Floats) -> Floats:
    """Overwrite (n, d, d) or (d, d) correlations with their factors, and return them."""
    stack = correlations.reshape(-1, *correlations.shape[-2:])
    invalid = _core.data.factor_correlations(stack, _core.Run())
    if invalid is not None:
        place = f" at row {invalid}" if correlations.ndim == 3 else ""
        raise ValueError(f"{name} is not positive semi-definite{place}")
    return correlations


def _split_covariance(cov: object, mean: Floats) -> tuple[Floats, Floats | None]:
    """Standard deviations, and the factors of the correlations if there are any."""
    n, d = mean.shape
    matrices = as_floats("cov", cov)
    if matrices.shape not in {(d, d), (n, d, d)}:
        raise ValueError(f"cov must have the shape {(n, d, d)} or {(d, d)}, not {matrices.shape}")
    axes = _MATRICES[-matrices.ndim :]
    refuse("cov", matrices, np.isinf(matrices), "must be finite", axes)
    variance = np.diagonal(matrices, axis1=-2, axis2=-1)
    refuse("the diagonal of cov", variance, variance < 0, "must be zero or more", axes[:-1])
    std = np.sqrt(variance)
    unused = np.isnan(std) | (np.isnan(mean) if matrices.ndim == 3 else False)
    np.copyto(matrices, 0.0, where=unused[..., :, None] | unused[..., None, :])
    refuse("cov", matrices, np.isnan(matrices), "must be known where both variances are", axes)
    exact = (std[..., :, None] == 0) & (matrices != 0)
    refuse("cov", matrices, exact, "must be zero beside a zero variance", axes)
    unit = np.where(std > 0, std, 1.0)
    matrices /= unit[..., :, None]
    matrices /= unit[..., None, :]
    lopsided = np.abs(matrices - matrices.swapaxes(-1, -2)) > 1e-5
    refuse("the correlation in cov", matrices, lopsided, "must be symmetric", axes)
    matrices[..., range(d), range(d)] = 1
    correlated = np.count_nonzero(matrices) > matrices.size // d
    return std, factor_correlations("cov", matrices) if correlated else None


def _gaussian(mean: Floats, std: Floats, factors: Floats | None, probability: object) -> Pdfs:
    uniform = np.zeros(mean.shape[1], dtype=bool)
    presence = presence_of(probability, len(mean))
    return simplest(Continuous(mean, std, None, uniform, factors, presence))


def from_gaussian(mean: object, std: object, cov: object, probability: object) -> Pdfs:
    if (std is None) == (cov is None):
        raise ValueError("give either std or cov; for exact values use from_points")
    location = measurements("mean", mean, TABLE)
    factors = None
    if cov is not None:
        std, factors = _split_covariance(cov, location)
    errors = broadcast("std", std, location.shape)
    refuse("std", errors, (errors < 0) | np.isinf(errors), "must be finite and zero or more", TABLE)
    warn_of_unknown_errors(complete_errors(location, errors), "no error")
    return _gaussian(location, errors, factors, probability)


def from_intervals(low: object, high: object, probability: object) -> Pdfs:
    lower = measurements("low", low, TABLE, copy=False)
    upper = measurements("high", high, TABLE, copy=False)
    if lower.shape != upper.shape:
        raise ValueError(f"low has the shape {lower.shape}, but high has {upper.shape}")
    refuse("high", upper, upper < lower, "must be at least low", TABLE)
    one_sided = np.isnan(lower) != np.isnan(upper)
    refuse("high", upper, one_sided, "must be missing exactly where low is", TABLE)
    half_width = upper / 2 - lower / 2
    uniform = np.ones(lower.shape[1], dtype=bool)
    presence = presence_of(probability, len(lower))
    return simplest(Continuous(lower + half_width, half_width, None, uniform, None, presence))


def from_replicates(values: object) -> Pdfs:
    stack = measurements("values", values, STACK, copy=False)
    n, replicates, d = stack.shape
    offsets = np.arange(n + 1, dtype=np.int64) * replicates
    moments = _core.data.discrete(
        stack.reshape(-1, d), offsets, None, None, None, None, _core.Run()
    )
    freedom = replicates - 1.0 - np.isnan(stack).sum(axis=1)
    errors = moments.std / np.sqrt(np.where(freedom > 0, freedom, np.nan))
    warn_of_unknown_errors(complete_errors(moments.mean, errors), "only one replicate")
    return _gaussian(moments.mean, errors, None, None)
