"""Times every public function from each kind of data, checks its answer and reports peak memory.

    python bench/survey.py
    python bench/survey.py --calls k_means --kinds gaussian --shapes 1000000x16 --threads 1 2

Each case runs in a process of its own. MB is the most that the process grew during the call. The
command fails if an answer is wrong. It needs Linux, pandas and scikit-learn.
"""

import argparse
import importlib
import itertools
import multiprocessing
import os
import re
import signal
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from survey_inputs import AWKWARD, KINDS, REAL, SAMPLED, Input, Shape, make_input, real_input
from timing import best_time

SUBSPACE_CALLS = ("subspace_clustering", "weighted_subspaces", "hypercube_clustering", "proclus")
CALLS = (
    *("construct", "from_frame", "standardize", "sample"),
    *("k_means", "k_means_unassigned", "k_median", "k_median_certified", "k_center"),
    *("k_center_bicriteria", "k_center_constant_factor", "expected_median", "expected_center"),
    *("gaussian_mixture", "denoise", "fdbscan", "stability", "metrics"),
    *SUBSPACE_CALLS,
)
# These spend a second or so on any but the smallest input, whatever its kind.
SLOW_CALLS = ("k_median_certified", "k_center_bicriteria", "k_center_constant_factor")
# Every kind meets every number of rows, though not in every shape. Beyond 100 rows, the slow calls
# get only a shape's first kind.
GRID = {
    Shape(100, 16, 10): KINDS,
    Shape(100, 1000, 10): ("gaussian", "samples"),
    Shape(100, 2, 1000): ("weighted",),
    Shape(10_000, 2, 10): KINDS,
    Shape(10_000, 16, 10): ("missing", "covariance", "intervals", "samples", *AWKWARD),
    Shape(500, 10_000, 1): ("points", "correlated"),
    Shape(10_000, 1000, 1): ("samples",),
    Shape(10_000, 2, 1000): ("samples",),
    Shape(1_000_000, 2, 4): ("weighted", "missing", "covariance", "intervals", "samples", "ragged"),
    Shape(1_000_000, 16, 4): ("points", "gaussian", "correlated", "skewed", "limits"),
}
REAL_CALLS = ("k_means", "k_median", "k_center", "gaussian_mixture", "denoise", *SUBSPACE_CALLS)
MOST_VALUES = 2 * 10**8
ROW = "{:>9} {:>6} {:>5} {:<13} {:<24} {:>7} {:>9} {:>6} {:>9} {:>9} {:>9}  {}"


def _megabytes(field: str) -> float:
    status = Path("/proc/self/status").read_text()
    return int(re.findall(rf"{field}:\s*(\d+)", status)[0]) / 1000


def _run_case(call: str, given: Input, threads: int, limit: float, report: Connection) -> None:
    os.environ["OMP_NUM_THREADS"] = str(threads)  # For the calls that have no n_threads.
    # The library uses one thread in a process that forked after importing it.
    from survey_calls import CALLS, Case, WrongAnswerError

    def timed(step: str, work: Callable[[], Any]) -> Any:
        Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
        before = _megabytes("VmRSS")
        signal.setitimer(signal.ITIMER_REAL, limit)
        seconds, result = best_time(work, 1)
        signal.setitimer(signal.ITIMER_REAL, 0)
        grown = _megabytes("VmHWM") - before
        if repeats := min(5, int(limit / 200 / seconds)):
            seconds = min(seconds, best_time(work, repeats)[0])
        report.send({step: f"{1000 * seconds:,.{1 if seconds < 0.1 else 0}f}"})
        report.send({f"{step} MB": f"{max(grown, 0):,.0f}"})
        return result

    try:
        CALLS[call](Case(given, threads, timed))
        report.send({"verdict": "ok"})
    except WrongAnswerError as error:
        report.send({"verdict": f"WRONG: {error}"})
    except ValueError as error:
        report.send({"verdict": f"refused: {error}"})


def measure(call: str, given: Input, threads: int, limit: float) -> dict[str, str]:
    """Each step's milliseconds and megabytes, and the verdict."""
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    process = context.Process(target=_run_case, args=(call, given, threads, limit, writer))
    process.start()
    process.join()
    stopped = process.exitcode == -signal.SIGALRM
    figures = {"verdict": f"over {limit:g} s" if stopped else f"WRONG: exit {process.exitcode}"}
    while reader.poll():
        figures |= reader.recv()
    return figures


def shape_from(text: str) -> Shape:
    rows, columns, samples = (*map(int, text.split("x")), 10)[:3]
    return Shape(rows, columns, samples)


def cases(options: argparse.Namespace) -> Iterator[tuple[Shape, str, Input, str]]:
    """Cases that share an input follow each other, so that it is made once."""
    for name in REAL if not options.shapes else ():
        if name in options.kinds:
            given = real_input(name)
            shape = Shape(len(given.means), given.means.shape[1], 1)
            yield from ((shape, name, given, call) for call in options.calls if call in REAL_CALLS)
    grid = dict.fromkeys(options.shapes, KINDS) if options.shapes else GRID
    for shape, kinds in grid.items():
        for kind in kinds:
            if kind not in options.kinds or shape.rows > options.most_rows:
                continue
            if shape.values(kind) > MOST_VALUES:
                print(f"left out, as too large: {kind} at {shape}", file=sys.stderr)
                continue
            spare = not options.shapes and shape.rows > 100 and kind != kinds[0]
            wanted = [call for call in options.calls if not (spare and call in SLOW_CALLS)]
            for subspaces, calls in itertools.groupby(wanted, SUBSPACE_CALLS.__contains__):
                given = make_input(shape, kind, subspaces, options.seed)
                yield from ((shape, kind, given, call) for call in calls)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--calls", nargs="+", choices=CALLS, default=CALLS, metavar="CALL")
    parser.add_argument("--kinds", nargs="+", choices=KINDS + REAL, default=KINDS + REAL)
    parser.add_argument("--shapes", nargs="+", type=shape_from, metavar="ROWSxCOLUMNS[xSAMPLES]")
    parser.add_argument("--most-rows", type=int, default=sys.maxsize)
    parser.add_argument("--threads", nargs="+", type=int, default=[2])
    parser.add_argument("--limit", type=float, default=20, help="seconds for each step")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()

    for module in ("pandas", "narwhals.stable.v2", "narwhals._pandas_like.namespace"):
        importlib.import_module(module)  # Once, and not in every case.
    warnings.filterwarnings("ignore", "values are missing")
    heads = (
        "rows",
        "d",
        "s",
        "kind",
        "call",
        "threads",
        "ms",
        "MB",
        "predict",
        "to_frame",
        "save+load",
        "",
    )
    print(ROW.format(*heads), flush=True)
    started, wrong = time.perf_counter(), 0
    for shape, kind, given, call in cases(options):
        for threads in options.threads:
            figures = measure(call, given, threads, options.limit)
            wrong += figures["verdict"].startswith("WRONG")
            size = (f"{shape.rows:,}", shape.columns, shape.samples if kind in SAMPLED else "")
            cells = [
                figures.get(x, "")
                for x in ("fit", "fit MB", "predict", "to_frame", "save", "verdict")
            ]
            print(ROW.format(*size, kind, call, threads, *cells), flush=True)
    print(f"{wrong} wrong, in {time.perf_counter() - started:.0f} s")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
