"""How the hidden tests use names, and what their run before the fix says about those names."""

import re

from swestream_tui.analysis.outline import Use
from swestream_tui.analysis.parsed_change import ParsedFile, holds
from swestream_tui.domain.outcome import Outcome, TestLists, TestRun

_MISSING_NAME = re.compile(
    r"(?i)has no attribute|cannot import|no module named|keyword argument|positional argument|is not defined"
    r"|is not a (function|constructor)|does not exist|no exported member|provide an export|cannot find|symbol:"
    r"|undefined|unknown field|no member|not a member|not declared|undeclared|does not have the attribute"
    r"|no (method|field|variant|function or associated item)\b|unresolved import"
)
"""How compilers and interpreters say that a name does not exist."""


class Usage:
    """The names on the lines that a change adds to its tests, sorted by how they are used."""

    def __init__(self, tests: list[ParsedFile], lists: TestLists, before: TestRun) -> None:
        self.references: set[str] = set()
        """Names that the tests use and do not define themselves. They include the members, but not the keys."""
        self.members: set[str] = set()
        """Names that are imported, or looked up in something else, as `take` is in `shelf.take`."""
        self.keys: set[str] = set()
        """Keyword arguments, and keys of objects."""
        self.imports: set[str] = set()
        """The words of import statements."""
        self.most_arguments: dict[str, int] = {}
        """The largest number of positional arguments that each name is called with."""
        self.failed_to_load = any(before.outcome(test) is Outcome.UNLOADED for test in lists.f2p + lists.p2p)
        """Whether some listed test could not be imported or compiled before the fix."""
        said = "\n".join([before.output, *(failure.message for failure in before.load_failures)])
        self._errors = "\n".join(line for line in said.split("\n") if _MISSING_NAME.search(line))
        for file in tests:
            self._read_names(file)
            self._read_strings(file)

    def reported_missing(self, name: str) -> bool:
        """Whether the run before the fix complained that this name does not exist."""
        return holds(self._errors, name)

    def _read_names(self, file: ParsedFile) -> None:
        defined_here = {name.text for name in file.new.names if name.use is Use.BOUND}
        for name in file.names:
            self.most_arguments[name.text] = max(name.arguments, self.most_arguments.get(name.text, 0))
            if name.use is Use.KEY:
                self.keys.add(name.text)
            elif name.use is Use.MEMBER:
                self.members.add(name.text)
                self.references.add(name.text)
            elif name.text not in defined_here:
                self.references.add(name.text)
            if name.line not in file.new.code:
                self.imports.add(name.text)
        # A method of a test's own class may override one that the fix adds.
        self.references |= {each.name for each in file.declarations if each.owners and each.parameters is not None}

    def _read_strings(self, file: ParsedFile) -> None:
        for literal in file.literals:
            if literal.imported:
                self.imports.update(re.split(r"[/.]", literal.text))
            elif re.fullmatch(r"[\w.]+", literal.text):  # A name in a string, as in reflection or in patching.
                self.references.update(literal.text.split("."))
