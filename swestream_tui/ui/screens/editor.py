"""Editing a text beside what it is about, with checks running as it is typed."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import TextArea

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import plain
from swestream_tui.ui import terminal
from swestream_tui.ui.documents.base import Document
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import Line, line
from swestream_tui.ui.widgets.canvas import Canvas
from swestream_tui.ui.widgets.pager import Pager

PAUSE_SECONDS = 0.3


@dataclass(frozen=True)
class Editable:
    title: str
    file_name: str
    """What the user's own editor sees."""
    stored: str
    verb: str
    check: Callable[[str], Sequence[Line]]
    """What is to be said of a text. It may block."""
    keep: Callable[[str], Awaitable[None]]
    """Keeps a draft, or with an empty text removes it."""
    save: Callable[[str], Awaitable[None]]


class Editor(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save"),
        Binding("ctrl+r", "revert"),
        Binding("ctrl+o", "open_outside"),
        key("tab,shift+tab", "app.focus_next", ""),
        key("escape", "leave", ""),
    ]

    def __init__(self, subject: Editable, text: str, at_line: int, evidence: Document, evidence_line: int = 0) -> None:
        """It opens with `text`, or if that is empty with what is stored."""
        super().__init__()
        self._stored = TextArea(plain(subject.stored)).text
        self.area = TextArea(plain(text) or self._stored, show_line_numbers=True, compact=True)
        self.evidence = Pager("Evidence", "beside")
        self._subject, self._at_line, self._shown = subject, at_line, (evidence, evidence_line)
        self._checks, self._buttons = Canvas(id="checks"), Canvas(self._keys, id="buttons")

    def compose(self) -> ComposeResult:
        frame = Vertical(self.area, self._checks, id="editor")
        frame.border_title = Content(plain(self._subject.title))
        yield Container(frame, self.evidence, id="editing")
        yield self._buttons

    async def on_mount(self) -> None:
        self.set_focus(self.area)
        place = min((self._at_line - 1, 0), self.area.document.end)
        self.call_after_refresh(self.area.move_cursor, place, center=True)
        self.area.move_cursor(place)
        self.on_text_area_changed()
        await self.evidence.open_at(*self._shown)

    def on_text_area_changed(self) -> None:
        self._buttons.redraw()
        self.run_worker(self._check, exclusive=True)  # type: ignore[arg-type]

    async def action_save(self) -> None:
        self.workers.cancel_node(self)
        if self._is_edited:
            await self._subject.keep(self.area.text)  # In case saving is refused.
            await self._subject.save(self.area.text)
        await self._subject.keep("")
        self.dismiss()

    async def action_leave(self) -> None:
        self.workers.cancel_node(self)
        await self._subject.keep(self.area.text if self._is_edited else "")
        self.dismiss()

    def action_revert(self) -> None:
        self._put(self._stored)

    async def action_open_outside(self) -> None:
        self._put(await terminal.lend(self.app, partial(_in_own_editor, self._subject.file_name, self.area.text)))

    def _put(self, text: str) -> None:
        """An edit like any other, so ctrl+z takes it back."""
        self.area.replace(text, (0, 0), self.area.document.end)

    @property
    def _is_edited(self) -> bool:
        return self.area.text != self._stored

    async def _check(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        await self._subject.keep(self.area.text if self._is_edited else "")
        rows = await asyncio.to_thread(self._subject.check, self.area.text)
        self._checks.show(
            lambda width, _: [line(("─" * width, "faint")), *(row for each in rows for row in each.wrap(width))]
        )

    def _keys(self, width: int, height: int) -> Sequence[Line]:
        def hint(name: str, label: str, action: str) -> Line:
            return line((f" {name} ", "bold accent", action), (f"{label} ", "dim", action))

        shown = line((f" ctrl+s {self._subject.verb} ", "chosen", "screen.save"))
        hints = [
            hint("esc", "keep as a draft" if self._is_edited else "cancel", "screen.leave"),
            *([hint("ctrl+r", "revert", "screen.revert")] if self._is_edited else []),
            hint("ctrl+o", "$EDITOR", "screen.open_outside"),
            hint("tab", "evidence", "app.focus_next"),
            hint("ctrl+k", "cut the line", "app.simulate_key('ctrl+k')"),
        ]
        for each in hints:
            shown += each.styled("band") if (shown + each).width <= width else line()
        return [shown + line((" " * (width - shown.width), "band"))]


def _in_own_editor(name: str, text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, name)
        file.write_text(text, encoding="utf-8")
        if status := subprocess.run(["sh", "-c", f'{editor} "$1"', "sh", file]).returncode:
            raise InputError(f"{editor} ended with status {status}, so the text is as it was.")
        return plain(file.read_text(encoding="utf-8-sig", errors="replace"))
