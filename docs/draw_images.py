"""Redraws every image of the manual. It needs the extra ``bench``.

    python docs/draw_images.py [--data DIR] [--no-paper]

An image that directly follows a page's example is that example's figure. The paper's experiments
take a few minutes, and the one on real data is redrawn only with ``--data``.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from PIL import Image

import usc_native as usc

DOCS = Path(__file__).resolve().parent
EXAMPLE = re.compile(r"^```python\n(.*?)^```\s*(?:!\[[^]]*\]\((images/[^)]+)\))?", re.M | re.S)


def save(name: str) -> None:
    """Save the current figure, with a palette, which makes the file a third of the size."""
    plt.savefig(DOCS / name, dpi=110)
    Image.open(DOCS / name).convert("RGB").quantize(256).save(DOCS / name, optimize=True)


def draw_examples(page: Path) -> None:
    examples, namespace = EXAMPLE.findall(page.read_text("utf-8")), {"__name__": "example"}
    if any(image for _, image in examples):
        for source, image in examples:
            exec(source, namespace)
            if image:
                save(image)
            plt.close("all")


def draw_star_field() -> None:
    """Three clusters among 12,000 simulated field stars, each with errors of its own."""
    rng = np.random.default_rng(0)
    groups = [np.column_stack([rng.lognormal(-0.3, 0.6, 12_000), rng.normal(0, 4, (12_000, 2))])]
    for size, center, slant in (
        (400, [1.9, -2.4, 1.5], 0.6),
        (150, [1.1, 2.5, 2.8], -0.5),
        (60, [2.6, 0.8, -2.2], 0),
    ):
        covariance = [[0.002, 0, 0], [0, 0.09, 0.09 * slant], [0, 0.09 * slant, 0.09]]
        groups.append(rng.multivariate_normal(center, covariance, size))
    truth = np.vstack(groups)
    errors = rng.lognormal(-2.5, 0.6, (len(truth), 1)) * [0.8, 1, 1]
    names = ["parallax [mas]", "pmra [mas / yr]", "pmdec [mas / yr]"]
    stars = usc.UncertainData.from_gaussian(rng.normal(truth, errors), errors, feature_names=names)
    result = usc.subspace_clustering(stars, random_state=0)
    _, (left, right) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    usc.plot.scatter(result, stars, [1, 2], ax=left)
    usc.plot.cluster(result, stars, 1, [1, 0], ax=right)
    right.set_title("")
    save("images/field.png")
    plt.close("all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, help="as for bench/paper_figures.py")
    parser.add_argument("--no-paper", action="store_true", help="skip the paper's experiments")
    args = parser.parse_args()
    plt.switch_backend("agg")
    draw_star_field()
    # Examples may write files.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for page in sorted(DOCS.glob("*.md")):
            draw_examples(page)
    if not args.no_paper:
        data = ["--data", args.data] if args.data else []
        subprocess.run([sys.executable, DOCS.parent / "bench/paper_figures.py", *data], check=True)


if __name__ == "__main__":
    main()
