"""Shows a document of any length, wrapped."""

import asyncio
from collections.abc import Collection, Sequence
from typing import ClassVar

from textual.binding import BindingType

from swestream_tui.domain.errors import InputError
from swestream_tui.ui.documents.base import Document, DocumentLine, Page
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, joined, line
from swestream_tui.ui.screens.forms import Form, Text
from swestream_tui.ui.widgets.picker import Scroller

MOST_COPIED = 5000


class Pager(Scroller):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("slash", "find", "", "find text"),
        key("ctrl+n", "find_next", "", "find it again, further on"),
        key("y", "copy", "", "copy the text to the clipboard"),
    ]

    def __init__(self, title: str = "", id: str | None = None) -> None:
        super().__init__(title, id)
        self.document: Document = Page()
        self.following = False
        self.cited: Collection[int] = ()
        """Lines to stand out, from 0."""
        self._top = (0, 0)
        """A line, and a row among those that it wraps into."""
        self._rows: list[tuple[int, Line]] = []
        self._wanted, self._found = "", -1
        self._heading = -1
        """The line that starts the chosen section."""
        self._turn = asyncio.Lock()

    async def cite(self, document: Document, lines: Collection[int]) -> None:
        await document.reload()
        await self.open(document, document.locate(lines))

    async def open(self, document: Document, cited: Collection[int] = ()) -> None:
        async with self._turn:
            await document.reload()
            if document is not self.document:
                self.following, self._found = document.follows, -1
                self._top = self._top if document.same_as(self.document) else (0, 0)
                self.document = document
            self.cited, self._heading = cited, -1
            if cited:
                self._top = (max(min(cited) - self.inner[1] // 3, 0), 0)
            await self._lay_out(keep=min(cited, default=None))

    async def open_at(self, document: Document, heading: int) -> None:
        """With a section's heading at the top, or as near to it as the document's end allows."""
        async with self._turn:
            await document.reload()
            self.document, self.following, self.cited, self._found = document, False, (), -1
            self._heading, self._top = heading, (heading, 0)
            await self._lay_out()

    async def update(self) -> None:
        async with self._turn:
            await self.document.reload()
            await self._lay_out()

    async def on_resize(self) -> None:
        await self.update()

    async def action_step(self, by: int) -> None:
        async with self._turn:
            self.following = False
            await self._lay_out(by)

    async def action_seek(self, share: float) -> None:
        async with self._turn:
            self.following = self.document.follows and share == 1
            self._top = (round(share * self.document.length), 0)
            await self._lay_out()

    async def action_find(self) -> None:
        async def submit(values: dict[str, str]) -> None:
            self._wanted, self._found = values["text"], self._top[0] - 1
            await self.action_find_next()

        await self.app.push_screen(Form("Find", "ctrl+n finds the next.", [Text("text", self._wanted)], "find", submit))

    async def action_find_next(self) -> None:
        document = self.document
        found = await document.find(self._wanted, self._found + 1) if self._wanted else None
        if found is None:
            raise InputError(f"No line holds {self._wanted!r}.")
        if document is self.document:
            self.following, self._found = False, found
            await self.open(document, [found])

    async def action_copy(self) -> None:
        start = self._top[0] if self.document.length > MOST_COPIED else 0
        texts = await self.document.texts(start, MOST_COPIED)
        self.app.copy_to_clipboard("\n".join(texts))
        self.notify(f"Copied {len(texts):,} of {self.document.length:,} lines.", timeout=3)

    def extent(self) -> tuple[int, int, int]:
        return self._top[0], len({at for at, _ in self._rows}), self.document.length

    def body(self, width: int, height: int) -> Sequence[Line]:
        _, shown, total = self.extent()
        place = f"{self._rows[-1][0] + 1:,} of {total:,}" if self._rows and shown < total else ""
        self.footnote = joined([("following" if self.following and place else "", "accent"), (place, "dim")], " ")
        return [row for _, row in self._rows] if total else line((self.document.empty, "dim")).wrap(width)

    async def _lay_out(self, shift: int = 0, keep: int | None = None) -> None:
        """Moves by `shift` rows, but not past either end, nor so that line `keep` is out of sight."""
        (width, height), length = self.inner, self.document.length
        top, row = (length, 0) if self.following else (min(self._top[0], length), self._top[1])
        ahead = await self._wrapped(top, height + row + max(shift, 0), width)
        first = row + shift
        if first < 0 or len(ahead) < first + height:
            start = max(top - height + min(shift, 0), 0)
            behind = await self._wrapped(start, top - start, width, back=height - min(shift, 0))
            ahead, first = behind + ahead, first + len(behind)
        starts = [at for at, _ in ahead]
        if keep in starts[first + height - 1 :] and keep not in starts[first : first + height - 1]:
            first = starts.index(keep)
        first = max(min(first, len(ahead) - height), 0)
        self._rows = ahead[first : first + height]
        if self._rows:
            self._top = (starts[first], first - starts.index(starts[first]))
            at_end = starts[-1] == length - 1 and first + height >= len(ahead)
            self.following = self.document.follows and at_end and keep is None and (self.following or not self.cited)
        self.redraw()

    async def _wrapped(self, start: int, count: int, width: int, back: int = 0) -> list[tuple[int, Line]]:
        """Enough rows for `count` of them, from the first line on; or for `back` of them, from the last line up."""
        entries = list(enumerate(await self.document.entries(start, count), start))
        groups: list[list[tuple[int, Line]]] = []
        wanted = back or count
        for at, entry in reversed(entries) if back else entries:
            entry = entry._replace(fill="cursor") if at == self._heading and entry.fill else entry
            groups.append([(at, row) for row in _rows(entry, width, at in self.cited)])
            if (wanted := wanted - len(groups[-1])) <= 0:
                break
        return [row for group in (reversed(groups) if back else groups) for row in group]


def _rows(entry: DocumentLine, width: int, cited: bool) -> list[Line]:
    indent = entry.gutter.width
    rows = enumerate(entry.body.wrap(max(width - indent, 8)))
    drawn = [(BLANK.fit(indent) if at else entry.gutter) + row for at, row in rows]
    fill = "cited" if cited else entry.fill
    if fill == "cited":  # A mark as well as a colour.
        drawn = [line(("▌", "warn"), row.slice(1, len(row.text))) if row.text[:1] == " " else row for row in drawn]
    return [row.fit(width).styled(fill) for row in drawn] if fill else drawn
