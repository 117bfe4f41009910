import numpy as np
from numpy.typing import NDArray

from .._types import Bools, Floats, Ints
from . import Run

class Objects:
    @property
    def mean(self) -> Floats: ...
    @property
    def std(self) -> Floats: ...
    def with_copies(self, copies: Floats) -> Objects: ...
    def with_periods(self, periods: Floats) -> Objects: ...
    def emptiest_places(self) -> Floats: ...
    def with_limits(self, sides: NDArray[np.int8], quantiles: Floats, run: Run) -> Objects: ...
    def with_counts(
        self, counts: Floats, exposure: Floats, links: Floats, prior_exposure: Floats
    ) -> Objects: ...

quantile_count: int

def fill_errors(
    location: Floats,
    below: Floats,
    above: Floats | None,
    limits: NDArray[np.int8] | None,
    knots: Floats,
    minus: Floats,
    plus: Floats,
    typical: Floats,
) -> None: ...
def fit_quantiles(
    detections: Floats, upper_limits: Floats, lower_limits: Floats, logarithms: bool
) -> Floats: ...
def count_moments(
    counts: Floats, exposure: Floats, links: Floats, prior_exposure: Floats
) -> tuple[Floats, Floats]: ...
def discrete(
    values: Floats,
    offsets: Ints,
    weights: Floats | None,
    presence: Floats | None,
    mean: Floats | None,
    std: Floats | None,
    run: Run,
) -> Objects: ...
def continuous(
    location: Floats,
    below: Floats,
    above: Floats | None,
    uniform: Bools,
    factors: Floats | None,
    presence: Floats | None,
    mean: Floats | None,
    std: Floats | None,
    run: Run,
) -> Objects: ...
def factor_correlations(matrices: Floats, run: Run) -> int | None: ...
def draw(objects: Objects, count: int, run: Run) -> Floats: ...
