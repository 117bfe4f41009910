from .._types import Bools, Ints
from . import Run
from .data import Objects

def fdbscan(
    objects: Objects, eps: float, min_samples: int, threshold: float, run: Run
) -> tuple[Ints, Bools]: ...
