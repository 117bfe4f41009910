"""Redoes figures 5 to 12 of "Subspace Clustering for Uncertain Data", and prints their numbers.

python bench/paper_figures.py [--data DIR]

Figure 12 needs the real sets in ``DIR/opensubspace``, and is left as it is without them.
``--only`` repeats some experiments, and draws the others from their saved results.
"""

import argparse
import math
from collections.abc import Sequence
from pathlib import Path

import matplotlib.pyplot as plt
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

from paper_experiments import EXPERIMENTS, METHODS, SWEEPS, VARIANTS, run_real_set, run_sweep
from public_data import REAL_SETS

ROOT = Path(__file__).parents[1]
# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLORS = {
    "Exp": "#56b4e9",
    "MinProb": "#009e73",
    "Exact": "#0072b2",
    "UK": "#e69f00",
    "PROCLUS": "#cc79a7",
    "subspace_clustering": "#000000",
}
MARKERS = dict(zip(COLORS, "v^osDx", strict=True))
SCALING_FIGURES = {"size": 8, "columns": 9, "subspace": 10, "noise": 11}

Results = dict[str, pd.DataFrame]


def means(records: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A row for each setting and a column for each method."""
    return records.pivot_table(measure, "x", "method", sort=False)[list(METHODS)]


def draw_lines(axes: Axes, records: pd.DataFrame, measure: str, label: str) -> None:
    """Partitioning variants are dotted, as in the paper."""
    for method, values in means(records, measure).items():
        family = str(method).split("-")[0]
        style = ":" if str(method).endswith("-P") else "-"
        axes.plot(values, style, color=COLORS[family], marker=MARKERS[family], ms=4, label=method)
    axes.set(xlabel=label, xticks=records["x"].unique())
    axes.grid(alpha=0.25)
    if measure == "seconds":
        low, high = (math.log10(seconds) for seconds in axes.dataLim.intervaly)
        decades = 10 ** math.floor(low), 10 ** math.ceil(high)
        axes.set(yscale="log", ylim=decades, ylabel="seconds, one thread")
        axes.tick_params(which="minor", labelleft=False)
    else:
        axes.set(ylim=(0, 1.04), ylabel="recall F1" if measure == "f1" else "precision F1")


def draw_bars(axes: Axes, table: pd.DataFrame, label: str) -> None:
    """A group of bars for each row. Partitioning variants are pale."""
    width = 0.85 / len(table.columns)
    for place, (method, values) in enumerate(table.items()):
        positions = [row - 0.425 + (place + 0.5) * width for row in range(len(table))]
        alpha = 0.45 if str(method).endswith("-P") else 1
        color = COLORS[str(method).split("-")[0]]
        axes.bar(positions, values, width, color=color, alpha=alpha, label=method)
    axes.set_xticks(range(len(table)), table.index)
    axes.set(ylim=(0, 1.04), ylabel=label)


def panels(rows: int, columns: int) -> tuple[Figure, Sequence[Axes]]:
    """A figure of the manual's width."""
    size = (9, 0.8 + 2.5 * rows)
    figure, axes = plt.subplots(rows, columns, figsize=size, layout="constrained")
    return figure, list(axes.flat)


def save(figure: Figure, path: Path) -> None:
    """Save a figure with one legend for all its panels."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    figure.legend(
        entries.values(), entries.keys(), loc="outside lower center", ncols=5, frameon=False
    )
    figure.savefig(path, dpi=90)
    plt.close(figure)
    # A palette makes the file a third of the size.
    Image.open(path).convert("RGB").quantize(256).save(path, optimize=True)


def draw(results: Results, folder: Path) -> None:
    """Write the manual's pictures."""
    figure, axes = panels(2, 2)
    by_pdf = means(results["pdf"], "f1")
    for panel, number, suffix in zip(axes, (5, 6), ("-P", "-NP"), strict=False):
        draw_bars(panel, by_pdf[[name for name in VARIANTS if name.endswith(suffix)]], "recall F1")
        panel.set_title(f"Figure {number}: {'non-' * (number == 6)}partitioning")
    draw_lines(axes[2], results["overlap"], "f1", SWEEPS["overlap"].label)
    axes[2].set_title("Figure 7: overlap")
    draw_lines(axes[3], results["decoys"], "precision", SWEEPS["decoys"].label)
    axes[3].set_title("Added: the decoys of figure 2")
    save(figure, folder / "paper-variants.png")

    figure, axes = panels(len(SCALING_FIGURES), 3)
    for row, (name, number) in enumerate(SCALING_FIGURES.items()):
        for column, measure in enumerate(("f1", "precision", "seconds")):
            draw_lines(axes[3 * row + column], results[name], measure, SWEEPS[name].label)
        axes[3 * row].set_title(f"Figure {number}", loc="left")
    save(figure, folder / "paper-scaling.png")

    if not results.keys() >= set(REAL_SETS):
        return
    figure, axes = panels(2, 2)
    for panel, name in zip(axes, REAL_SETS, strict=True):
        draw_bars(panel, means(results[name], "f1").rename("{:.0%}".format), "class F1")
        panel.set(title=f"Figure 12: {name}", xlabel="uncertainty")
    save(figure, folder / "paper-real-data.png")


def report(results: Results) -> None:
    """Print the means behind the figures, and the margins that the paper quotes."""
    for name, records in results.items():
        for measure in records.columns.intersection(["f1", "precision", "clusters", "seconds"]):
            print(f"\n{name}: {measure}\n{means(records, measure).round(3).to_string()}")
        if warned := records["warnings"].astype(bool).sum():
            print(f"{warned} of {len(records)} runs gave a warning, such as of a work limit")
    margins = {
        (name, ours): {peer: (f1[ours] - f1[peer]).mean() for peer in ("UK-means", "PROCLUS")}
        for name in SCALING_FIGURES
        for f1 in [means(results[name], "f1")]
        for ours in ("MinProb-NP", "Exact-NP")
    }
    print(f"\nmean lead in recall F1\n{pd.DataFrame(margins).T.round(3).to_string()}")


def main() -> None:
    """Run the experiments, and draw the figures once all have results."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path)
    parser.add_argument("--only", nargs="*", choices=EXPERIMENTS)
    parser.add_argument("--results", type=Path, default=ROOT / "build" / "paper_figures")
    parser.add_argument("--images", type=Path, default=ROOT / "docs" / "images")
    args = parser.parse_args()
    for folder in (args.results, args.images):
        folder.mkdir(parents=True, exist_ok=True)
    paths = {name: args.results / f"{name}.csv" for name in (EXPERIMENTS if args.data else SWEEPS)}
    if not paths.keys() >= set(args.only or ()):
        parser.error("the real sets need --data")
    for name in paths if args.only is None else args.only:
        print(f"running {name}", flush=True)
        records = run_sweep(SWEEPS[name]) if name in SWEEPS else run_real_set(args.data, name)
        pd.DataFrame(records).to_csv(paths[name], index=False)
    if missing := [name for name, path in paths.items() if not path.exists()]:
        print(f"the figures still need: {' '.join(missing)}")
        return
    results = {name: pd.read_csv(path) for name, path in paths.items()}
    draw(results, args.images)
    report(results)


if __name__ == "__main__":
    main()
