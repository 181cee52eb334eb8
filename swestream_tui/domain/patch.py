"""Reading and writing the text of a git patch."""

import codecs
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class FilePatch:
    """The part of a patch that changes one file."""

    path: str
    header: str
    hunks: tuple[str, ...]

    @property
    def text(self) -> str:
        return self.header + "".join(self.hunks)

    def lines(self, sign: str) -> list[str]:
        """The added (`+`) or removed (`-`) lines."""
        return [line[1:] for hunk in self.hunks for line in hunk.split("\n")[1:] if line.startswith(sign)]

    def applied_to(self, text: str) -> str:
        """The file after the patch. The text must be the very one that the patch was made against."""
        lines = lines_of(text)
        for hunk in reversed(self.hunks):
            header, *rows = lines_of(re.sub(r"\n\\ .*\n?", "\0\n", hunk))
            start, count = int(re.findall(r"\d+", header)[0]), sum(not row.startswith("+") for row in rows)
            start = start - 1 if count else start
            lines[start : start + count] = [row[1:].removesuffix("\0\n") for row in rows if not row.startswith("-")]
        return "".join(lines)


def lines_of(text: str) -> list[str]:
    """The lines with their ends, as git counts them: only a line feed ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def files_of(patch: str) -> Iterator[FilePatch]:
    """The parts of a patch, one for each file, in their order."""
    for section in re.split(r"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]:
        header, *hunks = re.split(r"^(?=@@ )", section, flags=re.MULTILINE)
        yield FilePatch(_path(header), header, tuple(hunks))


def diff_of(path: str, old: str, new: str) -> str:
    """A git patch from one text of an existing file to another. It is empty if they are equal."""
    rows = list(difflib.unified_diff(lines_of(old), lines_of(new)))[2:]
    if not rows:
        return ""
    name = re.sub(r'["\\\x00-\x1f]', lambda found: f"\\{ord(found[0]):03o}", path)
    header = f'diff --git "a/{name}" "b/{name}"\n--- "a/{name}"\n+++ "b/{name}"\n'
    return header + "".join(row if row.endswith("\n") else f"{row}\n\\ No newline at end of file\n" for row in rows)


def _path(header: str) -> str:
    if renamed := re.search(r"^(?:rename|copy) to (.+)$", header, re.MULTILINE):
        return _unquote(renamed[1])
    # Both names are equal here, so the second half of the line is the name, whatever spaces it holds.
    names = header.partition("\n")[0].removeprefix("diff --git ")
    return _unquote(names[len(names) // 2 + 1 :]).removeprefix("b/")


def _unquote(name: str) -> str:
    if not name.startswith('"'):
        return name
    return codecs.decode(name[1:-1].encode(), "unicode_escape").encode("latin-1").decode(errors="replace")
