"""Runs ELKI 0.7.1, as in Debian's ``elki`` package. It needs a JDK."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

JAR = Path("/usr/share/java/elki.jar")


@dataclass(frozen=True)
class ElkiRun:
    """One run: its own timing of the algorithm alone, and each cluster's rows and columns."""

    seconds: float
    clusters: list[tuple[NDArray[np.int64], list[int]]]


def _read_clusters(folder: Path) -> list[tuple[NDArray[np.int64], list[int]]]:
    texts = [path.read_text() for path in sorted(folder.iterdir()) if path.stem != "settings"]
    ids = [np.array(re.findall(r"^ID=(\d+)", text, re.M), dtype=np.int64) for text in texts]
    # Ids go on counting from one run to the next.
    first_id = np.concatenate(ids).min()
    clusters = []
    for text, own in zip(texts, ids, strict=True):
        if "noise flag: true" not in text:
            columns = re.findall(r"\d+", "".join(re.findall(r"Dimensions: \[.*\]", text)))
            clusters.append((np.sort(own - first_id), [int(j) - 1 for j in columns]))
    return clusters


def run_elki(jar: Path, rows: NDArray[np.float64], options: str, runs: int) -> list[ElkiRun]:
    """Run an algorithm several times in one JVM. ``SEED`` in `options` becomes the run's number."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # ELKI reads longer numbers as text.
        np.savetxt(folder / "rows.txt", rows, "%.15g")
        command = [
            *("java", "-cp", str(jar), str(Path(__file__).with_name("RepeatElki.java")), str(runs)),
            *("-dbc.in", "rows.txt", "-time", "-evaluator", "NoAutomaticEvaluation"),
            *("-resulthandler", "ResultWriter", "-out", "SEED", *options.split()),
        ]
        log = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
        milliseconds = re.findall(r"runtime: (\d+) ms", log.stdout)
        if len(milliseconds) != runs:
            raise RuntimeError(f"ELKI failed:\n{log.stdout}{log.stderr}")
        return [
            ElkiRun(int(time) / 1000, _read_clusters(folder / str(run)))
            for run, time in enumerate(milliseconds)
        ]
