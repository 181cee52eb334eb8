"""Dialogs. One that fails says why and keeps what was typed."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Label

from swestream_tui.domain.errors import SwestreamError
from swestream_tui.domain.text import one_line, plain
from swestream_tui.ui.figures import choices
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import Line, line
from swestream_tui.ui.widgets.canvas import Canvas

LONGEST = 4000


@dataclass(frozen=True)
class Text:
    name: str
    value: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Pick:
    name: str
    options: Sequence[str]
    value: str = ""


class Options(Canvas, can_focus=True):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("right,l,space", "turn(1)", "", "the next choice"),
        key("left,h", "turn(-1)", "", "the one before"),
    ]

    def __init__(self, field: Pick) -> None:
        super().__init__()
        self.value, self._options = field.value or field.options[0], list(field.options)

    def draw(self, width: int, height: int) -> Sequence[Line]:
        return [choices({option: option for option in self._options}, self.value, "choose", width)]

    def action_choose(self, value: str) -> None:
        self.value = value
        self.redraw()

    def action_turn(self, by: int) -> None:
        self.action_choose(self._options[(self._options.index(self.value) + by) % len(self._options)])


class Form(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "submit"),  # With priority it would overtake letters that a field has yet to take in.
        key("escape", "dismiss", ""),
        Binding("down,tab", "app.focus_next", priority=True),
        Binding("up,shift+tab", "app.focus_previous", priority=True),
    ]

    def __init__(
        self,
        title: str,
        about: str,
        fields: Sequence[Text | Pick],
        verb: str,
        submit: Callable[[dict[str, str]], Awaitable[None]],
        slow: bool = False,
    ) -> None:
        """A `slow` one goes on reading keys while it submits, so that escape can cancel it."""
        super().__init__()
        self._title, self._about, self._verb, self._submit, self._slow = title, about, verb, submit, slow
        self._inputs = {field.name: _input(field) for field in fields}
        self._outcome = Label(id="outcome")
        self._busy = False

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as dialog:
            dialog.border_title = Content(plain(self._title))
            yield Label(Content(plain(self._about)), id="about")
            for name, widget in self._inputs.items():
                yield Horizontal(Label(name, markup=False), widget, classes="field")
            yield self._outcome
            yield Canvas(self._keys, id="buttons")

    def on_mount(self) -> None:
        self.set_focus(next(iter(self._inputs.values()), None))

    def tell(self, text: str, failed: bool = False) -> None:
        self._outcome.update(Content(plain(text)))
        self._outcome.set_class(failed, "failed")
        self._outcome.display = True

    async def on_input_submitted(self) -> None:
        await self.action_submit()

    async def action_submit(self) -> None:
        if self._busy:
            return
        self._busy = True
        if self._slow:
            self.tell("Working…")
            self.run_worker(self._send())
        else:
            await self._send()

    async def _send(self) -> None:
        try:
            await self._submit({name: widget.value.strip() for name, widget in self._inputs.items()})
        except SwestreamError as error:
            self.tell(str(error), failed=True)
            self._busy = False
        else:
            if self.is_active:
                self.dismiss()

    def _keys(self, width: int, height: int) -> Sequence[Line]:
        keys = "   tab next field" if len(self._inputs) > 1 else ""
        if any(isinstance(widget, Options) for widget in self._inputs.values()):
            keys += "   ←→ choose"
        hints = (keys, "dim")
        submit, cancel = (
            (f" enter {self._verb} ", "chosen", "screen.submit"),
            (" esc cancel ", "band", "screen.dismiss"),
        )
        return [line(submit, "  ", cancel, hints)]


def _input(field: Text | Pick) -> Input | Options:
    if isinstance(field, Pick):
        return Options(field)
    return Input(one_line(field.value, LONGEST), field.hint, compact=True, max_length=LONGEST)


class Search(ModalScreen[None]):
    """One line at the foot of the screen, which reports its text as it is typed."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("down", "finish(True)"), key("escape", "finish(False)", "")]
    PAUSE_SECONDS = 0.2

    def __init__(self, value: str, hint: str, changed: Callable[[str], Awaitable[None]]) -> None:
        super().__init__()
        self._input, self._changed = Input(plain(value), hint, compact=True, max_length=300), changed

    def compose(self) -> ComposeResult:
        yield Horizontal(Label(" / "), self._input, id="search")

    def on_mount(self) -> None:
        self.set_focus(self._input)

    def on_input_changed(self) -> None:
        self.run_worker(self._report_soon, exclusive=True)  # type: ignore[arg-type]

    async def on_input_submitted(self) -> None:
        await self.action_finish(keep=True)

    async def action_finish(self, keep: bool) -> None:
        self.workers.cancel_node(self)
        self.dismiss()
        await self._changed(self._input.value.strip() if keep else "")

    async def _report_soon(self) -> None:
        await asyncio.sleep(self.PAUSE_SECONDS)
        await self._changed(self._input.value.strip())
