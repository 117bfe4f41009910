"""Builds continuous pdfs from users' arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._types import Bools, Floats
from . import arguments
from .arrays import TABLE, check_measurements, refuse, row_blocks
from .assumptions import Sides
from .cells import correlations_of, errors_of
from .labelled import Labelled
from .pdfs import Continuous, Pdfs, any_limits, simplest
from .row_errors import RowValueError
from .schema import Schema
from .unknown_errors import completed, warn_of_unknown_errors, without_errors
from .values import Values

_MATRICES = ("row", "column", "column")


def factor_correlations(name: str, correlations: Floats) -> Floats:
    """Overwrite (n, d, d) or (d, d) correlations with their factors, and return them."""
    stack = correlations.reshape(-1, *correlations.shape[-2:])
    invalid = _core.data.factor_correlations(stack, _core.Run())
    if invalid is not None:
        problem = f"{name} is not positive semi-definite"
        raise RowValueError(problem, invalid) if correlations.ndim == 3 else ValueError(problem)
    return correlations


def own_factors(ufloats: NDArray[Any]) -> Floats | None:
    """The factors of the correlations that numbers of the `uncertainties` package carry."""
    matrices = correlations_of(ufloats)
    return None if matrices is None else factor_correlations("the values' covariance", matrices)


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


def _limits(schema: Schema, mean: Values, upper: object, lower: object) -> Sides | None:
    sides, values = mean.limits, mean.given.values
    for name, given, side in (("upper_limits", upper, -1), ("lower_limits", lower, 1)):
        if given is None:
            continue
        flags = arguments.flags(schema, mean.given, name, given)
        sides = np.zeros(values.shape, dtype=np.int8) if sides is None else sides
        for bad, rule in (
            (np.isnan(values), f"must hold the limit where {name} is true"),
            (sides == -side, "cannot be both an upper and a lower limit"),
        ):
            refuse("mean", values, flags & bad, rule, TABLE, names=schema.given_names)
        sides[flags] = side
    return None if sides is None else any_limits(sides)


def from_gaussian(
    schema: Schema,
    mean: Values,
    std: object = None,
    cov: object = None,
    probability: object = None,
    upper_limits: object = None,
    lower_limits: object = None,
) -> Pdfs:
    given, factors = mean.given, None
    location, limits = given.values, _limits(schema, mean, upper_limits, lower_limits)
    if mean.ufloats is not None:
        if std is not None or cov is not None:
            raise ValueError("mean holds numbers with errors of their own; leave out std and cov")
        std, factors = errors_of(mean.ufloats), own_factors(mean.ufloats)
    elif cov is not None and std is None:
        std, factors = _split_covariance(arguments.covariances(schema, given, "cov", cov), location)
    elif cov is not None or (std is None and limits is upper_limits is lower_limits is None):
        raise ValueError("give either std or cov; for exact values use from_points")
    errors = arguments.errors(schema, given, "std", 0.0 if std is None else std)
    presence = arguments.presence(schema, probability, len(location), "mean")
    refuse("std", errors, (errors < 0) | np.isinf(errors), "must be finite and zero or more", TABLE)
    uniform = np.zeros(location.shape[1], dtype=bool)
    pdfs = completed(Continuous(location, errors, None, uniform, factors, presence, limits=limits))
    warn_of_unknown_errors(without_errors(pdfs), "no error")
    return simplest(pdfs)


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
    pdfs = completed(Continuous(moments.mean, errors, None, np.zeros(d, dtype=bool)))
    warn_of_unknown_errors(without_errors(pdfs), "only one replicate")
    return simplest(pdfs)
