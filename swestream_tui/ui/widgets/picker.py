"""Lists with a cursor."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Generic, TypeVar

from textual import events, on
from textual.binding import BindingType
from textual.message import Message

from swestream_tui.ui.figures import Column, Table
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import Line, Part, line
from swestream_tui.ui.widgets.canvas import Pane

T = TypeVar("T")
WHEEL = 3


class Scroller(Pane, can_focus=True):
    """The keys and the wheel that every list and text shares."""

    BINDINGS: ClassVar[list[BindingType]] = [
        key("j,down", "step(1)", "", "down"),
        key("k,up", "step(-1)", "", "up"),
        key("pagedown,ctrl+d", "page(1)", "", "a page down"),
        key("pageup,ctrl+u", "page(-1)", "", "a page up"),
        key("g,home", "seek(0)", "", "to the top"),
        key("G,end", "seek(1)", "", "to the end"),
    ]

    async def action_step(self, by: int) -> None:
        raise NotImplementedError

    async def action_seek(self, share: float) -> None:
        raise NotImplementedError

    async def action_page(self, by: int) -> None:
        await self.action_step(by * max(self.inner[1] - 1, 1))

    async def on_mouse_scroll_down(self) -> None:
        await self.action_step(WHEEL)

    async def on_mouse_scroll_up(self) -> None:
        await self.action_step(-WHEEL)


class Cursored(Scroller):
    class Moved(Message):
        pass

    @property
    def position(self) -> int:
        raise NotImplementedError

    async def action_pick(self, position: int) -> None:
        await self.action_step(position - self.position)

    def row(self, content: Line, width: int, position: int) -> Line:
        """A row does not depend on where the cursor is, unless it has it, so a move repaints only two."""
        if position != self.position:
            return line(" ", content).fit(width).styled("", f"pick({position})")
        return line(("▌", "accent"), content).fit(width).styled("cursor" if self.has_focus else "band")

    @on(events.Click)
    async def _open_on_double_click(self, event: events.Click) -> None:
        if event.chain == 2 and 0 < event.y < self.size.height - 1:
            await self.run_action("screen.open")


class Picker(Cursored, Generic[T]):
    """A table of items that are all in memory."""

    def __init__(
        self,
        title: str,
        columns: Sequence[Column],
        cells: Callable[[T, Table], dict[str, Part]],
        identity: Callable[[T], object],
        id: str,
        empty: str = "",
        headed: bool = False,
    ) -> None:
        """The cursor stays with the item of the same `identity` when the items change."""
        super().__init__(title, id)
        self.items: Sequence[T] = ()
        self.index = 0
        self.empty = empty
        self._columns, self._cells, self._identity, self._headed = columns, cells, identity, headed
        self._top = 0

    @property
    def current(self) -> T | None:
        return self.items[self.index] if self.items else None

    @property
    def position(self) -> int:
        return self.index

    def fill(self, items: Sequence[T], index: int | None = None) -> None:
        if index is None:
            keys, wanted = [self._identity(item) for item in items], self.current and self._identity(self.current)
            index = keys.index(wanted) if wanted in keys else self.index
        self.items, self.index = items, max(min(index, len(items) - 1), 0)
        self.redraw()

    async def action_step(self, by: int) -> None:
        before = self.index
        self.fill(self.items, max(self.index + by, 0))
        if self.index != before:
            self.post_message(self.Moved())

    async def action_seek(self, share: float) -> None:
        await self.action_step(round(share * (len(self.items) - 1)) - self.index)

    def extent(self) -> tuple[int, int, int]:
        return self._top, self.inner[1] - self._headed, len(self.items)

    def body(self, width: int, height: int) -> Sequence[Line]:
        if not self.items:
            return [row for text in self.empty.split("\n") for row in line((text, "dim")).wrap(width)]
        table, height = Table(self._columns, width - 1), height - self._headed
        self._top = max(min(self._top, self.index, len(self.items) - height), self.index - height + 1, 0)
        shown = enumerate(self.items[self._top : self._top + height], self._top)
        rows = [self.row(table.row(self._cells(item, table)), width, at) for at, item in shown]
        return [line(" ", table.heading), *rows] if self._headed else rows
