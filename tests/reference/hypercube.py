"""The paper's algorithm by brute force: every subspace of every medoid, from every sample pair."""

import itertools
import math

import numpy as np

from reference.circles import shorter_way

MASK = 2**64 - 1
INCREMENT = 0x9E3779B97F4A7C15


def uniforms(seed):
    """The core's SplitMix64 stream, so that both sides draw the same medoids."""

    def mix(z):
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        return z ^ z >> 31

    state = mix(mix(seed + INCREMENT & MASK))
    while True:
        state = state + INCREMENT & MASK
        yield (mix(state) >> 11) * 2.0**-53


def draw_medoids(weights, min_support, stream):
    wanted = math.ceil(2 * weights.sum() / min_support - 1e-9)
    if wanted >= np.count_nonzero(weights):
        return np.flatnonzero(weights).tolist()
    drawn, left = set(), weights.copy()
    while len(drawn) < wanted:
        cumulative = np.cumsum(left)
        medoid = int(np.searchsorted(cumulative, next(stream) * cumulative[-1], side="right"))
        if medoid in drawn:
            left[list(drawn)] = 0
        drawn.add(medoid)
    return sorted(drawn)


def padded(samples, weights=None):
    """Ragged samples as an (n, s, d) array, and their (n, s) weights."""
    depth = max(map(len, samples))
    values = np.full((len(samples), depth, samples[0].shape[1]), np.nan)
    masses = np.zeros((len(samples), depth))
    for i, own in enumerate(samples):
        values[i, : len(own)] = own
        masses[i, : len(own)] = 1 / len(own) if weights is None else weights[i]
    return values, masses


def near_pairs(values, medoid_values, width, periods=None):
    """[column, object, its sample, the medoid's sample]"""
    gaps = shorter_way(values[:, :, None] - medoid_values, periods)
    return np.moveaxis(np.abs(gaps) <= width, -1, 0).copy()


def degrees_in(near, masses, medoid_masses, subspace, threshold, binary):
    probability = (near[list(subspace)].all(axis=0) @ medoid_masses * masses).sum(axis=1)
    counted = (probability >= threshold - 1e-11) & (probability > 0)
    return counted * (1.0 if binary else probability)


def clustering(
    samples,
    weights,
    width,
    *,
    support,
    partition,
    min_support,
    seed,
    beta=0.25,
    min_prob=0.5,
    eps_prob=0.1,
    periods=None,
):
    """A list of (medoid, subspace, every object's degree), with repeats."""
    values, masses = padded(samples, weights)
    if support == "expectation":
        known = ~np.isnan(values) * masses[:, :, None]
        with np.errstate(invalid="ignore"):
            values = (np.nansum(values * known, axis=1) / known.sum(axis=1))[:, None]
        masses = np.ones((len(values), 1))
    threshold = {"expectation": 1, "min_prob": min_prob, "exact": eps_prob}[support]
    present, chances = np.ones(len(values)), np.ones(len(values))

    def options_of(medoid):
        near = near_pairs(values, values[medoid], width, periods)
        columns = np.flatnonzero(~np.isnan(values[medoid]).all(axis=0)).tolist()
        for size in range(1, len(columns) + 1):
            for subspace in itertools.combinations(columns, size):
                degrees = degrees_in(
                    near, masses, masses[medoid], subspace, threshold, support != "exact"
                )
                degrees[medoid] = 1
                yield subspace, degrees

    options, clusters, stream = {}, [], uniforms(seed)
    while True:
        candidates = []
        for medoid in draw_medoids(chances, min_support, stream):
            if medoid not in options:
                options[medoid] = list(options_of(medoid))
            for subspace, degrees in options[medoid]:
                if (total := degrees @ present) >= min_support - 1e-9:
                    quality = total / beta ** len(subspace)
                    candidates.append((quality, medoid, subspace, degrees * present))
        if not candidates:
            return clusters
        best = max(candidate[0] for candidate in candidates)
        ties = [candidate[1:] for candidate in candidates if candidate[0] >= best * (1 - 1e-12)]
        clusters.append(min(ties, key=lambda tie: (-len(tie[1]), tie[0], tie[1])))
        degrees = clusters[-1][2]
        if partition:
            present[degrees > 0] = chances[degrees > 0] = 0
        chances -= degrees
        chances[chances <= 1e-9] = 0
