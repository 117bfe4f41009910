"""Forks, threads, other OpenMP users, exit and lack of memory.

A failure here may hang or kill the interpreter, so each test runs in a process of its own.
"""

import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent

import pytest

PRELUDE = """
import os, threading, time
import numpy as np
import usc_native as usc
from robustness.calls import ALGORITHMS, all_labels, blobs
"""


def output_of(script):
    paths = [str(Path(__file__).parents[1]), *sys.path]
    done = subprocess.run(
        [sys.executable, "-c", PRELUDE + dedent(script)],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OMP_NUM_THREADS": "2"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
def test_a_forked_child_gets_the_same_results():
    script = """
        import signal
        data, large = blobs(100), blobs(50_000)
        expected = all_labels(data), large.sample(4, 0).sum()
        if os.fork() == 0:
            signal.alarm(200)
            print((all_labels(data, n_threads=2), large.sample(4, 0).sum()) == expected, flush=True)
            os._exit(0)
        print(os.wait()[1], all_labels(data) == expected[0])
    """
    assert output_of(script) == ["True", "0", "True"]


def test_python_threads_share_data_and_results():
    script = """
        from concurrent.futures import ThreadPoolExecutor
        data, new = blobs(100), blobs(20_000)
        fitted = usc.subspace_clustering(data, random_state=0)
        def work(threads):
            return all_labels(data, n_threads=threads), fitted.predict(new).tolist()
        expected = work(1)
        with ThreadPoolExecutor(4) as pool:
            print(*(found == expected for found in pool.map(work, [1, 2, 2, 3])))
    """
    assert output_of(script) == ["True"] * 4


@pytest.mark.native
def test_beside_the_openmp_of_scikit_learn():
    script = """
        from concurrent.futures import ThreadPoolExecutor
        from sklearn.cluster import KMeans
        from threadpoolctl import threadpool_limits
        data = blobs(50_000)
        def ours():
            return usc.k_means(data, 3, n_init=1, random_state=0).labels
        def theirs():
            return KMeans(3, n_init=1, random_state=0).fit_predict(data.mean)
        with ThreadPoolExecutor(2) as pool:
            found = [theirs(), ours(), *pool.map(lambda call: call(), [ours, theirs] * 2)]
        print(len(np.unique(np.transpose(found), axis=0)))
        with threadpool_limits(1):
            print(usc.build_info()["threads"])
    """
    assert output_of(script) == ["3", "1"]


@pytest.mark.native
@pytest.mark.parametrize("progress", ["None", "lambda *_: time.sleep(0.001)"])
def test_python_exits_while_a_daemon_thread_works(progress):
    script = f"""
        data, started = blobs(2000), threading.Event()
        def work():
            while True:
                usc.k_means(data, 20, n_init=1, progress={progress})
                started.set()
        threading.Thread(target=work, daemon=True).start()
        print(started.wait())
    """
    assert output_of(script) == ["True"]


@pytest.mark.native
@pytest.mark.skipif(sys.platform != "linux", reason="reads the address space's size from /proc")
def test_lack_of_memory_is_a_memory_error():
    script = """
        import resource
        small, large = blobs(100), blobs(3_000_000, 2)
        expected = all_labels(small)
        with open("/proc/self/statm") as sizes:
            used = int(sizes.read().split()[0]) * resource.getpagesize()
        limits = resource.getrlimit(resource.RLIMIT_AS)
        resource.setrlimit(resource.RLIMIT_AS, (used + 2**23, limits[1]))
        for name, call in ALGORITHMS.items():
            try:
                call(large)
            except MemoryError:
                continue
            print(name)
        resource.setrlimit(resource.RLIMIT_AS, limits)
        print(all_labels(small) == expected)
    """
    assert output_of(script) == ["True"]
