from collections.abc import Sequence

from .._types import Floats, Ints
from . import Run
from .data import Objects

def fit(
    objects: Objects, k: int, total_dimensions: int, run: Run
) -> tuple[Ints, Floats, list[list[int]], list[float]]: ...
def predict(
    objects: Objects,
    centers: Floats,
    dimensions: Sequence[Sequence[int]],
    radii: Sequence[float],
    run: Run,
) -> Ints: ...
