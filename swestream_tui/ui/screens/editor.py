"""Editing a statement, with the checks for leaks running as it is typed."""

import asyncio
import os
import subprocess
import tempfile
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import TextArea

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.review import Finding
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import plain
from swestream_tui.store import drafts
from swestream_tui.store.database import Database
from swestream_tui.store.drafts import Draft
from swestream_tui.ui import terminal
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import Line, line
from swestream_tui.ui.widgets.canvas import Canvas

PAUSE_SECONDS = 0.3


class Editor(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+s", "save"),
        Binding("ctrl+r", "revert"),
        Binding("ctrl+o", "open_outside"),
        key("escape", "leave", ""),
    ]

    def __init__(
        self, db: Database, task: Task, draft: str, at_line: int, save: Callable[[str], Awaitable[None]]
    ) -> None:
        super().__init__()
        self._stored = TextArea(plain(task.statement.text)).text
        self.area = TextArea(draft or self._stored, show_line_numbers=True, compact=True)
        self._db, self._subject, self._at_line, self._save = db, task, at_line, save
        self._checks, self._buttons = Canvas(id="checks"), Canvas(self._keys, id="buttons")

    def compose(self) -> ComposeResult:
        with Vertical(id="editor") as frame:
            frame.border_title = Content(plain(f"Statement of {self._subject.candidate.id}"))
            yield from (self.area, self._checks, self._buttons)

    def on_mount(self) -> None:
        self.set_focus(self.area)
        self.area.move_cursor((self._at_line - 1, 0))
        self.on_text_area_changed()

    def on_text_area_changed(self) -> None:
        self._buttons.redraw()
        self.run_worker(self._check, exclusive=True)  # type: ignore[arg-type]

    async def action_save(self) -> None:
        self.workers.cancel_node(self)
        if self._is_edited:
            await self._keep(self.area.text)  # In case saving is refused.
            await self._save(self.area.text)
        await self._keep("")
        self.dismiss()

    async def action_leave(self) -> None:
        await self._keep(self.area.text if self._is_edited else "")
        self.dismiss()

    def action_revert(self) -> None:
        self._put(self._stored)

    async def action_open_outside(self) -> None:
        self._put(await terminal.lend(self.app, partial(_in_own_editor, self.area.text)))

    def _put(self, text: str) -> None:
        """An edit like any other, so ctrl+z takes it back."""
        self.area.replace(text, (0, 0), self.area.document.end)

    @property
    def _is_edited(self) -> bool:
        return self.area.text != self._stored

    async def _keep(self, draft: str) -> None:
        await drafts.keep(self._db, Draft.STATEMENT, self._subject.candidate.id, draft)

    async def _check(self) -> None:
        await asyncio.sleep(PAUSE_SECONDS)
        await self._keep(self.area.text if self._is_edited else "")
        task = replace(self._subject, statement=replace(self._subject.statement, text=self.area.text))
        failed = await asyncio.to_thread(_failures, task)
        rows = [
            line(("✗ ", "bad"), (f"line {each.lines[0]}: " if each.lines else "", "dim"), each.message)
            for each in failed
        ]
        rows = rows or [line(("✓ the checks find nothing wrong", "ok"))]
        self._checks.show(lambda width, _: [row for each in rows for row in each.wrap(width)])

    def _keys(self, width: int, height: int) -> Sequence[Line]:
        save = (" ctrl+s save and review again ", "chosen", "screen.save")
        if not self._is_edited:
            return [
                line(
                    save,
                    "  ",
                    (" esc cancel ", "band", "screen.leave"),
                    "  ",
                    (" ctrl+o $EDITOR ", "band", "screen.open_outside"),
                )
            ]
        leave, revert = (" esc keep as a draft ", "band", "screen.leave"), (" ctrl+r revert ", "band", "screen.revert")
        return [line(save, "  ", leave, "  ", revert)]


def _in_own_editor(text: str) -> str:
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "statement.md")
        file.write_text(text, encoding="utf-8")
        if status := subprocess.run(["sh", "-c", f'{editor} "$1"', "sh", file]).returncode:
            raise InputError(f"{editor} ended with status {status}, so the text is as it was.")
        return plain(file.read_text(encoding="utf-8-sig", errors="replace"))


def _failures(task: Task) -> list[Finding]:
    from swestream_tui.checks import statement_findings

    return [finding for finding in statement_findings(task) if not finding.passed]
