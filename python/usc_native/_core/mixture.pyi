from collections.abc import Callable
from typing import TypeAlias

from .._types import Floats, Ints
from . import Run
from .data import Objects

# Weights, means and covariances.
_Parameters: TypeAlias = tuple[Floats, Floats, Floats]
# The model, its log-likelihood, the number of steps, and whether they converged.
_Fit: TypeAlias = tuple[Model, float, int, bool]

most_components: int

class Sums:
    def __add__(self, other: Sums) -> Sums: ...

class Options:
    def __init__(
        self,
        columns: int,
        components: int | None,
        family: tuple[bool, bool] | None,
        starts: int | None,
        shrinkage: float | None,
        init: _Parameters | None,
    ) -> None: ...

class Model:
    def memberships(self, objects: Objects, run: Run) -> Floats: ...
    def label(self, objects: Objects, run: Run) -> tuple[Ints, Floats, Floats]: ...
    def denoise(self, objects: Objects, run: Run) -> tuple[Floats, Floats, Floats | None]: ...
    def draw(self, count: int, run: Run) -> Floats: ...
    def parameters(self) -> _Parameters: ...
    def family(self) -> tuple[bool, bool]: ...
    def parameter_count(self) -> float: ...
    def sums(self, objects: Objects, run: Run) -> Sums: ...
    def refined_by(self, sums_of: Callable[[Model], Sums], max_iter: int, tol: float) -> _Fit: ...

def search_size(columns: int, components: int) -> int: ...
def object_weights(objects: Objects) -> Floats: ...
def start(
    objects: Objects, rows: Ints, weights: Floats, total: float, options: Options, run: Run
) -> tuple[Model, dict[int, float]]: ...
def fit(
    objects: Objects,
    rows: Ints,
    weights: Floats,
    options: Options,
    max_iter: int,
    tol: float,
    run: Run,
) -> tuple[_Fit, dict[int, float], Ints, Floats]: ...
