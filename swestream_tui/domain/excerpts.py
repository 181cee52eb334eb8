"""The parts of a patch that a person wants beside a finding: a hunk, the lines around one, or a test's code."""

import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from swestream_tui.domain.patch import files_of

_HEADER = re.compile(r"@@ -(\d+)\S* \+(\d+)")
_CLOSES = (")", "}", "]")


class PatchLine(NamedTuple):
    source: int
    """Its line in the patch, from 1."""
    number: int
    """Its line in the file."""
    text: str
    """With its sign."""


@dataclass(frozen=True)
class Excerpt:
    path: str
    start: int
    """The line of the patch that holds its hunk's header."""
    lines: tuple[PatchLine, ...]

    @property
    def code(self) -> str:
        """As it reads after the patch."""
        return textwrap.dedent("\n".join(row.text[1:] for row in self.lines if row.text[0] in "+ ")).strip("\n")


def hunks_of(patch: str) -> Iterator[Excerpt]:
    source = 1
    for file in files_of(patch):
        source += file.header.count("\n")
        for hunk in file.hunks:
            header, *texts = hunk.removesuffix("\n").split("\n")
            old, new = map(int, found.groups()) if (found := _HEADER.match(header)) else (0, 0)
            rows = []
            for at, text in enumerate(texts, source + 1):
                sign = text[:1] or " "
                rows.append(PatchLine(at, old if sign == "-" else new, text or " "))
                old, new = old + (sign in " -"), new + (sign in " +")
            yield Excerpt(file.path, source, tuple(rows))
            source += len(texts) + 1


def around(hunks: Collection[Excerpt], lines: Collection[int], context: int = 3) -> Iterator[Excerpt]:
    """What lies near some lines of the patch. The line of a hunk's header stands for all of the hunk."""
    near = {line + by for line in lines for by in range(-context, context + 1)}
    for hunk in hunks:
        if hunk.start in lines:
            yield hunk
        elif any(row.source in lines for row in hunk.lines):
            yield Excerpt(hunk.path, hunk.start, tuple(row for row in hunk.lines if row.source in near))


def last_name_of(test: str) -> str:
    """The last name in a test's id, up to any case in square brackets."""
    return re.split(r"::|#| > ", test.partition("[")[0])[-1]


def title_of(test: str) -> str:
    """The last name in a test's id, without its case."""
    return last_name_of(test).partition("(")[0].strip()


def body_of(test: str, test_patch: str) -> str:
    """A test's code without its first line. It is empty if that calls nothing, as the rows of a table do not."""
    code = code_of(test, list(hunks_of(test_patch)))
    rows = code.code.split("\n")[1:] if code else []
    body = textwrap.dedent("\n".join(row for row in rows if row[:1].isspace() or not row)).strip("\n")
    return body if re.search(r"[\w!>]\(|\bassert\b", body) else ""


def code_of(test: str, hunks: Collection[Excerpt]) -> Excerpt | None:
    """The block of a test patch that starts with the test's name, as far as its hunk goes. It goes by indentation."""
    title = title_of(test)
    words = title.split(" ")
    names = [title, title.partition("/")[0], title.rpartition(".")[2]]  # Of a subtest, the test; of a case, the method.
    names += [" ".join(words[at:]) for at in range(1, len(words) - 1)]  # A title may follow those of its suites.
    own_file_first = sorted(hunks, key=lambda hunk: hunk.path not in test)
    for name in filter(None, dict.fromkeys(names)):
        whole = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
        for hunk in own_file_first:
            rows = [row for row in hunk.lines if row.text[0] in "+ "]
            for at, row in enumerate(rows):
                if (
                    name in row.text
                    and "(" in row.text
                    and whole.search(row.text)
                    and len(block := _block(rows[at:])) > 1
                ):
                    return Excerpt(hunk.path, hunk.start, block)
    return None


def _block(rows: list[PatchLine]) -> tuple[PatchLine, ...]:
    def indent(row: PatchLine) -> int:
        return len(row.text[1:]) - len(row.text[1:].lstrip())

    def belongs(row: PatchLine) -> bool:
        text, depth = row.text[1:].strip(), indent(row) - indent(rows[0])
        return not text or depth > 0 or (depth == 0 and (text.startswith(_CLOSES) or text == "{"))

    block = [rows[0], *takewhile(belongs, rows[1:])]
    while not block[-1].text[1:].strip():
        block.pop()
    return tuple(block)
