from collections.abc import Sequence

from .._types import Floats, Ints
from . import Run

def fit(
    points: Floats, k: int, total_dimensions: int, run: Run
) -> tuple[Ints, Floats, list[list[int]], list[float]]: ...
def predict(
    points: Floats,
    centers: Floats,
    dimensions: Sequence[Sequence[int]],
    radii: Sequence[float],
    run: Run,
) -> Ints: ...
