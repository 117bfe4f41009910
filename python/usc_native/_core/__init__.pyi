from collections.abc import Callable

from . import centers as centers
from . import data as data
from . import density as density
from . import evaluation as evaluation
from . import hypercube as hypercube
from . import mixture as mixture
from . import partitioned as partitioned
from . import proclus as proclus
from . import scan as scan
from . import subspace as subspace

compiler: str

class Run:
    def __init__(
        self, seed: int = 0, threads: int = 0, progress: Callable[[int, int], object] | None = None
    ) -> None: ...
    @property
    def seed(self) -> int: ...

def active_backend() -> str: ...
def available_backends() -> list[str]: ...
def use_backend(name: str) -> None: ...
def built_with_openmp() -> bool: ...
def default_threads() -> int: ...
