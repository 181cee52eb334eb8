"""Tables, bars and numbers, as lines."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from swestream_tui.ui.lines import Line, Part, Span, line

ROOMY = 100
_LEVELS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Column:
    name: str
    width: int
    right: bool = False
    grow: int = 0
    """Its share of the room that is left over."""
    needs: int = 0
    """It is left out of a table narrower than this."""
    label: str | None = None


class Table:
    def __init__(self, columns: Sequence[Column], width: int) -> None:
        gap = 2 if width >= ROOMY else 1
        shown = [column for column in columns if width >= column.needs]
        spare = max(width - sum(column.width + gap for column in shown) + gap, 0)
        shares = sum(column.grow for column in shown) or 1
        self.widths = {column.name: column.width + spare * column.grow // shares for column in shown}
        self._columns, self._gap = shown, Span(" " * gap)

    @property
    def heading(self) -> Line:
        return self.row({each.name: (each.name if each.label is None else each.label, "dim") for each in self._columns})

    def row(self, cells: Mapping[str, Part]) -> Line:
        spans: list[Span] = []
        for each in self._columns:
            spans += (*line(cells.get(each.name, "")).fit(self.widths[each.name], each.right).spans, self._gap)
        return Line(tuple(spans[:-1]))


def bar(parts: Iterable[tuple[float, str]], width: int, track: str = "─") -> Line:
    """Shares side by side, each in its style. None that is above zero vanishes."""
    drawn, reached, used = [], 0.0, 0
    for share, style in parts:
        reached += share
        cells = min(max(round(reached * width) - used, share > 0), width - used)
        drawn.append(("━" * cells, style))
        used += cells
    return line(*drawn, (track * (width - used), "faint"))


def gauge(share: float, width: int) -> Line:
    return bar([(share, "bad" if share >= 0.9 else "warn" if share >= 0.75 else "teal")], width)


def sparkline(values: Sequence[float], height: int = 1, top: float = 0, style: str = "ok") -> list[Line]:
    """From the top row down. It is scaled to `top`, or else to the highest value."""
    highest = top or max(values, default=0) or 1
    eighths = [math.ceil(value / highest * height * 8) for value in values]

    def cell(level: int, row: int) -> tuple[str, str]:
        if level > row * 8:
            return _LEVELS[min(level - row * 8, 8) - 1], style
        return (" ", "") if row else (_LEVELS[0], "faint")

    return [line(*(cell(level, row) for level in eighths)) for row in reversed(range(height))]


def number(value: int, style: str = "") -> tuple[str, str]:
    """A zero is only a dot, so that the eye finds what is not."""
    return (f"{value:,}", style) if value else ("·", "faint")


def percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


def short(value: float) -> str:
    for limit, unit in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= limit:
            return f"{value / limit:.{1 if value < 10 * limit else 0}f}{unit}"
    return f"{value:.0f}"


def choices(labels: Mapping[str, Part], chosen: str, action: str, width: int = 1000) -> Line:
    """A row of tabs. A click on one runs `action` with its key. The chosen one is always in sight."""
    tabs = [
        line(" ", label, " ").styled("chosen" if key == chosen else "", f"{action}({key!r})")
        for key, label in labels.items()
    ]
    position, first = list(labels).index(chosen) if chosen in labels else 0, 0
    while first < position and line(*tabs[first : position + 2]).width >= width:
        first += 1
    return line("…" if first else "", *tabs[first:]).clip(width)
