"""The longest that Ctrl-C would wait, in each long call on large inputs.

A timer raises a signal every 20 ms, and the longest gap between two runs of its handler is the
longest wait. Gaps are in processor time on one thread, so a busy machine does not widen them.
"""

import argparse
import contextlib
import signal
import time
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

import usc_native as usc


def longest_wait(call: Callable[[], object], seconds: float) -> float:
    """Run `call` for at most about `seconds`, and return the longest time between signals."""
    times = [time.process_time()]

    def note(*_: object) -> None:
        times.append(time.process_time())
        if times[-1] - times[0] > seconds:
            signal.setitimer(signal.ITIMER_REAL, 0)
            raise KeyboardInterrupt

    signal.signal(signal.SIGALRM, note)
    signal.setitimer(signal.ITIMER_REAL, 0.02, 0.02)
    with contextlib.suppress(KeyboardInterrupt):
        call()
    signal.setitimer(signal.ITIMER_REAL, 0)
    return float(np.diff([*times, time.process_time()]).max())


def calls(data: usc.UncertainData) -> dict[str, Callable[..., object]]:
    return {
        "subspace_clustering": partial(usc.subspace_clustering, data),
        "hypercube_clustering": partial(usc.hypercube_clustering, data, 8),
        "proclus": partial(usc.proclus, data, 100, 2),
        "fdbscan": partial(usc.fdbscan, data, 20 * data.shape[1] ** 0.5),
        "k_means": partial(usc.k_means, data, 300),
        "k_means, unassigned": partial(usc.k_means, data, 30, assigned=False, certify=True),
        "k_median": partial(usc.k_median, data, 30, certify=True),
        "k_center": partial(usc.k_center, data, 30, certify=True),
        "k_center_bicriteria": partial(usc.k_center_bicriteria, data, 30),
        "k_center_constant_factor": partial(usc.k_center_constant_factor, data, 30),
        "expected_cost": partial(usc.expected_cost, data, data.mean[:30], "center"),
        "stability": partial(usc.stability, data, lambda points: points[:, 0].astype(int)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--columns", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=10, help="how long each call may run")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    data, _ = usc.datasets.make_uneven_errors(options.rows, options.columns, random_state=0)
    for name, call in calls(data).items():
        wait = longest_wait(partial(call, random_state=0, n_threads=1), options.seconds)
        print(f"{name:26}{wait:6.2f} s", flush=True)


if __name__ == "__main__":
    main()
