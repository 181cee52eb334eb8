"""A text that is read by line number, so that only what is on screen is ever styled."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from typing import Generic, NamedTuple, TypeVar

from swestream_tui.ui.lines import BLANK, Line

T = TypeVar("T")
SEARCH_STEP = 5000


class DocumentLine(NamedTuple):
    body: Line
    gutter: Line = BLANK
    """Stands before the first row. Rows that the body wraps into are indented as far."""
    fill: str = ""
    """The style of the whole row."""


class Document:
    length = 0
    follows = False
    """Whether it opens at its end, and stays there as it grows."""
    empty = "Nothing here yet."
    source: object = None
    """What it was made from. A pager keeps its place when given another of the same source."""

    def same_as(self, other: "Document") -> bool:
        return self.source is not None and self.source == other.source

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        raise NotImplementedError

    async def texts(self, start: int, count: int) -> Sequence[str]:
        return [entry.body.text for entry in await self.entries(start, count)]

    async def reload(self) -> None:
        """A document that grows learns its new length."""

    def locate(self, lines: Collection[int]) -> list[int]:
        """Where the lines that a finding cites, which count from 1, are in the document."""
        return [number - 1 for number in lines if 0 < number <= self.length]

    async def find(self, wanted: str, start: int) -> int | None:
        """The first line from `start` on that holds the text, in any case, going round at the end."""
        wanted = wanted.casefold()
        for begin, end in ((start, self.length), (0, start)):
            for first in range(begin, end, SEARCH_STEP):
                texts = await self.texts(first, min(SEARCH_STEP, end - first))
                if wanted in "\n".join(texts).casefold():
                    return first + next(at for at, text in enumerate(texts) if wanted in text.casefold())
                await asyncio.sleep(0)
        return None


class Page(Document):
    """Lines that are already styled."""

    def __init__(self, entries: Sequence[DocumentLine | Line] = (), empty: str = Document.empty) -> None:
        self._entries = [each if isinstance(each, DocumentLine) else DocumentLine(each) for each in entries]
        self.length, self.empty = len(self._entries), empty

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        return self._entries[start : start + count]


class Listed(Document, Generic[T]):
    """Items that are styled only when they are shown."""

    def __init__(self, items: Sequence[T], style: Callable[[T], DocumentLine], empty: str = Document.empty) -> None:
        self._items, self._style, self.source = items, style, items
        self.length, self.empty = len(items), empty

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        return [self._style(item) for item in self._items[start : start + count]]
