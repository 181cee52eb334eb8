"""The chosen point in full, with the keys that settle it, above the list of them all."""

from collections.abc import Sequence

from swestream_tui.ui.desk.points import Kind, Point
from swestream_tui.ui.figures import Column, Table
from swestream_tui.ui.lines import BLANK, Line, Part, joined, line
from swestream_tui.ui.widgets.picker import Picker

_COLUMNS = (Column("name", 17), Column("summary", 10, grow=1))
SUMMARY_ROWS = 3


class PointList(Picker[Point]):
    def __init__(self) -> None:
        super().__init__("", _COLUMNS, _cells, lambda point: point.name, "points")

    async def action_page(self, by: int) -> None:
        """The list is short, and it is the evidence that one wants to page through."""
        await self.run_action(f"screen.scroll({2 * by})")

    def extent(self) -> tuple[int, int, int]:
        return 0, 0, 0

    def body(self, width: int, height: int) -> Sequence[Line]:
        point, self.footnote = self.current, BLANK
        if point is None:
            return super().body(width, height)
        room = min(SUMMARY_ROWS, max(height - 1, 1))
        author = f" ({point.finding.author})" if point.finding and point.finding.author != "rules" else ""
        name = (f" {point.name.capitalize()}{author}: ", point.look[1] if point.kind is Kind.DOUBT else "bold")
        said = line(point.look, name, point.summary).wrap(width)
        said = [*said[: room - 1], line(*said[room - 1 :]).clip(width), *[BLANK] * room][:room]
        offers = [
            line(
                (f" {key} ", "band bold accent" if at or point.kind is not Kind.DOUBT else "chosen"), f" {label}"
            ).styled("", f"app.simulate_key({key!r})")
            for at, (key, label) in enumerate(point.offers)
        ]
        listed = height - room - 2
        looks = [
            line(each.look).styled("cursor" if at == self.index else "", f"pick({at})")
            for at, each in enumerate(self.items)
        ]
        hidden = listed < len(self.items)
        self.footnote = joined([("j/k", "bold accent"), joined(looks[:24], " ")], " ") if hidden else BLANK
        rows = [line(("─" * width, "faint")), *super().body(width, listed)] if listed > 0 else []
        return [*said, joined(offers), *rows]


def _cells(point: Point, table: Table) -> dict[str, Part]:
    return {"name": line(point.look, f" {point.name}"), "summary": (point.summary, "dim")}
