"""Builds continuous pdfs from users' arrays."""

import numpy as np

from .. import _core
from .._types import Bools, Floats
from . import arguments
from .arrays import TABLE, check_measurements, refuse, row_blocks
from .labelled import Labelled
from .pdfs import Continuous, Pdfs, simplest
from .row_errors import RowValueError
from .schema import Schema
from .unknown_errors import Assumed, complete_errors, warn_of_unknown_errors

_MATRICES = ("row", "column", "column")


def factor_correlations(name: str, correlations: Floats) -> Floats:
    """Overwrite (n, d, d) or (d, d) correlations with their factors, and return them."""
    stack = correlations.reshape(-1, *correlations.shape[-2:])
    invalid = _core.data.factor_correlations(stack, _core.Run())
    if invalid is not None:
        problem = f"{name} is not positive semi-definite"
        raise RowValueError(problem, invalid) if correlations.ndim == 3 else ValueError(problem)
    return correlations


def _to_correlations(matrices: Floats, mean: Floats | None, first_row: int) -> Floats:
    """Overwrite covariances with correlations, and return the standard deviations."""
    axes = _MATRICES[-matrices.ndim :]

    def check(bad: Bools, rule: str, name: str = "cov") -> None:
        refuse(name, matrices, bad, rule, axes, first_row)

    check(np.isinf(matrices), "must be finite")
    variance = np.diagonal(matrices, axis1=-2, axis2=-1)
    rule = "must be zero or more"
    refuse("the diagonal of cov", variance, variance < 0, rule, axes[:-1], first_row)
    std = np.sqrt(variance)
    unused = np.isnan(std) if mean is None else np.isnan(std) | np.isnan(mean)
    if unused.any():
        np.copyto(matrices, 0.0, where=unused[..., :, None] | unused[..., None, :])
    check(np.isnan(matrices), "must be known where both variances are")
    if (std == 0).any():
        check((std[..., :, None] == 0) & (matrices != 0), "must be zero beside a zero variance")
    per_unit = 1 / np.where(std > 0, std, 1.0)
    with np.errstate(over="ignore", invalid="ignore"):
        matrices *= per_unit[..., :, None]
        matrices *= per_unit[..., None, :]
        lopsided = np.abs(matrices - matrices.swapaxes(-1, -2)) > 1e-5
    check(lopsided, "must be symmetric", "the correlation in cov")
    np.einsum("...ii->...i", matrices)[...] = 1
    return std


def _split_covariance(matrices: Floats, mean: Floats) -> tuple[Floats, Floats | None]:
    """Standard deviations, and the factors of the correlations if there are any."""
    n, d = mean.shape
    if matrices.ndim == 2:
        std = _to_correlations(matrices, None, 0)
    else:
        std = np.empty((n, d))
        for rows in row_blocks(n, d * d):
            std[rows] = _to_correlations(matrices[rows], mean[rows], rows.start)
    correlated = np.count_nonzero(matrices) > matrices.size // d
    return std, factor_correlations("cov", matrices) if correlated else None


def _gaussian(
    mean: Floats, std: Floats, factors: Floats | None, presence: Floats | None, assumed: Assumed
) -> Pdfs:
    uniform = np.zeros(mean.shape[1], dtype=bool)
    return simplest(Continuous(mean, std, None, uniform, factors, presence, *assumed[1:]))


def from_gaussian(
    schema: Schema, mean: Labelled, std: object, cov: object, probability: object
) -> Pdfs:
    location, factors = mean.values, None
    if cov is not None:
        std, factors = _split_covariance(arguments.covariances(schema, mean, "cov", cov), location)
    errors = arguments.errors(schema, mean, "std", std)
    presence = arguments.presence(schema, probability, len(location), "mean")
    refuse("std", errors, (errors < 0) | np.isinf(errors), "must be finite and zero or more", TABLE)
    assumed = complete_errors(location, errors)
    warn_of_unknown_errors(assumed.counts, "no error")
    return _gaussian(location, errors, factors, presence, assumed)


def from_intervals(schema: Schema, low: Labelled, high: object, probability: object) -> Pdfs:
    lower, upper = low.values, arguments.cells(schema, low, "high", high, differences=False).values
    check_measurements("high", upper, TABLE)
    if lower.shape != upper.shape:
        raise ValueError(f"low has the shape {lower.shape}, but high has {upper.shape}")
    refuse("high", upper, upper < lower, "must be at least low", TABLE)
    one_sided = np.isnan(lower) != np.isnan(upper)
    refuse("high", upper, one_sided, "must be missing exactly where low is", TABLE)
    half_width, middle = upper / 2, lower / 2
    half_width -= middle
    np.add(lower, half_width, out=middle)
    uniform = np.ones(lower.shape[1], dtype=bool)
    presence = arguments.presence(schema, probability, len(lower), "low")
    return simplest(Continuous(middle, half_width, None, uniform, None, presence))


def from_replicates(stack: Floats) -> Pdfs:
    n, replicates, d = stack.shape
    offsets = np.arange(n + 1, dtype=np.int64) * replicates
    moments = _core.data.discrete(
        stack.reshape(-1, d), offsets, None, None, None, None, _core.Run()
    )
    absent = np.isnan(stack).sum(axis=1, dtype=np.int32) if np.isnan(stack.min()) else 0
    freedom = replicates - 1 - absent
    errors = moments.std
    errors /= np.sqrt(np.where(freedom > 0, freedom, np.nan))
    assumed = complete_errors(moments.mean, errors)
    warn_of_unknown_errors(assumed.counts, "only one replicate")
    return _gaussian(moments.mean, errors, None, None, assumed)
