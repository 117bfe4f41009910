"""Ctrl-C ends each long call, and leaves the library usable."""

import signal
import time
from functools import partial

import numpy as np
import pytest

import usc_native as usc
from robustness.calls import ALGORITHMS, blobs

RNG = np.random.default_rng(0)
NOISE = usc.UncertainData.from_gaussian(RNG.random((40_000, 60)), 0.1)

# Each would run for several seconds or more.
LONG_CALLS = {
    "subspace_clustering": partial(usc.subspace_clustering, NOISE, n_clusters=200),
    "hypercube_clustering": partial(usc.hypercube_clustering, NOISE, 0.5),
    "proclus": partial(usc.proclus, NOISE, 1000, 30),
    "fdbscan": partial(usc.fdbscan, NOISE, 2.5),
    "k_means": partial(usc.k_means, NOISE, 100, n_init=10**6),
    "k_median": partial(usc.k_median, NOISE, 100, n_init=10**6),
    "k_center": partial(usc.k_center, NOISE, 100, n_init=10**6),
    "k_center_bicriteria": partial(usc.k_center_bicriteria, NOISE, 100),
    "k_center_constant_factor": partial(usc.k_center_constant_factor, NOISE, 100),
    "stability": partial(usc.stability, NOISE, lambda points: points.argmax(1), n_worlds=2000),
    "expected_cost": partial(usc.expected_cost, NOISE, NOISE.mean[:5000], "median"),
}


@pytest.fixture
def _ctrl_c_soon():
    before = signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, 0.15)
    yield
    signal.setitimer(signal.ITIMER_PROF, 0)
    signal.signal(signal.SIGPROF, before)


@pytest.mark.native
@pytest.mark.usefixtures("_ctrl_c_soon")
@pytest.mark.parametrize("name", LONG_CALLS)
def test_ctrl_c(name):
    # Processor time, unlike the clock's, does not stretch on a busy machine.
    start = time.thread_time()
    with pytest.raises(KeyboardInterrupt):
        LONG_CALLS[name](n_threads=2, random_state=0)
    assert time.thread_time() - start < 1.15
    assert usc.k_means([[0], [2], [9]], 2).cost == 2


@pytest.mark.parametrize("name", ALGORITHMS)
def test_an_error_in_the_progress_callback_ends_the_call(name):
    call = partial(ALGORITHMS[name], blobs(30), random_state=0)
    expected = call().labels
    with pytest.raises(ZeroDivisionError):
        call(progress=lambda done, total: done / 0)
    assert (call().labels == expected).all()
