"""The names that the hidden tests take from the fix."""

import posixpath
import re
from collections.abc import Iterator

from swestream_tui.analysis.declarations import CONSTRUCTORS, Declaration, looks_private
from swestream_tui.analysis.outline import Outline, Use
from swestream_tui.analysis.study import ParsedChange, ParsedFile, holds
from swestream_tui.analysis.wording import code, wording_needs
from swestream_tui.domain.evidence import Need, NeedKind
from swestream_tui.domain.outcome import Outcome, TestLists, TestRun

_TYPED = ("go", "java", "cpp")
_COMPLAINT = re.compile(
    r"(?i)has no attribute|cannot import|no module named|keyword argument|positional argument|is not defined"
    r"|is not a (function|constructor)|does not exist|no exported member|provide an export|cannot find|symbol:"
    r"|undefined|unknown field|no member|not a member|not declared|undeclared|does not have the attribute"
)


class _Tests:
    """How the tests' new lines use each name."""

    def __init__(self, study: ParsedChange, lists: TestLists, before: TestRun) -> None:
        self.reached: set[str] = set()
        self.keys: set[str] = set()
        self.members: set[str] = set()
        self.imports: set[str] = set()
        self.arguments: dict[str, int] = {}
        for edit in study.tests:
            self._read(edit)
        self.reached |= self.members
        self.unloaded = any(before.outcome(test) is Outcome.UNLOADED for test in lists.f2p + lists.p2p)
        self._complaints = "\n".join(line for line in before.output.split("\n") if _COMPLAINT.search(line))

    def missed(self, name: str) -> bool:
        """Whether the run before the fix failed for want of it."""
        return holds(self._complaints, name)

    def _read(self, edit: ParsedFile) -> None:
        own = {name.text for name in edit.new.names if name.use is Use.BOUND}
        for name in edit.names:
            self.arguments[name.text] = max(name.arguments, self.arguments.get(name.text, 0))
            if name.use is Use.KEY:
                self.keys.add(name.text)
            elif name.use is Use.MEMBER:
                self.members.add(name.text)
            elif name.text not in own:
                self.reached.add(name.text)
            if name.line not in edit.new.code:
                self.imports.add(name.text)
        # A test's own class may override a new method.
        self.reached |= {each.name for each in edit.declarations if each.owners and each.parameters is not None}
        for literal in edit.literals:
            if literal.imported:
                self.imports.update(re.split(r"[/.]", literal.text))
            elif re.fullmatch(r"[\w.]+", literal.text):  # As in getattr, or in patching by name.
                self.reached.update(literal.text.split("."))


def find_needs(change: ParsedChange, lists: TestLists, before: TestRun, dependencies: tuple[str, ...]) -> list[Need]:
    study, tests = change, _Tests(change, lists, before)
    used = tests.reached | tests.keys
    fresh = {name.text for edit in study.sources for name in edit.names if name.text not in edit.old_names}
    fresh |= {each.name for edit in study.sources for each in edit.declarations}
    known = study.on_base(fresh & used)
    needs = [need for edit in study.sources for need in _declared(edit, study, tests, known)]
    needs += [need for edit in study.sources for need in _undeclared(edit, study, tests, known)]
    needs += [need for edit in study.sources for need in _raised(edit, tests)]
    needs += [*wording_needs(study, tests.keys | tests.members)]
    needs += [
        Need(NeedKind.DEPENDENCY, name, f"The package {code(name)} is installed, and may be used.")
        for name in dependencies
    ]
    kept: list[Need] = []
    for need in needs:
        if not any(need.line == old.line if need.kind == "declaration" else need.text == old.text for old in kept):
            kept.append(need)
    return kept


def _declared(edit: ParsedFile, study: ParsedChange, tests: _Tests, known: set[str]) -> Iterator[Need]:
    typed, had = edit.new.grammar in _TYPED, edit.old.declarations
    for each in edit.declarations:
        called = each.owners[-1] if each.name in CONSTRUCTORS and each.owners else each.name
        same = [old for old in had if (old.name, old.owners) == (each.name, each.owners)]
        if same:
            text = _changed(each, same, called, tests, typed)
        elif called in tests.reached or (called in tests.keys and each.parameters is None):
            text = called if _is_new(each, called, edit, study, tests, known) else ""
            if not text and each.name in CONSTRUCTORS:  # It had inherited one.
                text = next((name for name in _parameter_names(each) if name in tests.keys - edit.old_names), "")
        else:
            continue
        if text:
            place = f"{code(each.owners[-1])} of {code(edit.path)}" if each.owners else code(edit.path)
            header = each.name if each.parameters is None and re.match(r"[\w.]+$", each.header) else each.header
            yield Need(NeedKind.DECLARATION, text, f"In {place}: {code(header)}", each.public)


def _is_new(
    each: Declaration, called: str, edit: ParsedFile, study: ParsedChange, tests: _Tests, known: set[str]
) -> bool:
    """A name that the repository has already may be inherited, moved here, or the same by chance."""
    if called not in known or tests.missed(called):
        return True
    if any(called in _declared_names(other.old) - _declared_names(other.new) for other in study.sources):
        return False
    if each.owners and each.owners[-1] not in edit.old_names and each.owners[-1] in tests.reached:
        return called in tests.members or called in tests.keys or each.name in CONSTRUCTORS
    unexported = edit.new.grammar not in (*_TYPED, "python") and re.match(
        r"(const|let|var|function|class) ", each.header
    )
    if not each.public or unexported or each.name in CONSTRUCTORS:
        return False
    if each.owners or "." in each.header.partition("(")[0]:
        return tests.unloaded and edit.new.grammar in _TYPED and "@Override" not in each.header
    return called not in edit.old_names and (tests.unloaded or called in tests.members)


def _declared_names(outline: Outline) -> set[str]:
    return {each.name for each in outline.declarations}


def _changed(each: Declaration, same: list[Declaration], called: str, tests: _Tests, typed: bool) -> str:
    """What a statement must name of a signature that the tests call in a new way."""
    if each.parameters is None:
        return ""
    if typed:
        differs = all(old.header != each.header for old in same)
        return called if differs and tests.unloaded and called in tests.reached else ""
    had = {name for old in same for name in _parameter_names(old)}
    gained = [name for name in _parameter_names(each) if name not in had]
    if by_keyword := [name for name in gained if name in tests.keys]:
        return by_keyword[0] if each.public or called in tests.reached else ""
    grown = len(each.parameters) > max(len(old.parameters or ()) for old in same)
    reached = _parameter_names(each)[: tests.arguments.get(called, 0)]
    return gained[0] if grown and gained and gained[0] in reached else ""


def _parameter_names(each: Declaration) -> list[str]:
    return [found[0] for text in each.parameters or () if (found := re.match(r"\w+", text))]


def _raised(edit: ParsedFile, tests: _Tests) -> Iterator[Need]:
    """The kinds of error that the fix starts to raise and the tests expect. "Reject it" does not say with which."""
    removed = "\n".join(edit.patch.lines("-"))
    for name in edit.names:
        if name.text in tests.reached and name.text.endswith(("Error", "Exception", "Warning", "_error", "_argument")):
            line = edit.added[name.line]
            raised = re.search(r"\b(raise|throw) ", line) or (name.text.endswith("Warning") and "class " not in line)
            if raised and name.text not in ("Error", "Exception") and not holds(removed, name.text):
                yield Need(NeedKind.NAME, name.text, f"Signal the new case with {code(name.text)}")


def _undeclared(edit: ParsedFile, study: ParsedChange, tests: _Tests, known: set[str]) -> Iterator[Need]:
    """New files, and options and properties, which a dynamic language declares nowhere."""
    folder, file = posixpath.split(edit.path)
    stem = file.partition(".")[0]
    stem = posixpath.basename(folder) if stem in ("index", "__init__") else stem
    if not edit.old_text and stem in tests.imports and edit.new.grammar not in ("go", "java"):
        yield Need(NeedKind.MODULE, stem, f"A new module {code(edit.path)}", not looks_private(stem))
    if edit.new.grammar in _TYPED:
        return
    python = edit.new.grammar == "python"
    for name in edit.names:
        if name.text in edit.old_names or name.line not in edit.new.code:
            continue
        read = name.use is Use.MEMBER and name.text in tests.keys
        given = name.use is Use.KEY and not python and name.text in tests.reached | tests.keys
        old_to_tests = name.text in known and any(name.text in test.old_names for test in study.tests)
        if (read and not (python and old_to_tests)) or (given and not old_to_tests):
            line = f"In {code(edit.path)}: an option or property named {code(name.text)}"
            yield Need(NeedKind.NAME, name.text, line, not looks_private(name.text))
