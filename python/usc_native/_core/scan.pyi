from .._types import Floats
from . import Run

def all_finite(values: Floats, run: Run) -> bool: ...
