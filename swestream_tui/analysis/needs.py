"""Finding a change's needs: what its fix introduces, its hidden tests rely on, and a solver could not guess.

A fair statement gives every need. `usage.py` reads what the tests use. The fix is then searched for those things:
declarations in `interface.py`, messages and values in `wording.py`, and modules, properties and errors here.
"""

import re
from collections.abc import Iterator

from swestream_tui.analysis.interface import Interface
from swestream_tui.analysis.outline import Use
from swestream_tui.analysis.parsed_change import ParsedChange, ParsedFile, holds
from swestream_tui.analysis.usage import Usage
from swestream_tui.analysis.wording import code, wording_needs
from swestream_tui.domain.evidence import Need, NeedKind
from swestream_tui.domain.outcome import TestLists, TestRun
from swestream_tui.ecosystems.grammar import looks_private

_ERROR_SUFFIXES = ("Error", "Exception", "Warning", "_error", "_argument")


def find_needs(change: ParsedChange, lists: TestLists, before: TestRun, dependencies: tuple[str, ...]) -> list[Need]:
    """`before` is the tests' run without the fix, and `dependencies` are the packages that the change adds."""
    tests = Usage(change.tests, lists, before)
    on_base = change.on_base(_introduced_names(change) & (tests.references | tests.keys))
    in_old_tests = on_base & {name for file in change.tests for name in file.old_names}
    removed = {name for file in change.sources for name in _removed_declarations(file)}

    needs: list[Need] = []
    for file in change.sources:
        needs += Interface(file, tests, on_base, removed).needs()
    for file in change.sources:
        needs += _new_module(file, tests)
        needs += _new_properties(file, tests, in_old_tests)
    for file in change.sources:
        needs += _raised_errors(file, tests)
    needs += wording_needs(change, tests.keys | tests.members)
    for name in dependencies:
        needs.append(Need(NeedKind.DEPENDENCY, name, f"The package {code(name)} is installed, and may be used."))
    return _without_repeats(needs)


def _introduced_names(change: ParsedChange) -> set[str]:
    """The names that the fix declares, or uses in a file for the first time."""
    used = {name.text for file in change.sources for name in file.names if name.text not in file.old_names}
    return used | {each.name for file in change.sources for each in file.declarations}


def _removed_declarations(file: ParsedFile) -> set[str]:
    return {each.name for each in file.old.declarations} - {each.name for each in file.new.declarations}


def _new_module(file: ParsedFile, tests: Usage) -> Iterator[Need]:
    """The file itself, if it is new and the tests import it."""
    module = file.module
    if not file.old_text and file.new.traits.imports_files and module in tests.imports:
        yield Need(NeedKind.MODULE, module, f"A new module {code(file.path)}", not looks_private(module))


def _new_properties(file: ParsedFile, tests: Usage, in_old_tests: set[str]) -> Iterator[Need]:
    """The options and properties that pass between the tests and the fix. A dynamic language declares them nowhere."""
    traits = file.new.traits
    if traits.compiled:
        return
    for name in file.names:
        if name.text in file.old_names or name.line not in file.new.code:
            continue
        new_to_tests = name.text not in in_old_tests
        if name.use is Use.MEMBER:  # The fix reads `options.strict`, and the tests pass `strict`.
            needed = name.text in tests.keys and (traits.keys_are_properties or new_to_tests)
        elif name.use is Use.KEY and traits.keys_are_properties:  # The fix makes `{strict: 1}`, and the tests check it.
            needed = new_to_tests and (name.text in tests.references or name.text in tests.keys)
        else:
            needed = False
        if needed:
            line = f"In {code(file.path)}: an option or property named {code(name.text)}"
            yield Need(NeedKind.NAME, name.text, line, not looks_private(name.text))


def _raised_errors(file: ParsedFile, tests: Usage) -> Iterator[Need]:
    """The types of error that the fix starts to raise and the tests expect. "Reject it" does not say which to use."""
    removed_lines = "\n".join(file.patch.lines("-"))
    for name in file.names:
        is_specific_error = name.text.endswith(_ERROR_SUFFIXES) and name.text not in ("Error", "Exception")
        if is_specific_error and name.text in tests.references and not holds(removed_lines, name.text):
            line = file.added[name.line]
            is_warned = name.text.endswith("Warning") and "class " not in line
            if is_warned or re.search(r"\b(raise|throw) ", line):
                yield Need(NeedKind.NAME, name.text, f"Signal the new case with {code(name.text)}")


def _without_repeats(needs: list[Need]) -> list[Need]:
    """Keeps the first need for each text. Declarations may share a name, as overloads do, so they go by their lines."""
    kept: list[Need] = []
    for need in needs:
        if need.kind is NeedKind.DECLARATION:
            repeated = any(need.line == earlier.line for earlier in kept)
        else:
            repeated = any(need.text == earlier.text for earlier in kept)
        if not repeated:
            kept.append(need)
    return kept
