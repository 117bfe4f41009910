"""Compiles and times bench/baseline/paper.cpp, the plain C++ rendering of the paper's Exact-NP."""

import functools
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

import usc_native as usc
from usc_native._data.pdfs import Discrete

ROOT = Path(__file__).resolve().parent.parent


class BaselineCluster(NamedTuple):
    """A cluster's medoid, support and sorted column numbers."""

    medoid: int
    support: float
    dimensions: tuple[int, ...]


@functools.cache
def _build() -> tempfile.TemporaryDirectory[str]:
    """The program's folder, which lasts as long as the cache."""
    folder = tempfile.TemporaryDirectory()
    source, program = ROOT / "bench/baseline/paper.cpp", Path(folder.name, "paper")
    compiler = os.environ.get("CXX", "c++")
    subprocess.run(
        [compiler, "-std=c++17", "-O3", "-I", ROOT / "cpp", source, "-o", program], check=True
    )
    return folder


def run_baseline(
    samples: ArrayLike, width: float = 6.0, seed: int = 0
) -> tuple[float, list[BaselineCluster]]:
    """Cluster with the paper's parameters, on one thread.

    Parameters
    ----------
    samples : (n, s, d) array
        For data that is given by s samples, `given_samples` returns them.
    width : float
    seed : int
        It draws the same medoids as `hypercube_clustering` with this `random_state`.

    Returns
    -------
    seconds : float
        The clustering alone, without compiling or reading the input.
    clusters : list of BaselineCluster
    """
    values = np.asarray(samples, dtype=np.float64)
    command = [os.path.join(_build().name, "paper"), *map(str, (*values.shape, width, seed))]
    output = subprocess.run(command, input=values.tobytes(), stdout=subprocess.PIPE, check=True)
    seconds, *lines = output.stdout.decode().splitlines()
    return float(seconds), [
        BaselineCluster(int(medoid), float(support), tuple(map(int, dimensions)))
        for medoid, support, *dimensions in map(str.split, lines)
    ]


def given_samples(data: usc.UncertainData) -> NDArray[np.float64]:
    """The (n, s, d) array behind data with equally many samples; `data.sample` would redraw."""
    assert isinstance(data._pdfs, Discrete)
    return data._pdfs.values.reshape(len(data), -1, data.shape[1])
