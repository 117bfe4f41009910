from .._types import Bools, Floats, Ints
from . import Run
from .data import Objects

def fdbscan(
    objects: Objects,
    eps: float,
    min_samples: int,
    threshold: float,
    weights: Floats | None,
    run: Run,
) -> tuple[Ints, Bools]: ...
