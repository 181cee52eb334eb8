"""Telling the parts of a fix that change behaviour from those that are inert: documentation, comments, a version."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from swestream_tui.analysis.editable import Site, editable
from swestream_tui.analysis.parsed_change import ParsedChange, ParsedFile, numbered
from swestream_tui.domain.change import Role
from swestream_tui.domain.evidence import Hunk
from swestream_tui.domain.patch import diff_of, files_of, lines_of
from swestream_tui.domain.text import squeezed

_SETS_VERSION = re.compile(
    r"""(?ix) [\w\s\#.*:"']*? (
        version \w* ["']? (:\s*\w+|\[\])? \s* [=:\s] [\s\w=]*? [("']+ v? \d+ ["']? [.,] \s* ["']? \d [-+\w.,"')\s]*
      | (version_?(major|minor|patch|micro) | (major|minor|patch|micro)_?version) \w* [\s=:]+ \d+
    ) [;,]? \s* ((\#|//).*)?"""
)
_VERSION_FILE = re.compile(r"(?i)(^|/)[._]*version(\.\w+)?$")


def inert_part(change: ParsedChange) -> str:
    """A patch with only the fix's documentation, manifests, comments and version numbers."""
    roles = {file.path: file.role for file in change.change.files}
    sources = {file.path for file in change.sources}
    sections = []
    for file in files_of(change.change.fix):
        if file.path in sources:
            if old := change.exact_text(file.path):
                sections.append(diff_of(file.path, old, _with_inert_edits(file.path, old, file.applied_to(old))))
        elif roles.get(file.path) in (Role.DOCS, Role.MANIFEST) or _VERSION_FILE.search(file.path):
            sections.append(file.text)
    return "".join(sections)


def code_hunks(change: ParsedChange) -> list[Hunk]:
    """The hunks that change behaviour, the largest first.

    One that changes only comments, imports, annotations, layout, type stubs or a version number is not among them.
    """
    sizes = {(file.path, hunk): size for file in change.sources for hunk, size in hunk_sizes(file)}
    hunks = [hunk for hunk in _hunks(change.change.fix) if sizes.get((hunk.path, hunk.text))]
    return sorted(hunks, key=lambda hunk: -sizes[hunk.path, hunk.text])


def code_lines(path: str, text: str) -> list[str]:
    """A file's lines, with nothing left of what changes no behaviour."""
    file = editable(path, text)
    rows = file.lines_without(Site.COMMENT, Site.IMPORT, Site.ANNOTATION) if file else text.split("\n")
    return ["" if _sets_version(row) else row for row in rows]


def _sets_version(line: str) -> bool:
    return len(line) < 200 and bool(_SETS_VERSION.fullmatch(line))


def _with_inert_edits(path: str, old: str, new: str) -> str:
    """The old text, with those of the edits towards the new one that change only comments or a version number."""
    first, second = editable(path, old), editable(path, new)
    if not (first and second):
        return old
    old_code, new_code = first.lines_without(Site.COMMENT), second.lines_without(Site.COMMENT)
    old_rows, new_rows = lines_of(old), lines_of(new)
    with_versions, with_both = list[str](), list[str]()
    for _, start, end, new_start, new_end in SequenceMatcher(None, old_rows, new_rows).get_opcodes():
        versions = filter(_sets_version, new_rows[new_start:new_end])
        rows = [next(versions, row) if _sets_version(row) else row for row in old_rows[start:end]]
        is_inert = _stripped(old_code[start:end]) == _stripped(new_code[new_start:new_end])
        with_versions += rows
        with_both += new_rows[new_start:new_end] if is_inert else rows
    # Taking only some of the edits can open a comment and not close it.
    result = editable(path, "".join(with_both))
    return "".join(with_both if result and result.has_errors <= first.has_errors else with_versions)


def _stripped(rows: Sequence[str]) -> list[str]:
    return [row.rstrip() for row in rows if row.strip()]


def _hunks(fix: str) -> Iterator[Hunk]:
    line = 1
    for file in files_of(fix):
        line += file.header.count("\n")
        for text in file.hunks:
            yield Hunk(file.path, text, line)
            line += text.count("\n")


def hunk_sizes(file: ParsedFile) -> Iterator[tuple[str, int]]:
    """Each hunk with the number of its lines of code, or with 0 if it only lays them out anew."""
    if file.path.endswith((".pyi", ".d.ts")):
        return
    sides = {"+": code_lines(file.path, file.new_text), "-": code_lines(file.path, file.old_text)}
    for hunk in file.patch.hunks:
        added, removed = (
            _stripped([rows[number - 1] for number in numbered(hunk, sign) if number <= len(rows)])
            for sign, rows in sides.items()
        )
        indented = file.new.traits.indentation_matters and len(added) == len(removed)
        indented = indented and list(map(_indent, added)) != list(map(_indent, removed))
        yield hunk, len(added) + len(removed) if indented or _joined(added) != _joined(removed) else 0


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())


def _joined(rows: Sequence[str]) -> str:
    """The code without its layout. A formatter adds a comma to the last item of a list that it wraps."""
    return re.sub(r",(?=[)\]}])", "", squeezed("".join(rows)))
