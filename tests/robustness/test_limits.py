"""The limits that docs/limits.md states, and sizes that overflow 32 bits."""

from functools import partial

import numpy as np
import pytest

import usc_native as usc
from robustness.calls import ALGORITHMS, blobs

TALL = np.zeros((100_000, 1))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (partial(usc.subspace_clustering, TALL, n_clusters=1001), "n_clusters .* at most 1,000"),
        (partial(usc.hypercube_clustering, TALL, 1, n_samples=2049), "at most 2,048"),
        (partial(usc.proclus, TALL, 1001, 1), "k must be at most 1,000"),
        (partial(usc.k_means, TALL, 10**6 + 1), "k must be at most 1,000,000"),
        (partial(usc.k_median, TALL.T, 1001), "k must be at most 1,000"),
        (partial(usc.k_center, TALL, 2, n_init=10**6 + 1), "n_init must be at most 1,000,000"),
        (partial(usc.stability, TALL, np.ravel, n_worlds=2001), "n_worlds must be at most 2,000"),
        (partial(usc.datasets.make_subspace_clusters, 10**6, 1000), "at most 2,147,483,647"),
        (partial(usc.fdbscan, TALL, 10**400), "eps is too large"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_hypercube_clustering_refuses_before_it_allocates():
    data = usc.UncertainData.from_gaussian(TALL, 1)
    with pytest.raises(ValueError, match="GB"):
        usc.hypercube_clustering(data, 1, n_samples=2048)


@pytest.mark.parametrize("name", ALGORITHMS)
def test_an_absurd_thread_count_is_capped(name):
    call = partial(ALGORITHMS[name], blobs(30), random_state=0)
    assert (call(n_threads=10**9).labels == call(n_threads=1).labels).all()


@pytest.mark.native
def test_more_than_2_to_the_31_sample_pairs_around_a_medoid():
    n, s = 520, 2048
    assert n * s * s > 2**31
    data = usc.UncertainData.from_intervals(np.zeros((n, 1)), np.ones((n, 1)))
    result = usc.hypercube_clustering(data, 2, n_samples=s, min_support=1.0, random_state=0)
    assert [cluster.support for cluster in result.clusters] == [n]


@pytest.mark.native
@pytest.mark.parametrize(("threshold", "labels"), [(0.7, [0, 0]), (0.8, [-1, -1])])
def test_more_than_2_to_the_31_sample_pairs_between_two_objects(threshold, labels):
    # Two uniform values from 0 to 1 are within 0.5 of each other with probability 0.75.
    samples = np.random.default_rng(0).random((2, 50_000, 1))
    data = usc.UncertainData.from_samples(samples)
    assert usc.fdbscan(data, 0.5, min_samples=2, threshold=threshold).labels.tolist() == labels
