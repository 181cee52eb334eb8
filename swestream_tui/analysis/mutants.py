"""Plausible wrong solutions: the fix with one small thing changed."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import zip_longest

from tree_sitter import Node

from swestream_tui.analysis.editable import Edit, EditableFile, Function, Site, editable, lines_of_node, wrapped
from swestream_tui.analysis.inert import code_lines, hunk_sizes
from swestream_tui.analysis.outline import outline_of
from swestream_tui.analysis.parsed_change import ParsedChange, ParsedFile, numbered
from swestream_tui.domain.evidence import Mutant, MutantKind
from swestream_tui.domain.patch import diff_of
from swestream_tui.domain.text import one_line, squeezed
from swestream_tui.ecosystems.parsing import text_of

_OPPOSITES = [
    *[("==", "!="), ("===", "!=="), ("<", ">="), (">", "<="), ("is", "is not"), ("in", "not in")],
    *[("&&", "||"), ("and", "or"), ("+", "-"), ("*", "/"), ("+=", "-="), ("true", "false"), ("True", "False")],
]
"""An operator becomes its opposite. A mere shift of a boundary, as from `<` to `<=`, too often changes nothing."""
_SWAPS = dict(_OPPOSITES) | {second: first for first, second in _OPPOSITES}


def mutants(change: ParsedChange, seed: str) -> Iterator[tuple[Mutant, str]]:
    """Mutants with their patches, which apply after the fix. They take turns by kind, in an order that the seed fixes.

    The second one makes a public function beside the fix raise an error, if there is such a function.
    """
    chance = random.Random(seed)
    by_kind = defaultdict[MutantKind, list[tuple[str, EditableFile, Edit]]](list)
    for source in change.sources:
        if any(size for _, size in hunk_sizes(source)) and (file := _fixed(change, source)):
            for kind, edit in _edits(source, file):
                by_kind[kind].append((source.path, file, edit))
    kinds = sorted(by_kind.keys() - {MutantKind.NEIGHBOUR})
    chance.shuffle(kinds)
    for kind in kinds:
        chance.shuffle(by_kind[kind])
    turns = zip_longest(*([(kind, *each) for each in by_kind[kind]] for kind in kinds))
    chosen = [each for turn in turns for each in turn if each]
    chosen[1:1] = [(MutantKind.NEIGHBOUR, *each) for each in by_kind[MutantKind.NEIGHBOUR][:1]]
    for kind, path, file, edit in chosen:
        text = file.edited([edit])
        line = file.text.encode().count(b"\n", 0, edit.start)
        old, new = (one_line(side.split("\n")[line], 160) for side in (file.text, text))
        yield Mutant(kind, path, line + 1, old, new), diff_of(path, file.text, text)


def broken(file: EditableFile) -> str:
    """The file with each of its named functions made to raise an error."""
    functions = (each for each in file.functions if each.name and not file.is_macro(each))
    return file.edited(file.starting_with(function, file.snippets.fail) for function in functions)


def _fixed(change: ParsedChange, source: ParsedFile) -> EditableFile | None:
    """The file as the fix leaves it, or None if it is not UTF-8."""
    old = change.exact_text(source.path)
    return editable(source.path, source.patch.applied_to(old)) if old or not source.old_text else None


def _edits(source: ParsedFile, file: EditableFile) -> Iterator[tuple[MutantKind, Edit]]:
    lines = _changed_code(source, file)
    touched = source.touched_lines
    around = [each for each in file.functions if not touched.isdisjoint(each.lines)]
    edits = list(_line_edits(file, lines))
    if not edits:  # The fix only removes lines, or adds none that can be mutated.
        edits = list(_line_edits(file, {line for each in around for line in each.lines}))
    yield from edits
    if edits and (neighbour := _neighbour(source, file, around)):
        yield MutantKind.NEIGHBOUR, file.starting_with(neighbour, file.snippets.fail)


def _changed_code(source: ParsedFile, file: EditableFile) -> set[int]:
    """The added lines, but not those that differ from a removed one only in comments, annotations or layout."""
    old, new = code_lines(source.path, source.old_text), code_lines(source.path, file.text)
    removed = {squeezed(old[number - 1]) for number in source.removed if number <= len(old)}
    added = (number for hunk, size in hunk_sizes(source) if size for number in numbered(hunk, "+"))
    return {number for number in added if number <= len(new) and squeezed(new[number - 1]) not in {"", *removed}}


def _line_edits(file: EditableFile, lines: set[int]) -> Iterator[tuple[MutantKind, Edit]]:
    # A weaker assertion changes no behaviour either.
    inert = [node.byte_range for site in (Site.ANNOTATION, Site.ASSERTION) for node in file.sites(site)]

    def sites(site: Site) -> Iterator[Node]:
        for node in file.sites(site):
            is_changed = not lines.isdisjoint(lines_of_node(node))
            if is_changed and not any(start <= node.start_byte < end for start, end in inert):
                yield node

    for node in sites(Site.CONDITION):
        yield MutantKind.CONDITION, wrapped(node, file.snippets.negate)
    for site, kind in ((Site.OPERATOR, MutantKind.OPERATOR), (Site.CONSTANT, MutantKind.CONSTANT)):
        for node in sites(site):
            if other := _other(text_of(node)):
                yield kind, Edit(*node.byte_range, other)
    for node in sites(Site.RETURNED):
        if (nothing := file.snippets.nothing) and not nothing.startswith(text_of(node)):
            yield MutantKind.RETURN, Edit(*node.byte_range, nothing)
    for node in sites(Site.STATEMENT):
        yield MutantKind.STATEMENT, file.skipped(node)


def _other(token: str) -> str | None:
    is_number = token.isascii() and token.isdigit() and len(token) < 10
    return str(int(token) + 1) if is_number else _SWAPS.get(token)


def _neighbour(source: ParsedFile, file: EditableFile, around: list[Function]) -> Function | None:
    """The public function that is nearest to the fix's lines, among those that it does not touch."""
    declarations = outline_of(source.path, file.text).declarations
    public = {(each.name, line) for each in declarations if each.public for line in each.lines}
    others = [
        each
        for each in file.functions
        if each not in around and not file.is_macro(each) and (each.name, each.lines[0]) in public
        if not each.name.startswith("_")
    ]
    touched = source.touched_lines
    return min(others, key=lambda each: min(abs(each.lines[0] - line) for line in touched), default=None)
