"""Python threads that call at once. Without the GIL, they also overlap outside the core."""

import pickle
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

import usc_native as usc
from robustness.calls import ALGORITHMS, blobs

THREADS = 4


def at_once(work):
    start = Barrier(THREADS)

    def wait_and_work(thread):
        start.wait()
        return work(thread)

    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(wait_and_work, range(THREADS)))


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this Python has a GIL")
def test_the_import_leaves_the_gil_off():
    script = "import sys, usc_native; print(sys._is_gil_enabled())"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "False"


@pytest.mark.parametrize("name", ALGORITHMS)
def test_threads_cluster_the_same_data(name):
    def labels(data, thread):
        options = {"random_state": thread % 2, "n_threads": 1 + thread // 2}
        return ALGORITHMS[name](data, progress=lambda *_: None, **options).labels.tolist()

    # Nothing has read this yet, so the threads also race to fill whatever it keeps.
    shared = blobs(45)
    expected = [labels(blobs(45), thread) for thread in range(2)]
    assert at_once(lambda thread: labels(shared, thread)) == expected * 2


@pytest.mark.parametrize("fit", [usc.subspace_clustering, usc.gaussian_mixture])
def test_threads_use_the_same_result(fit):
    data = blobs(100)
    result = fit(data, random_state=0)

    def use(_):
        copy = pickle.loads(pickle.dumps(result))
        found = [result.membership(data), result.denoise(data).mean, copy.score_samples(data)]
        return np.column_stack(found).tolist(), str(result.summary())

    for found in at_once(lambda thread: [use(thread) for _ in range(5)]):
        assert found == [use(0)] * 5
