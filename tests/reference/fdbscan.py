"""FDBSCAN from its definition, with an n-by-n matrix."""

import numpy as np
from scipy.sparse.csgraph import connected_components

from reference.circles import shorter_way


def closeness(samples, weights, eps, periods=None):
    """The probability that each two objects are within eps, from lists of samples and weights."""
    atoms = np.concatenate(samples)
    close = (shorter_way(atoms[:, None] - atoms[None], periods) ** 2).sum(axis=2) <= eps**2
    owners = np.repeat(np.arange(len(samples)), [len(part) for part in samples])
    ownership = (owners == np.arange(len(samples))[:, None]) * np.concatenate(weights)
    return ownership @ close @ ownership.T


def clusters(probability, means, min_samples, threshold, periods=None, counts=1):
    """Labels and core flags."""
    near = (probability >= threshold * (1 - 1e-12)) | np.eye(len(means), dtype=bool)
    core = (near * counts).sum(axis=1) >= min_samples
    labels = np.full(len(means), -1)
    labels[core] = connected_components(near[core][:, core])[1]
    for i in np.flatnonzero(~core & (near & core).any(axis=1)):
        candidates = np.flatnonzero(near[i] & core)
        gaps = shorter_way(means[candidates] - means[i], periods)
        labels[i] = labels[candidates[(gaps**2).sum(axis=1).argmin()]]
    return labels, core
