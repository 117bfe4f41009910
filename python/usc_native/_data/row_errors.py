"""Errors that know which row they are about, so that a reader of parts can renumber it."""

from __future__ import annotations


class RowError(Exception):
    """Reads "`problem` at row `row``rest`"."""

    def __init__(self, problem: str, row: int, rest: str = "") -> None:
        super().__init__(problem, row, rest)
        self.problem, self.row, self.rest = problem, row, rest

    def at(self, place: str) -> str:
        """The message, with other words for the row."""
        return f"{self.problem} at {place}{self.rest}"

    def __str__(self) -> str:
        return self.at(f"row {self.row}")


class RowValueError(RowError, ValueError):
    pass


class RowTypeError(RowError, TypeError):
    pass
