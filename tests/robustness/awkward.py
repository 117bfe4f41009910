"""Hypothesis strategies for valid but awkward input.

Hypothesis picks the traits and a seed, and NumPy fills in the values, which is far quicker than
drawing each cell.
"""

import re

import numpy as np
from hypothesis import strategies as st

from usc_native import UncertainData

COLUMNS = {
    "clustered": lambda rng, n: 10.0 * (np.arange(n) % 3) + rng.normal(0, 0.3, n),
    "gaussian": lambda rng, n: rng.normal(size=n),
    "constant": lambda rng, n: np.full(n, 0.1),
    "zero": lambda rng, n: np.zeros(n),
    "counts": lambda rng, n: rng.poisson(0.7, n).astype(float),
    "outlier": lambda rng, n: np.r_[30.0, 1e-30 * rng.normal(size=n - 1)],
    "wild": lambda rng, n: rng.normal(size=n) * 10.0 ** rng.uniform(-300, 0, n),
    "gappy": lambda rng, n: np.where(rng.random(n) < 0.4, np.nan, rng.normal(size=n)),
    "missing": lambda rng, n: np.full(n, np.nan),
}
UNITS = [1.0, 1.0, 1.0, 1e-300, 1e-160, 1e-30, 1e30, 1e160, 1e298]
KINDS = [
    *("points", "samples", "ragged", "weighted", "gaussian", "covariance"),
    *("intervals", "replicates", "frame", "long_frame", "limits", "counts"),
]

seeds = st.integers(0, 2**32 - 1)
lengths = st.sampled_from([1.0, 3.0, 0.1, 1e-300, 1e-160, 1e160, 1e300])


@st.composite
def tables(draw):
    """Values, errors of the same shape, and a generator for whatever else is needed."""
    rng = np.random.default_rng(draw(seeds))
    n = draw(st.sampled_from([33, 1, 2, 3, 9, 17, 65, 130, 300]))
    d = draw(st.sampled_from([3, 1, 2, 5, 17]))
    traits = st.tuples(st.sampled_from(["clustered"] * 3 + list(COLUMNS)), st.sampled_from(UNITS))
    names, units = zip(*(draw(st.lists(traits, min_size=1, max_size=4)) * d)[:d], strict=True)
    values = np.column_stack([COLUMNS[name](rng, n) for name in names])
    errors = rng.choice(draw(st.sampled_from([[0.3], [0, 1], [1e-12], [0.01, 50], [0]])), (n, d))
    rows = rng.integers(draw(st.sampled_from([1, 2, n])), size=n) % n
    if draw(st.booleans()):
        values, errors = values[rows], errors[rows]
    return values * units + draw(st.sampled_from([0, 0, 0, 1.7e9])), errors * units, rng


@st.composite
def probabilities(draw, rng, n):
    choices = draw(st.sampled_from([None, None, [0.5], [0, 1], [0], [1e-300, 1e-12, 1]]))
    return None if choices is None else rng.choice(choices, n)


@st.composite
def recipes(draw):
    """The name of a constructor, and its arguments."""
    values, errors, rng = draw(tables())
    n, d = values.shape
    kind = draw(st.sampled_from(KINDS))
    probability = draw(probabilities(rng, n))
    if kind == "points":
        return "from_points", {"points": values, "probability": probability}
    if kind == "gaussian":
        return "from_gaussian", {"mean": values, "std": errors, "probability": probability}
    if kind == "limits":
        shares = draw(st.sampled_from([(0.3, 0), (0.3, 0.3), (0, 0.9), (1, 0)]))
        chance = rng.random((n, d))
        upper, lower = chance < shares[0], chance > 1 - shares[1]
        limits = {"upper_limits": upper & ~np.isnan(values)}
        limits["lower_limits"] = lower & ~np.isnan(values)
        arguments = {"mean": values, "std": errors, "probability": probability}
        return "from_gaussian", arguments | limits
    if kind == "counts":
        exposure = 10.0 ** rng.uniform(*draw(st.sampled_from([(0, 0), (1, 6), (-10, 10)])), (n, 1))
        rates = draw(st.sampled_from([1, 0, 1e-4, 100])) * rng.choice([1, 5], (n, d))
        counts = np.where(np.isnan(values), np.nan, rng.poisson(rates * exposure))
        return "from_counts", {"counts": counts, "exposure": exposure, "probability": probability}
    if kind == "covariance":
        # Variances must be representable, which those of the extreme units are not.
        std = np.where(errors < 1e-150, 0, np.minimum(errors, 1e150))
        correlation = draw(st.sampled_from([0.5, 1.0])) ** (1 - np.eye(d))
        cov = std[:, :, None] * correlation * std[:, None, :]
        return "from_gaussian", {"mean": values, "cov": cov, "probability": probability}
    if kind == "intervals":
        bounds = {"low": values - errors, "high": values + errors}
        return "from_intervals", {**bounds, "probability": probability}
    names = [f"x{j}" for j in range(d)]
    if kind == "frame":
        frame = {}
        for name, value, error in zip(names, values.T, errors.T, strict=True):
            frame |= {name: value, f"{name}-": error, f"{name}+": rng.permutation(error)}
        return "from_frame", {"frame": frame, "values": names, "errors": ("{}-", "{}+")}

    s = draw(st.sampled_from([1, 2, 3, 11]))
    samples = values[:, None] + errors[:, None] * rng.uniform(-1, 1, (n, s, d))
    if draw(st.sampled_from([False, False, True])):
        samples[rng.random(samples.shape) < 0.2] = np.nan
    if kind == "replicates":
        return "from_replicates", {"values": samples}
    if kind == "long_frame":
        frame = dict(zip(names, samples.reshape(-1, d).T, strict=True))
        frame["id"] = np.arange(n * s) // s
        return "from_long_frame", {"frame": frame, "values": names, "by": "id"}
    if kind == "ragged":
        return "from_samples", {"samples": [own[: rng.integers(1, s + 1)] for own in samples]}
    weights = rng.choice([0, 1e-300, 1e-12, 1 / s], (n, s)) if kind == "weighted" else None
    return "from_samples", {"samples": samples, "weights": weights}


def build(recipe):
    constructor, arguments = recipe
    return getattr(UncertainData, constructor)(**arguments)


@st.composite
def any_data(draw):
    """Data of any recipe, at times with a column that wraps."""
    data = build(draw(recipes()))
    period = draw(st.sampled_from([None, None, None, None, 24, 1e-3, 1e12]))
    if period is None:
        return data
    try:
        return data.with_period({0: period})
    except ValueError as error:
        if not re.search("a (limit|count) has no meaning|pass periods=", str(error)):
            raise
        return data


@st.composite
def sample_weights(draw, n):
    choices = draw(st.sampled_from([None, None, None, [0, 1, 3], [1e-9], [1, 1e4, 1e15]]))
    if choices is None:
        return None
    return np.r_[choices[-1], np.random.default_rng(draw(seeds)).choice(choices, n - 1)]


@st.composite
def distance_data(draw):
    values, _, rng = draw(tables())
    distances, n = np.abs(np.nan_to_num(values)), len(values)
    probability = draw(probabilities(rng, n))
    if probability is None:
        return UncertainData.from_distances(distances)
    return UncertainData.from_distances(distances, probability / 2, np.arange(n) // 2)


@st.composite
def globe_data(draw):
    rng = np.random.default_rng(draw(seeds))
    shape = draw(st.sampled_from([1, 2, 5, 33])), draw(st.sampled_from([1, 3]))
    latitudes = rng.choice([-90, -45, 0, 1e-300, 45, 90], shape)
    longitudes = rng.choice([-180, -179.999, 0, 90, 180, 360], shape)
    places = np.stack([latitudes, longitudes], axis=-1)
    if draw(st.booleans()):
        return UncertainData.from_samples(places)
    return UncertainData.from_gaussian(places[:, 0], draw(st.sampled_from([1e-300, 1, 500])))


def _unaligned(array):
    shifted = np.empty(array.nbytes + 1, dtype=np.uint8)[1:].view(array.dtype).reshape(array.shape)
    shifted[...] = array
    return shifted


def _read_only(array):
    return np.frombuffer(array.tobytes(), dtype=array.dtype).reshape(array.shape)


# Each gives an equal array that is stored another way.
LAYOUTS = {
    "column-major": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 3, axis=-1)[..., ::3],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "unaligned": _unaligned,
    "read-only": _read_only,
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "long double": lambda array: array.astype(np.longdouble),
    "object": lambda array: array.astype(object),
    "masked": lambda array: np.ma.array(np.nan_to_num(array), mask=np.isnan(array)),
    "list": np.ndarray.tolist,
}


def map_arrays(change, arguments):
    """The same nest of dicts and lists, with `change` applied to each array of floats."""
    if isinstance(arguments, dict):
        return {name: map_arrays(change, value) for name, value in arguments.items()}
    if isinstance(arguments, list):
        return [map_arrays(change, value) for value in arguments]
    is_floats = isinstance(arguments, np.ndarray) and arguments.dtype.kind == "f"
    return change(arguments) if is_floats else arguments
