"""A change's files before and after, parsed once for all the checks. Everything here blocks."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from swestream_tui.analysis.declarations import Declaration
from swestream_tui.analysis.outline import Literal, Name, Outline, outline_of
from swestream_tui.domain.change import Change, ChangedFile, Role
from swestream_tui.domain.patch import FilePatch, files_of
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.regions import RegionFinder
from swestream_tui.ecosystems.roles import is_c_source
from swestream_tui.sources.git import Git, lines
from swestream_tui.sources.mirror import Mirror, finder_for


def numbered(hunk: str, sign: str) -> dict[int, str]:
    """A hunk's added (`+`) or removed (`-`) lines, by their numbers in the new or the old file."""
    header, *rows = hunk.split("\n")
    start = re.search(rf"\{sign}(\d+)", header)
    kept = (row for row in rows if row.startswith((" ", sign)))
    return {number: row[1:] for number, row in enumerate(kept, int(start[1]) if start else 1) if row[0] == sign}


def _touched(hunk: str, sign: str) -> Iterator[int]:
    """For each changed row of a hunk, the number of the last line so far in the new (`+`) or the old (`-`) file."""
    header, *rows = hunk.split("\n")
    start = re.search(rf"\{sign}(\d+)", header)
    number = int(start[1]) - 1 if start else 0
    for row in rows:
        if row.startswith((" ", sign)):
            number += 1
        if row.startswith(("+", "-")):
            yield number


@dataclass(frozen=True)
class ParsedFile:
    """One changed file on both sides. A source file that holds tests is two of these: its code, and its tests."""

    patch: FilePatch
    role: Role
    old_text: str
    new_text: str
    regions: RegionFinder | None = None
    """For a source file that holds tests. With the role TEST only the regions count, and otherwise all but them."""

    @property
    def path(self) -> str:
        return self.patch.path

    @property
    def module(self) -> str:
        """The last word of the name by which the file is imported."""
        folder, name = posixpath.split(self.path)
        stem = name.partition(".")[0]
        return posixpath.basename(folder) if stem == self.new.traits.index_stem else stem

    @cached_property
    def old(self) -> Outline:
        return self._outline(self.old_text)

    @cached_property
    def new(self) -> Outline:
        return self._outline(self.new_text)

    @cached_property
    def added(self) -> dict[int, str]:
        """The added lines, by their numbers in the new text."""
        added = {number: line for hunk in self.patch.hunks for number, line in numbered(hunk, "+").items()}
        if self.regions is None:
            return added
        inside = {at + 1 for place in self.regions.find(self.new_text).values() for at in place}
        return {number: line for number, line in added.items() if (number in inside) == (self.role is Role.TEST)}

    @cached_property
    def removed(self) -> dict[int, str]:
        """The removed lines, by their numbers in the old text."""
        return {number: line for hunk in self.patch.hunks for number, line in numbered(hunk, "-").items()}

    @cached_property
    def touched_lines(self) -> set[int]:
        """The lines of the new text that were added, or that stand just before a removal."""
        return {number for hunk in self.patch.hunks for number in _touched(hunk, "+")}

    @cached_property
    def touched_old_lines(self) -> set[int]:
        """The lines of the old text that were removed, or that stand just before an addition."""
        return {number for hunk in self.patch.hunks for number in _touched(hunk, "-")}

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

    def _outline(self, text: str) -> Outline:
        if self.regions and self.role is Role.TEST:
            text = self.regions.code_view(text)
        return outline_of(self.path, text)


class ParsedChange:
    """A change as parsed files: `fix` without its documentation, the `sources` among those, and `tests`."""

    def __init__(self, mirror: Mirror, base: str, merge: str, change: Change, written_tests: str = "") -> None:
        self.git: Git = mirror.git
        self.base, self.merge, self.change = base, merge, change
        self._mirror, self.merged = mirror, mirror.snapshot(merge)
        sides = mirror.snapshot(base), self.merged
        # A stored change may give a C file no role.
        roles = {file.path: Role.SOURCE if _is_unsorted_c(file) else file.role for file in change.files}
        finders = {file.path: finder for file in change.files if file.holds_tests and (finder := finder_for(file))}
        fix = (edit for edit in _edits(change.fix, roles, *sides) if edit.role is not Role.DOCS)
        self.fix = [_code_part(edit, finders[edit.path]) if edit.path in finders else edit for edit in fix]
        self.sources = [edit for edit in self.fix if edit.role is Role.SOURCE]
        self.tests = [edit for edit in _edits(change.test_patch, roles, *sides) if edit.path not in finders]
        for path, finder in finders.items():
            # A region that could not be split off is in the fix, so the file's whole change is read.
            whole = self.git.text("--literal-pathspecs", "diff-tree", "-r", "-p", base, merge, "--", path) + "\n"
            self.tests += [replace(edit, regions=finder) for edit in _edits(whole, {path: Role.TEST}, *sides)]
        for patch in files_of(written_tests):
            self.tests.append(ParsedFile(patch, Role.TEST, "", "\n".join(patch.lines("+"))))

    def exact_text(self, path: str) -> str:
        """A file on base as a patch must see it, or an empty string if it is missing or not UTF-8."""
        return self._mirror.exact_text(self.base, path)

    def on_base(self, texts: Iterable[str], whole_words: bool = True) -> set[str]:
        """Those of some one-line texts that stand anywhere in the repository before the change."""
        wanted = {text for text in texts if text.strip() and "\n" not in text and "\0" not in text}
        if not wanted:
            return set()
        rows = self.git.grep("-I", "-h", "-F", "-f", "-", self.base, "--", stdin=lines(sorted(wanted)))
        return {text for text in wanted if text in rows and (not whole_words or holds(rows, text))}


def holds(text: str, part: str) -> bool:
    """Whether `part` stands in the text, and not in the middle of a word."""
    return bool(places(text, part))


def places(text: str, part: str) -> list[int]:
    """The offsets at which `part` stands in the text, other than in the middle of a word."""
    before = r"(?<!\w)" if re.match(r"\w", part) else ""
    after = r"(?!\w)" if re.search(r"\w$", part) else ""
    return [found.start() for found in re.finditer(before + re.escape(part) + after, text)] if part in text else []


def _is_unsorted_c(file: ChangedFile) -> bool:
    return file.role is Role.OTHER and is_c_source(file.path)


def _code_part(edit: ParsedFile, finder: RegionFinder) -> ParsedFile:
    """The fix of a file that holds tests counts its lines without the test patch, so its new text must too."""
    return replace(edit, new_text=edit.patch.applied_to(edit.old_text), regions=finder)


def _edits(patch: str, roles: dict[str, Role], base: Snapshot, merged: Snapshot) -> Iterator[ParsedFile]:
    for file in files_of(patch):
        if file.hunks:
            yield ParsedFile(file, roles.get(file.path, Role.OTHER), base.read(file.path), merged.read(file.path))
