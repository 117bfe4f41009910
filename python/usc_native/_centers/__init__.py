"""k-means, k-median and k-center on uncertain objects."""

from .cost import ExpectedCost, expected_cost
from .guaranteed import k_center_bicriteria, k_center_constant_factor
from .infeasible import InfeasibleError
from .methods import k_center, k_means, k_median
from .result import CenterResult

__all__ = [
    "CenterResult",
    "ExpectedCost",
    "InfeasibleError",
    "expected_cost",
    "k_center",
    "k_center_bicriteria",
    "k_center_constant_factor",
    "k_means",
    "k_median",
]
