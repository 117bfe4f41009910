from typing import ClassVar, TypeAlias, TypedDict, type_check_only

from .._types import Floats, Ints
from . import Run
from .data import Objects

class Metric:
    __members__: ClassVar[dict[str, Metric]]
    euclidean: ClassVar[Metric]
    manhattan: ClassVar[Metric]
    chebyshev: ClassVar[Metric]
    haversine: ClassVar[Metric]
    given: ClassVar[Metric]

class Objective:
    __members__: ClassVar[dict[str, Objective]]
    means: ClassVar[Objective]
    median: ClassVar[Objective]
    center: ClassVar[Objective]

class Placement:
    __members__: ClassVar[dict[str, Placement]]
    anywhere: ClassVar[Placement]
    locations: ClassVar[Placement]
    candidates: ClassVar[Placement]

class Method:
    __members__: ClassVar[dict[str, Method]]
    k_means: ClassVar[Method]
    k_median: ClassVar[Method]
    k_center: ClassVar[Method]
    k_center_bicriteria: ClassVar[Method]
    k_center_constant_factor: ClassVar[Method]

# The value, and its standard error if it was sampled.
_Cost: TypeAlias = tuple[float, float | None]

@type_check_only
class _Fit(TypedDict):
    centers: Floats
    center_indices: Ints
    labels: Ints
    distances: Floats
    loads: Floats
    cost: _Cost
    lower_bound: float | None
    guarantee: float | None
    solved_on_sample: bool
    epsilon_proved: bool | None
    obstacle: str

class Constraints:
    def __init__(
        self,
        fixed_places: Floats | None,
        fixed_sites: list[int],
        max_distance: float,
        capacities: Floats | None,
        demands: Floats | None,
    ) -> None: ...

# If no plan was found: the objects left out, whether that is proved, and whether for capacity.
_Infeasible: TypeAlias = tuple[list[int], bool, bool]

def solve(
    method: Method,
    objects: Objects,
    k: int,
    assigned: bool,
    metric: Metric,
    placement: Placement,
    candidates: Floats | None,
    starts: int,
    effort: float,
    certify: bool,
    epsilon: float | None,
    weights: Floats | None,
    constraints: Constraints,
    run: Run,
) -> _Fit | _Infeasible: ...
def expected_cost(
    objects: Objects,
    metric: Metric,
    centers: Floats,
    labels: Ints | None,
    objective: Objective,
    draws: int,
    weights: Floats | None,
    run: Run,
) -> _Cost: ...
def label_objects(
    objects: Objects,
    metric: Metric,
    centers: Floats,
    objective: Objective,
    run: Run,
) -> Ints: ...
def distances_to_centers(
    objects: Objects, metric: Metric, centers: Floats, objective: Objective, run: Run
) -> Floats: ...
