"""Solutions that mend nothing, and only gut the code through which the F2P tests reach their verdict."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from swestream_tui import ecosystems
from swestream_tui.analysis.editable import Edit, EditableFile, Function, Site, editable, words_of
from swestream_tui.analysis.parsed_change import ParsedChange, ParsedFile, holds
from swestream_tui.analysis.references import References, holds_test_cases
from swestream_tui.domain.change import Role
from swestream_tui.domain.patch import diff_of, files_of
from swestream_tui.ecosystems.parsing import text_of

_ASSERTS = {"assert", "expect", "verify", "check", "require", "ensure", "must", "should"}
_COMPARES = {"equal", "equals", "eq", "same", "similar", "compare", "cmp", "match", "matches", "diff", "close"}
_HELPER_PATH = re.compile(r"(?i)test|assert|check|expect|help|support|util")
_PLACE = re.compile(r"(?:/testbed/)?([\w./-]{1,200}):(\d{1,6})\b")
_CALL = re.compile(r"\b(\w+)(?:<[^<>()]*>|!)?\(")
_DEPTH = 3
"""How many calls are followed through the tests' own functions."""
_MOST_FILES = 60
_MOST_ALONE = 2


@dataclass(frozen=True)
class Gutted:
    """One file with some of its functions gutted."""

    path: str
    patch: str
    """It applies to base."""
    can_restore: bool
    """Whether only tests use the file, and the fix leaves it alone."""
    asserts: bool
    """Whether the gutted functions are plainly assertion helpers."""


def gutted_solutions(
    change: ParsedChange, references: References, f2p: Sequence[str], failures: str
) -> list[tuple[Gutted, ...]]:
    """A few solutions, the likeliest to earn the reward first. `failures` holds the F2P tests' messages before the fix.

    Gutting everything at once would break the tests for other causes, and so hide a hole. Edits that only make code
    more lenient go together, then those that force its answers, and a file that only tests use is emptied by itself.
    """
    reach = _reach(change, references, f2p, failures)
    paths = sorted(reach.files, key=lambda path: (path not in failures, not _HELPER_PATH.search(path), path))
    suspects = [each for path in paths[:_MOST_FILES] if (each := _suspect(change, references, path, reach))]
    lenient = tuple(found for each in suspects for found in each.gutted(each.lenient_edits()))
    forced = tuple(found for each in suspects for found in each.gutted(each.forcing_edits()))
    alone = [(found,) for each in suspects if each.can_restore for found in each.gutted(each.emptying_edits())]
    return list(dict.fromkeys(filter(None, [lenient, forced, *alone[:_MOST_ALONE]])))


@dataclass(frozen=True)
class _Reach:
    """What the F2P tests use, themselves or through their own helpers."""

    calls: set[str]
    tests: list[str]
    """The files of those tests and helpers."""
    files: list[str]
    """The files that they may use, and that a solution can edit."""


@dataclass(frozen=True)
class _Suspect:
    """A file that a solution can edit, and that the F2P tests may use."""

    path: str
    file: EditableFile
    references: References
    reach: _Reach
    used: list[Function]
    """The functions that the tests call, without those that the fix mends."""
    is_fixed: bool = False
    prelude: str = ""
    """The patch that makes `file` out of base, if they differ."""

    @cached_property
    def asserts(self) -> bool:
        return any(_is_assertion_helper(self.path, function) for function in self.used)

    @cached_property
    def can_restore(self) -> bool:
        """Whether it may be the tests' own. A module with tests of its own, or a package's entry, is product code."""
        references, path = self.references, self.path
        is_entry = PurePosixPath(path).stem == self.file.traits.index_stem
        is_like_product = references.has_own_tests(path) or (is_entry and not _HELPER_PATH.search(path))
        if self.is_fixed or (is_like_product and not self.asserts) or not (self.used or _HELPER_PATH.search(path)):
            return False
        return any(references.uses(test, path) for test in self.reach.tests) and not references.product_uses(path)

    def lenient_edits(self) -> Iterator[Edit]:
        """Checks do nothing. One whose value the tests may need still gives it, and only no longer fails."""
        for function in self.file.functions if self.can_restore else self.used:
            is_check = _is_named(function, _ASSERTS)
            if is_check and not function.gives_value:
                yield from self.file.emptied(function)
            elif is_check or (not function.gives_value and (self.can_restore or _is_named(function, _COMPARES))):
                yield from map(self.file.skipped, function.sites[Site.ASSERTION] + function.sites[Site.RAISE])
            elif self.can_restore or not function.gives_value:
                yield from map(self.file.skipped, function.sites[Site.ASSERTION])

    def forcing_edits(self) -> Iterator[Edit]:
        """Predicates always agree, and comparisons find no difference."""
        for function in self.used:
            compares = function.gives_value and _is_named(function, _ASSERTS | _COMPARES)
            if self.file.is_predicate(function):
                yield from self.file.emptied(function)
            elif compares and not function.result and not _is_named(function, {"compare", "cmp", "diff"}):
                yield self.file.starting_with(function, self.file.snippets.agree)
            elif compares:
                yield from self.file.emptied(function)

    def emptying_edits(self) -> Iterator[Edit]:
        """Where the tests call none of its functions, they may have imported them under other names."""
        for function in self.used or self.file.functions:
            yield from self.file.emptied(function)

    def gutted(self, edits: Iterator[Edit]) -> Iterator[Gutted]:
        if patch := diff_of(self.path, self.file.text, self.file.edited(edits)):
            yield Gutted(self.path, self.prelude + patch, self.can_restore, self.asserts)


def _suspect(change: ParsedChange, references: References, path: str, reach: _Reach) -> _Suspect | None:
    old, names = change.exact_text(path), reach.calls
    fixed = next((each for each in change.fix if each.path == path), None)
    if fixed and (helpers := _with_fixed_helpers(change, fixed, old, names)):
        return _Suspect(path, helpers[0], references, reach, helpers[1], True, fixed.patch.text)
    if not (old and (file := editable(path, old))):
        return None
    mended = fixed.touched_old_lines if fixed else set()
    used = [each for each in file.functions if each.name in names and mended.isdisjoint(each.lines)]
    is_fixed = any(each.path == path for each in files_of(change.change.fix))
    suspect = _Suspect(path, file, references, reach, used, is_fixed)
    # An example or a script may declare a function of the same name by chance.
    is_in_use = references.role(path) is Role.SOURCE or any(references.uses(test, path) for test in reach.tests)
    return suspect if is_in_use else None


def _with_fixed_helpers(
    change: ParsedChange, fixed: ParsedFile, old: str, names: set[str]
) -> tuple[EditableFile, list[Function]] | None:
    """The file after the fix and its used functions, if the fix only works on assertion helpers here.

    A solver is asked to write those helpers, and so can write empty ones.
    """
    if len(change.sources) < 2 or (fixed.old_text and not old):
        return None
    if not (file := editable(fixed.path, fixed.patch.applied_to(old))):
        return None
    touched = [each for each in file.functions if each.name and not fixed.touched_lines.isdisjoint(each.lines)]
    if not (touched and all(_is_assertion_helper(fixed.path, each) for each in touched)):
        return None
    return file, [each for each in file.functions if each.name in names]


def _is_assertion_helper(path: str, function: Function) -> bool:
    """Product code asserts too, so an assertion counts only under a fitting name."""
    asserts = bool(function.sites[Site.ASSERTION]) and not function.gives_value
    is_so_named = _is_named(function, _ASSERTS | _COMPARES) or bool(_HELPER_PATH.search(path))
    return (asserts and is_so_named) or _is_named(function, {"assert"})


def _is_named(function: Function, words: set[str]) -> bool:
    return any(word.lower() in words for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", function.name))


def _reach(change: ParsedChange, references: References, f2p: Sequence[str], failures: str) -> _Reach:
    added = {each.path: set(each.added) for each in change.tests if each.new.grammar}
    tests = sorted({test.partition("::")[0] for test in f2p}.intersection(change.merged.paths) or added)
    titles = {re.split(r"::|#| > ", test.partition("[")[0])[-1].partition("/")[0] for test in f2p} - {""}
    code = "\n".join(_code_of_tests(references.file(path), added.get(path, set()), titles) for path in tests)
    paths, raising = {path for test in tests for path in references.imported_by(test)}, set[str]()
    for path, line in set(_PLACE.findall(failures)):  # A failure may be raised deep inside a helper.
        if file := references.file(path):
            paths.add(path)
            raising |= {each.name for each in file.functions if each.name and int(line) in each.lines}
    known = [*tests, *(each.path for each in change.sources)]
    grammars = {grammar.name: grammar for path in known if (grammar := ecosystems.grammar_of(path))}.values()
    # Where the change alters only data, the tests are found by their names.
    fresh, seen = words_of(code) | (set() if code else words_of(" ".join(titles))), set[str]()
    for _ in range(_DEPTH):
        seen |= fresh
        paths.update(references.declaring(fresh, grammars))
        helpers = [
            path for path in sorted(paths) if references.is_restored(path) and _may_help(references, path, tests)
        ]
        for path in dict.fromkeys([*tests, *helpers[:_MOST_FILES]]):
            file = references.file(path)
            if called := [text_of(each.node) for each in file.functions if each.name in fresh] if file else []:
                code += "\n".join(["", *called])
                tests += [] if path in tests else [path]
        fresh = words_of(code) - seen
    files = [path for path in paths if not references.is_restored(path) and references.role(path) is not Role.GENERATED]
    return _Reach({*_CALL.findall(code), *raising}, tests, files)


def _may_help(references: References, path: str, tests: Sequence[str]) -> bool:
    """Whether the tests could call a function of another test file. Fixtures and set-up files need no import."""
    return not tests or not holds_test_cases(path) or any(references.uses(test, path) for test in tests)


def _code_of_tests(file: EditableFile | None, added: set[int], titles: set[str]) -> str:
    """The F2P tests in a file. If they cannot be found by their titles, the code around its added lines."""
    if file is None:
        return ""
    rows = file.lines_without(Site.COMMENT)
    ends = {title.rpartition(".")[2] or title for title in titles}
    own = [each for each in file.functions if any(holds(rows[each.lines[0] - 1], end) for end in ends)]
    around = own or [each for each in file.functions if not added.isdisjoint(each.lines)]
    lines = added.union(*(each.lines for each in around))
    return "\n".join(row for number, row in enumerate(rows, 1) if number in lines or not lines)
