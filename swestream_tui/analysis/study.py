"""A change's files before and after, parsed once for all the checks. Everything here blocks."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from swestream_tui.analysis.declarations import Declaration
from swestream_tui.analysis.outline import Literal, Name, Outline, outline_of
from swestream_tui.domain.change import Change, Role
from swestream_tui.domain.patch import FilePatch, files_of
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.sources.git import Git, GitFailed, lines
from swestream_tui.sources.mirror import Mirror


def numbered(hunk: str, sign: str) -> dict[int, str]:
    """A hunk's added (`+`) or removed (`-`) lines, by their numbers in the new or the old file."""
    header, *rows = hunk.split("\n")
    start = re.search(rf"\{sign}(\d+)", header)
    kept = (row for row in rows if row.startswith((" ", sign)))
    return {number: row[1:] for number, row in enumerate(kept, int(start[1]) if start else 1) if row[0] == sign}


@dataclass(frozen=True)
class ParsedFile:
    patch: FilePatch
    role: Role
    old_text: str
    new_text: str

    @property
    def path(self) -> str:
        return self.patch.path

    @cached_property
    def old(self) -> Outline:
        return outline_of(self.path, self.old_text)

    @cached_property
    def new(self) -> Outline:
        return outline_of(self.path, self.new_text)

    @cached_property
    def added(self) -> dict[int, str]:
        return {number: line for hunk in self.patch.hunks for number, line in numbered(hunk, "+").items()}

    @cached_property
    def old_names(self) -> set[str]:
        return {name.text for name in self.old.names}

    @cached_property
    def names(self) -> list[Name]:
        """Those on added lines, like `literals` and `declarations`."""
        return [name for name in self.new.names if name.line in self.added]

    @cached_property
    def literals(self) -> list[Literal]:
        return [literal for literal in self.new.literals if not self.added.keys().isdisjoint(literal.lines)]

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [each for each in self.new.declarations if not self.added.keys().isdisjoint(each.lines)]


class ParsedChange:
    def __init__(self, mirror: Mirror, base: str, merge: str, change: Change, written_tests: str = "") -> None:
        self.git: Git = mirror.git
        self.base, self.merge, self.change = base, merge, change
        sides, roles = (mirror.snapshot(base), mirror.snapshot(merge)), {file.path: file.role for file in change.files}
        self.fix = [edit for edit in _edits(change.fix, roles, *sides) if edit.role is not Role.DOCS]
        self.sources = [edit for edit in self.fix if edit.role is Role.SOURCE]
        self.tests = list(_edits(change.test_patch, roles, *sides))
        for patch in files_of(written_tests):
            self.tests.append(ParsedFile(patch, Role.TEST, "", "\n".join(patch.lines("+"))))

    def on_base(self, texts: Iterable[str], whole_words: bool = True) -> set[str]:
        """Those of some one-line texts that stand anywhere in the repository before the change."""
        wanted = {text for text in texts if text.strip() and "\n" not in text and "\0" not in text}
        if not wanted:
            return set()
        try:
            rows = self.git.text("grep", "-I", "-h", "-F", "-f", "-", self.base, "--", stdin=lines(sorted(wanted)))
        except GitFailed as error:
            if str(error).strip("; "):
                raise
            return set()
        return {text for text in wanted if text in rows and (not whole_words or holds(rows, text))}


def holds(text: str, part: str) -> bool:
    """Whether `part` stands in the text, and not in the middle of a word."""
    return bool(places(text, part))


def places(text: str, part: str) -> list[int]:
    before, after = (r"(?<!\w)" * bool(re.match(r"\w", part)), r"(?!\w)" * bool(re.search(r"\w$", part)))
    return [found.start() for found in re.finditer(before + re.escape(part) + after, text)] if part in text else []


def _edits(patch: str, roles: dict[str, Role], base: Snapshot, merged: Snapshot) -> Iterator[ParsedFile]:
    for file in files_of(patch):
        if file.hunks:
            yield ParsedFile(file, roles.get(file.path, Role.OTHER), base.read(file.path), merged.read(file.path))
