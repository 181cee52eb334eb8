"""Splitting the patch of one source file into its fix and its tests.

The fix must apply both to base and to base with the tests, so its hunks take no context from lines that the tests
change. A region that cannot be separated in that way, such as the doctest of a new function, stays in the fix.
The test plan carries every region, so the grader puts that one back too.
"""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from swestream_tui.domain.change import Role
from swestream_tui.domain.patch import FilePatch, lines_of
from swestream_tui.ecosystems.regions import RegionFinder
from swestream_tui.sources.git import Git, GitFailed, clean_environment

_CONTEXT = 3


@dataclass(frozen=True)
class _Row:
    """One line of a diff from base to the merged file."""

    sign: str
    line: str
    owner: Role | None = None
    """SOURCE or TEST for a line that is added or removed."""


def split(patch: FilePatch, old: str, new: str, finder: RegionFinder) -> tuple[str, str]:
    """The file's fix and its test patch. Either may be empty."""
    changed = finder.changed(old, new) if old else {}
    if not changed:
        return patch.text, ""
    hunks = _separate(old, new, changed, finder)
    if hunks is None:
        kept: dict[str, str] = {}
        for name, region in changed.items():
            if more := _separate(old, new, kept | {name: region}, finder):
                kept[name], hunks = region, more
    if not (hunks and hunks[1]):
        return patch.text, ""
    # The hashes on the `index` line are those of the whole change.
    header = re.sub(r"(?m)^index .*\n", "", patch.header)
    fix, tests = (header + text if text else "" for text in hunks)
    return fix, tests


def _separate(old: str, new: str, regions: Mapping[str, str], finder: RegionFinder) -> tuple[str, str] | None:
    """The hunks of the fix and of the tests with these regions in them, or None if git would not apply them right."""
    with_tests = finder.restore(old, regions)
    if (rows := _rows(lines_of(old), lines_of(with_tests), lines_of(new))) is None:
        return None
    fixed = "".join(row.line for row in rows if row.sign != ("-" if row.owner is Role.SOURCE else "+"))
    fix = _hunks(rows, Role.SOURCE)
    if _applied(old, fix) != fixed or _applied(with_tests, fix) != new:
        return None
    # Best are tests that also apply after the fix. Failing that, they take their context from base alone.
    tests = _hunks(rows, Role.TEST)
    if _applied(old, tests) == with_tests and _applied(fixed, tests) == new:
        return fix, tests
    on_base = [_Row(" ", row.line) if row.owner is Role.SOURCE else row for row in rows if not _is_fix_addition(row)]
    tests = _hunks(on_base, Role.TEST)
    return (fix, tests) if _applied(old, tests) == with_tests else None


def _is_fix_addition(row: _Row) -> bool:
    return row.owner is Role.SOURCE and row.sign == "+"


def _rows(old: list[str], with_tests: list[str], new: list[str]) -> list[_Row] | None:
    """Merges the tests' diff and the fix's into one. None if the fix would change a line that the tests add."""
    fix = list(_diff(with_tests, new, Role.SOURCE))[::-1]
    rows = []
    for row in _diff(old, with_tests, Role.TEST):
        if row.sign == "-":
            rows.append(row)
            continue
        while fix[-1].sign == "+":
            rows.append(fix.pop())
        same_line = fix.pop()
        if row.owner and same_line.owner:
            return None
        rows.append(row if row.owner else same_line)
    return rows + fix[::-1]


def _diff(old: list[str], new: list[str], owner: Role) -> Iterator[_Row]:
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if tag == "equal":
            yield from (_Row(" ", line) for line in old[old_start:old_end])
        else:
            yield from (_Row("-", line, owner) for line in old[old_start:old_end])
            yield from (_Row("+", line, owner) for line in new[new_start:new_end])


def _hunks(rows: Sequence[_Row], owner: Role) -> str:
    """One owner's rows as hunks against base, with context only from lines that neither owner changes."""
    shown = {at for at, row in enumerate(rows) if row.owner is owner}
    for _ in range(_CONTEXT):
        shown |= {near for at in shown for near in (at - 1, at + 1) if 0 <= near < len(rows) and not rows[near].owner}
    text, old_line, growth = "", 0, 0
    for is_shown, group in groupby(enumerate(rows), key=lambda each: each[0] in shown):
        hunk = [row for _, row in group]
        old_count, new_count = (sum(row.sign != sign for row in hunk) for sign in "+-")
        if is_shown:
            text += f"@@ -{_span(old_line, old_count)} +{_span(old_line + growth, new_count)} @@\n"
            text += "".join(map(_written, hunk))
            growth += new_count - old_count
        old_line += old_count
    return text


def _span(lines_before: int, count: int) -> str:
    return f"{lines_before + 1 if count else lines_before},{count}"


def _written(row: _Row) -> str:
    return row.sign + (row.line if row.line.endswith("\n") else f"{row.line}\n\\ No newline at end of file\n")


def _applied(text: str, hunks: str) -> str | None:
    """What git makes of a text with these hunks, or None if it refuses them."""
    if not hunks:
        return text
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        (folder / "file").write_bytes(text.encode())
        git = Git(folder, clean_environment() | {"GIT_CEILING_DIRECTORIES": str(folder.parent)})
        try:
            git.run("apply", "--whitespace=nowarn", stdin=f"--- a/file\n+++ b/file\n{hunks}".encode())
        except GitFailed as error:
            if "patch does not apply" not in str(error):
                raise
            return None
        return (folder / "file").read_bytes().decode()
