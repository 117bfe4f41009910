"""Type aliases that the whole package shares."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]
# Quoted, because naming numpy.random imports it.
RandomState: TypeAlias = "int | np.random.Generator | np.random.RandomState | None"
Progress: TypeAlias = bool | Callable[[int, int], object] | None
