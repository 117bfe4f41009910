from .._types import Floats, Ints
from . import Run
from .centers import Metric, Objective
from .data import Objects

class Proposal:
    @property
    def centers(self) -> Floats: ...

class Survey: ...

class SearchInParts:
    def __init__(
        self,
        sample: Objects,
        population: int,
        objective: Objective,
        metric: Metric,
        k: int,
        starts: int,
        run: Run,
    ) -> None: ...
    @property
    def proposal(self) -> Proposal: ...
    @property
    def survey(self) -> Survey: ...
    @property
    def solved_on_sample(self) -> bool: ...
    def search(self, drawn: Objects, weights: Floats | None, run: Run) -> None: ...
    def step(self, sums: Floats) -> bool: ...

def random_rows(population: int, count: int, seed: int) -> Ints: ...
def sample_size(k: int, dimensions: int) -> int: ...
def draw_by_cost(
    part: Objects,
    first_row: int,
    rough: Proposal,
    known: Survey,
    run: Run,
) -> tuple[Ints, Floats]: ...
def step_sums(part: Objects, proposal: Proposal, run: Run) -> Floats: ...
def tally(
    part: Objects, proposal: Proposal, run: Run
) -> tuple[Ints, Floats, float, float | None]: ...
