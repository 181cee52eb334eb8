"""A git patch, with the line numbers of its files."""

import asyncio
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from swestream_tui.domain.patch import FilePatch, files_of
from swestream_tui.ui.documents import syntax
from swestream_tui.ui.documents.base import Document, DocumentLine
from swestream_tui.ui.lines import line

_HUNK = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_REMARKS = ("new file", "deleted file", "rename from", "copy from", "new mode", "GIT binary patch", "Binary files")
_SIGNS = {"+": ("ok", "added"), "-": ("bad", "removed"), " ": ("dim", "")}


class _Row(NamedTuple):
    source: int
    """Its line in the patch, from 1."""
    text: str
    number: int
    file: FilePatch


class Diff(Document):
    def __init__(self, patch: str, empty: str, first: Collection[str] = ()) -> None:
        """The files named in `first` are shown before the others."""
        self.empty, self.source, self._patch, self._first = empty, patch, patch, first
        self._rows: list[_Row] = []

    async def reload(self) -> None:
        if self._patch and not self._rows:
            self._rows = await asyncio.to_thread(_parse, self._patch, self._first)
            self.length = len(self._rows)

    def locate(self, lines: Collection[int]) -> list[int]:
        wanted = set(lines)
        return [at for at, row in enumerate(self._rows) if row.source in wanted] if wanted else []

    async def texts(self, start: int, count: int) -> Sequence[str]:
        return [row.text or row.file.path for row in self._rows[start : start + count]]

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        return [_entry(row) for row in self._rows[start : start + count]]


def _parse(patch: str, first: Collection[str]) -> list[_Row]:
    rows, source = [], 1
    for file in files_of(patch):
        syntax.lexer(syntax.language_of(file.path))
        rows.append(_Row(source, "", 0, file))
        source += file.header.count("\n")
        for hunk in file.hunks:
            old, new = map(int, found.groups()) if (found := _HUNK.match(hunk)) else (0, 0)
            for text in hunk.removesuffix("\n").split("\n"):
                sign = text[:1] or " "
                rows.append(_Row(source, text or " ", old if sign == "-" else new, file))
                old, new, source = old + (sign in " -"), new + (sign in " +"), source + 1
    return sorted(rows, key=lambda row: row.file.path not in first)


def _entry(row: _Row) -> DocumentLine:
    if not row.text:
        file = row.file
        remarks = [text.partition(" mode 1")[0] for text in file.header.split("\n")[:8] if text.startswith(_REMARKS)]
        added, removed = (sum(hunk.count("\n" + sign) for hunk in file.hunks) for sign in "+-")
        counts = line((f"  +{added:,}", "ok"), (f" -{removed:,}", "bad"), ("  " + ", ".join(remarks), "dim"))
        return DocumentLine(line((file.path, "bold"), counts), fill="band")
    return code_line(row.file.path, row.number, row.text)


def code_line(path: str, number: int, text: str, cited: bool = False) -> DocumentLine:
    """`text` is a line of a hunk, with its sign."""
    if (sign := text[0]) not in _SIGNS:
        return DocumentLine(line((text, "teal" if sign == "@" else "dim")), line(("     ⋯ ", "faint")))
    style, fill = _SIGNS[sign]
    gutter = line((f"{number:>5}", "dim"), (sign, f"bold {style}"), " ")
    return DocumentLine(syntax.highlighted(text[1:], syntax.language_of(path)), gutter, "cited" if cited else fill)
