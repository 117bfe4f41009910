"""The base of all results."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from ._data.arrays import frozen
from ._text import escaped


@dataclass(frozen=True, eq=False, repr=False)
class Frozen:
    """A result whose arrays are read-only, after unpickling too."""

    def __post_init__(self) -> None:
        self.__setstate__({field.name: getattr(self, field.name) for field in fields(self)})

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            object.__setattr__(
                self, name, frozen(value) if isinstance(value, np.ndarray) else value
            )

    def _repr_html_(self) -> str:
        """What a notebook shows: the summary, if there is one."""
        text = self.summary() if hasattr(self, "summary") else repr(self)
        return f"<pre>{escaped(text)}</pre>"
