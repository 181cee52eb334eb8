"""The declarations of the fix that the hidden tests rely on: new ones, and old ones with a new signature."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from swestream_tui.analysis.declarations import Declaration
from swestream_tui.analysis.parsed_change import ParsedFile
from swestream_tui.analysis.usage import Usage
from swestream_tui.analysis.wording import code
from swestream_tui.domain.evidence import Need, NeedKind

_ALIAS = re.compile(r"(?:typedef|using|(?:pub )?type)\b")


@dataclass(frozen=True)
class Interface:
    """Finds the needed declarations of one source file."""

    file: ParsedFile
    tests: Usage
    on_base: set[str]
    """Those of the names in question that stand somewhere in the repository before the change."""
    removed: set[str]
    """The names that some file of the fix declared before the change and no longer does."""

    def needs(self) -> Iterator[Need]:
        needed = [(each, name) for each in self.file.declarations if (name := self._needed_name(each))]
        for declaration, name in needed + self._types_in([each for each, _ in needed]):
            yield Need(NeedKind.DECLARATION, name, self._describe(declaration), declaration.public)

    def _types_in(self, needed: list[Declaration]) -> list[tuple[Declaration, str]]:
        """The new aliases in needed signatures. A test that passes a callback depends on its type without naming it."""
        words = {
            word for each in needed if each.public for word in re.findall(r"\w+", each.header)
        } - self.file.old_names
        aliases = (
            each for each in self.file.declarations if self.file.new.traits.compiled and _ALIAS.match(each.header)
        )
        return [(each, each.name) for each in aliases if each.public and each.name in words and each not in needed]

    def _needed_name(self, new: Declaration) -> str | None:
        """The word that a statement must hold for this declaration, or None if the tests do not depend on it."""
        earlier = [old for old in self.file.old.declarations if (old.name, old.owners) == (new.name, new.owners)]
        if not earlier:
            return self._added(new)
        if new.parameters is None:
            return None
        if self.file.new.traits.compiled:
            return self._changed_signature(new, earlier)
        return self._added_parameter(new, earlier)

    def _added(self, new: Declaration) -> str | None:
        is_field_set_by_key = new.parameters is None and new.called in self.tests.keys
        if new.called not in self.tests.references and not is_field_set_by_key:
            return None
        if self._is_new_to_tests(new):
            return new.called
        if new.is_constructor:  # The class inherited one before, so only a keyword can be new.
            keywords = self.tests.keys - self.file.old_names
            return next((name for name in new.parameter_names if name in keywords), None)
        return None

    def _is_new_to_tests(self, new: Declaration) -> bool:
        """Whether the tests mean this declaration when they use its name.

        If the repository had the name already, the declaration may override an inherited one, may have moved here
        from another file, or may share the name by chance.
        """
        name, tests, traits = new.called, self.tests, self.file.new.traits
        if new.is_import and not (tests.failed_to_load or tests.reported_missing(name) or name in tests.members):
            return False  # The tests got it from its own home, and to name it would tell of the edit.
        if name not in self.on_base or tests.reported_missing(name):
            return True
        if not new.owners and name not in self.file.old_names and self._is_imported_from_here(name):
            return True
        if name in self.removed:
            return False
        if new.owners and new.owners[-1] not in self.file.old_names and new.owners[-1] in tests.references:
            # It belongs to a new type that the tests use.
            return name in tests.members or name in tests.keys or new.is_constructor
        if not new.public or new.is_constructor:
            return False
        if traits.adds_no_name and re.search(traits.adds_no_name, new.header):
            return False
        is_member = bool(new.owners) or "." in new.header.partition("(")[0]
        if is_member:
            # A dynamic language would have reported it missing. A compiler may have stopped at an earlier error.
            return traits.compiled and tests.failed_to_load
        return name not in self.file.old_names and (tests.failed_to_load or name in tests.members)

    def _is_imported_from_here(self, name: str) -> bool:
        names_this_file = self.file.new.traits.imports_files and self.file.module in self.tests.imports
        return names_this_file and name in self.tests.members

    def _changed_signature(self, new: Declaration, earlier: list[Declaration]) -> str | None:
        """The function's name, if the tests call it and do not compile against its old signatures."""
        differs = all(old.header != new.header for old in earlier)
        return new.called if differs and self.tests.failed_to_load and new.called in self.tests.references else None

    def _added_parameter(self, new: Declaration, earlier: list[Declaration]) -> str | None:
        """The first new parameter, if the tests pass it by keyword or by position."""
        old_names = {name for old in earlier for name in old.parameter_names}
        added = [name for name in new.parameter_names if name not in old_names]
        has_keywords = not self.file.new.traits.keys_are_properties
        if by_keyword := [name for name in added if name in self.tests.keys and has_keywords]:
            return by_keyword[0] if new.public or new.called in self.tests.references else None
        # A list of the same length has only had a parameter renamed, which a call by position does not notice.
        longer = len(new.parameters or ()) > max(len(old.parameters or ()) for old in earlier)
        by_position = new.parameter_names[: self.tests.most_arguments.get(new.called, 0)]
        return added[0] if longer and added and added[0] in by_position else None

    def _describe(self, declaration: Declaration) -> str:
        place = code(self.file.path)
        if declaration.owners:
            place = f"{code(declaration.owners[-1])} of {place}"
        # An attribute is shown as `size`, not as `self.size`.
        is_attribute = declaration.parameters is None and re.fullmatch(r"[\w.]+", declaration.header)
        return f"In {place}: {code(declaration.name if is_attribute else declaration.header)}"
