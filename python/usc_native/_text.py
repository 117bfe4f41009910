"""Small tables and phrases, for reprs and messages."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real

# Colours are left to the notebook's theme. Not every notebook pads cells, and JupyterLab would
# break a word or a number anywhere.
_TEXT_CELL = "padding: 0.25em 0.6em; text-align: left; word-break: normal"
_NUMBER_CELL = "padding: 0.25em 0.6em; text-align: right; white-space: nowrap"


def counted(count: int, singular: str, plural: str | None = None) -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def listing(items: Sequence[str], limit: int = 12) -> str:
    """Items with commas between them, cut short if there are many."""
    if len(items) <= limit:
        return ", ".join(items)
    return f"{', '.join(items[:limit])} and {len(items) - limit:,} more"


def rounded(value: float, spread: float, digits: int = 3) -> str:
    """A value, down to the decimal place that shows `spread` with this many digits."""
    if 0 < spread < math.inf and 0 < abs(value) < math.inf:
        digits += max(0, math.floor(math.log10(abs(value))) - math.floor(math.log10(spread)))
        # Written again, so that 1200 does not come out as 1.2e+03.
        return f"{float(f'{value:.{min(digits, 15)}g}'):.15g}"
    return f"{value:,.0f}" if 1e5 <= abs(value) < 1e15 else f"{value:.5g}"


def with_spread(center: float, spread: float, digits: int = 3) -> str:
    return f"{rounded(center, spread, digits)} +/- {rounded(spread, spread, digits)}"


def _cell(value: object) -> str:
    if isinstance(value, Integral):
        return f"{int(value):,}"
    if isinstance(value, Real):
        number = float(value)
        return f"{number:,.0f}" if 1e3 <= abs(number) < 1e12 else f"{number:.4g}"
    return str(value)


@dataclass(frozen=True)
class Overview:
    """A heading, the first rows of a table and a few notes, as text or as HTML."""

    heading: str
    columns: Mapping[str, Sequence[object]]
    notes: Sequence[str] = ()

    def _grid(self) -> tuple[list[list[str]], list[bool]]:
        """The header and the rows, and which columns hold text; nothing if there are no rows."""
        columns = [[name, *map(_cell, cells)] for name, cells in self.columns.items() if len(cells)]
        is_text = [isinstance(cells[0], str) for cells in self.columns.values() if len(cells)]
        return [list(row) for row in zip(*columns, strict=True)], is_text

    def text(self) -> str:
        rows, is_text = self._grid()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.ljust if text else str.rjust for text in is_text]
        lines = [
            "  ".join(pad(x, width) for x, pad, width in zip(row, pads, widths, strict=True))
            for row in rows
        ]
        return "\n".join([self.heading, *(f"  {x}".rstrip() for x in (*lines, *self.notes))])

    def html(self) -> str:
        rows, is_text = self._grid()

        def line(tag: str, row: Sequence[str]) -> str:
            styles = (_TEXT_CELL if text else _NUMBER_CELL for text in is_text)
            cells = (
                f'<{tag} style="{style}">{escaped(x)}</{tag}>'
                for x, style in zip(row, styles, strict=True)
            )
            return f"<tr>{''.join(cells)}</tr>"

        table = ""
        if rows:
            body = "".join(line("td", row) for row in rows[1:])
            table = f"<table><thead>{line('th', rows[0])}</thead><tbody>{body}</tbody></table>"
        notes = "".join(f"<div>{escaped(note)}</div>" for note in self.notes)
        # The classes stop notebooks from reading dollar signs in names as mathematics.
        return (
            '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x: auto">'
            f"<div><strong>{escaped(self.heading)}</strong></div>{table}{notes}</div>"
        )


def escaped(text: str) -> str:
    from html import escape

    return escape(text)
