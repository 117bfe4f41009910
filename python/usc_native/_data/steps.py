"""The record of the transforms that data has been through. `preparation` replays it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from .periods import Periods
from .units import Unit


class Stage(NamedTuple):
    """The columns' names and units between two steps, as `Schema` holds them."""

    names: tuple[str, ...] | None
    units: tuple[Unit, ...] | None


@dataclass(frozen=True)
class Step:
    """Two steps are equal if they do the same to the numbers."""

    before: Stage = field(compare=False)


@dataclass(frozen=True)
class Rescale(Step):
    """From `rescale` or `to_units`."""

    factors: tuple[float, ...]
    offsets: tuple[float, ...]
    # Whether it only changes units, so that data which has units can do without it.
    converts: bool = field(compare=False)

    @property
    def columns(self) -> list[int]:
        """Those that it changes."""
        maps = zip(self.factors, self.offsets, strict=True)
        return [j for j, pair in enumerate(maps) if pair != (1, 0)]


@dataclass(frozen=True)
class Logarithm(Step):
    columns: tuple[int, ...]
    base: float


@dataclass(frozen=True)
class Standardize(Step):
    centers: tuple[float, ...]
    spreads: tuple[float, ...]


@dataclass(frozen=True)
class Wrap(Step):
    """From `with_period`."""

    periods: Periods
