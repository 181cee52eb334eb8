"""Choosing one of many by typing a part of it."""

from collections.abc import Awaitable, Callable, Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from swestream_tui.domain.errors import SwestreamError
from swestream_tui.domain.text import plain
from swestream_tui.ui.figures import Column
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import Line, line
from swestream_tui.ui.widgets.canvas import Canvas
from swestream_tui.ui.widgets.picker import Picker

Choose = Callable[[str], Awaitable[None]]


class Menu(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("escape", "dismiss", ""),
        key("down", "step(1)", ""),
        key("up", "step(-1)", ""),
        Binding("ctrl+x", "forget", priority=True),
    ]

    def __init__(
        self,
        title: str,
        about: str,
        options: Mapping[str, Line],
        verb: str,
        choose: Choose,
        forget: Choose | None = None,
    ) -> None:
        """`options` has the look of each value. With `forget`, one can be taken off the list."""
        super().__init__()
        self._title, self._about, self._verb, self._choose, self._forget = title, about, verb, choose, forget
        self._options, self._input = dict(options), Input(placeholder="type to narrow the list", compact=True)
        columns = [Column("", 10, grow=1)]
        self._list = Picker[str]("", columns, lambda name, _: {"": self._options[name]}, str, "options", "No match.")
        self._list.can_focus = False
        self._outcome = Label(id="outcome", classes="failed")

    def compose(self) -> ComposeResult:
        keys = line(
            (f" enter {self._verb} ", "chosen", "screen.open"), "  ", (" esc cancel ", "band", "screen.dismiss")
        )
        keys += line(("   ↑↓ choose" + ("   ctrl+x forget" if self._forget else ""), "dim"))
        with Vertical(id="dialog", classes="menu") as dialog:
            dialog.border_title = Content(plain(self._title))
            yield Label(Content(plain(self._about)), id="about")
            yield Horizontal(Label("find"), self._input, classes="field")
            yield from (self._list, self._outcome, Canvas(lambda *_: [keys], id="buttons"))

    def on_mount(self) -> None:
        self._list.styles.height = min(len(self._options), max(self.app.size.height - 14, 1)) + 2
        self.set_focus(self._input)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        words = self._input.value.lower().split()
        self._list.fill([name for name in self._options if all(word in name.lower() for word in words)], 0)

    async def on_input_submitted(self) -> None:
        await self.action_open()

    async def action_step(self, by: int) -> None:
        await self._list.action_step(by)

    async def action_open(self) -> None:
        if (name := self._list.current) is not None:
            try:
                await self._choose(name)
            except SwestreamError as error:
                self._outcome.update(Content(plain(str(error))))
                self._outcome.display = True
            else:
                self.dismiss()

    async def action_forget(self) -> None:
        if self._forget and (name := self._list.current) is not None:
            await self._forget(name)
            del self._options[name]
            self.on_input_changed()
