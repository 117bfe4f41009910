"""What is raised when no plan serves every object."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

from .._data import Schema
from .._text import counted, listing
from .constraints import object_names


class InfeasibleError(ValueError):
    """No plan was found that serves every object within its reach and the capacities.

    Attributes
    ----------
    objects : list
        The ids or row labels, or else the row numbers, of those that the best attempt left out.
    proved : bool
        Whether it is proved that there is no such plan.
    """

    def __init__(self, message: str, objects: Sequence[Hashable], proved: bool) -> None:
        super().__init__(message)
        self.objects, self.proved = list(objects), proved

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.objects, self.proved)


def infeasible(
    schema: Schema, k: int, rows: list[int], proved: bool, capacity: bool
) -> InfeasibleError:
    names = object_names(schema)
    objects = [row if names is None else names[row] for row in rows]
    plan = f"no plan with {counted(k, 'center')}"
    goal = "serves every object within the capacities" if capacity else "reaches every object"
    verdict = (
        f"{plan} {goal}, and that is proved"
        if proved
        else f"{plan} was found that {goal}; it is not proved that there is none, so more "
        "effort may find one"
    )
    shown = ("" if names else "row " if len(rows) == 1 else "rows ") + listing(
        [repr(x) for x in objects], 10
    )
    message = f"{verdict}. {counted(len(rows), 'object')} could not be served: {shown}"
    return InfeasibleError(message, objects, proved)
