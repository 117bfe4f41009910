"""What rows and columns are called. Results keep it, so that they can speak in the user's terms."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._types import Ints
from .arrays import frozen


@dataclass(frozen=True, eq=False)
class Schema:
    n_features: int
    # None if the user named no columns.
    given_names: tuple[str, ...] | None = None
    given_ids: NDArray[Any] | None = None

    @classmethod
    def checked(
        cls, shape: tuple[int, ...], feature_names: Iterable[str] | None, ids: ArrayLike | None
    ) -> Schema:
        names = None if feature_names is None else tuple(map(str, feature_names))
        if names is not None:
            if isinstance(feature_names, str) or len(names) != shape[1]:
                raise ValueError(f"feature_names must be a list of {shape[1]} names")
            if repeated := [name for name, count in Counter(names).items() if count > 1]:
                raise ValueError(f"feature_names has {repeated[0]!r} more than once")
        row_ids = None if ids is None else frozen(np.array(ids))
        if row_ids is not None and row_ids.shape != shape[:1]:
            raise ValueError(f"ids has the shape {row_ids.shape}, for {shape[0]} objects")
        return cls(shape[1], names, row_ids)

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.given_names or tuple(f"x{j}" for j in range(self.n_features))

    def take(self, rows: Ints) -> Schema:
        if self.given_ids is None:
            return self
        return replace(self, given_ids=frozen(self.given_ids[rows]))

    def require_same_columns(self, new: Schema) -> None:
        """Refuse new data whose columns are not the ones that were fitted."""
        if new.n_features != self.n_features:
            raise ValueError(
                f"data has {new.n_features} columns, but {self.n_features} were fitted"
            )
        if self.given_names and new.given_names and self.given_names != new.given_names:
            raise ValueError(
                f"data has the columns {list(new.given_names)}, but {list(self.given_names)} "
                "were fitted; pass the same columns in the same order"
            )
