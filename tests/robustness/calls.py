"""A call of each algorithm that suits the data below, for tests that treat them all alike."""

from functools import partial

import numpy as np

import usc_native as usc

ALGORITHMS = {
    call.func.__name__: call
    for call in [
        partial(usc.subspace_clustering),
        partial(usc.gaussian_mixture),
        partial(usc.hypercube_clustering, width=1.5),
        partial(usc.proclus, k=3, average_dimensions=2),
        partial(usc.fdbscan, eps=2),
        partial(usc.k_means, k=3),
        partial(usc.k_median, k=3, n_init=1),
        partial(usc.k_center, k=3, n_init=1),
        partial(usc.k_center_bicriteria, k=3, epsilon=1),
        partial(usc.k_center_constant_factor, k=3, epsilon=1),
        partial(usc.stability, cluster=lambda points: points[:, 0] > 5, n_worlds=5),
    ]
}


def blobs(n, d=4):
    rng = np.random.default_rng(0)
    samples = 10.0 * rng.integers(3, size=(n, 1, 1)) + rng.normal(size=(n, 2, d))
    return usc.UncertainData.from_samples(samples)


def all_labels(data, **options):
    return [call(data, random_state=0, **options).labels.tolist() for call in ALGORITHMS.values()]
