from collections.abc import Sequence
from typing import TypeAlias

from .._types import Floats, Ints
from . import Run
from .data import Objects

_Model: TypeAlias = tuple[Floats, str, float, int, bool]
_Cube: TypeAlias = tuple[int, Floats, Floats, list[int]]

max_samples: int

def cluster(
    objects: Objects,
    model: _Model,
    beta: float,
    min_support: float,
    distinct: bool,
    apriori: bool,
    max_subspaces: int,
    run: Run,
) -> tuple[list[tuple[_Cube, Ints, Floats, float]], Ints, bool]: ...
def membership(objects: Objects, model: _Model, cubes: Sequence[_Cube], run: Run) -> Floats: ...
def predict(objects: Objects, model: _Model, cubes: Sequence[_Cube], run: Run) -> Ints: ...
