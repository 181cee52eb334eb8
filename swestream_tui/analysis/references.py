"""Which of a repository's files use which, judged by their imports and the names in them. Everything here blocks."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from swestream_tui import ecosystems
from swestream_tui.analysis.editable import EditableFile, editable
from swestream_tui.analysis.outline import Outline, outline_of
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.grammar import Grammar
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.sources.git import lines

_NAMES_A_SEARCH = 300
_TEST_AFFIX = re.compile(r"^tests?[-_]|^Test(?=[A-Z])|[-_.](tests?|spec)$|(?<=\w)Tests?$")


class References:
    """The code of a repository after a change. `protected` holds the patterns of the paths that the grader restores."""

    def __init__(self, change: ParsedChange, protected: Sequence[str]) -> None:
        self._change, self._protected = change, [re.compile(pattern) for pattern in protected]
        self._repository = SourceTree(change.merged)
        self._roles = {file.path: file.role for file in change.change.files}
        self._outlines: dict[str, Outline] = {}

    def role(self, path: str) -> Role:
        return self._roles.get(path) or self._repository.role(path)

    def is_restored(self, path: str) -> bool:
        """Whether the grader undoes a solution's edits to the file."""
        return self._roles.get(path) is Role.TEST or any(pattern.search(path) for pattern in self._protected)

    def is_product(self, path: str) -> bool:
        return self.role(path) is Role.SOURCE and not self.is_restored(path)

    def file(self, path: str) -> EditableFile | None:
        return editable(path, self._change.merged.read(path))

    def declaring(self, names: Iterable[str], grammars: Iterable[Grammar]) -> list[str]:
        """The files that may declare a function with one of these names."""
        ordered, found = sorted(names), set[str]()
        for grammar in grammars:
            groups = (ordered[start : start + _NAMES_A_SEARCH] for start in range(0, len(ordered), _NAMES_A_SEARCH))
            patterns = [grammar.snippets.declares.replace("NAMES", "|".join(group)) for group in groups]
            found.update(self._search(["-E"], patterns, grammar.suffixes))
        return sorted(found)

    def imported_by(self, user: str) -> list[str]:
        """The files that have the name of something that a file imports, in a language whose imports name files."""
        words = self._imported_words(user) if self._outline(user).traits.imports_files else set()
        return [path for path in self._change.merged.paths if _module_name(path) in words and _are_kin(user, path)]

    def users(self, path: str) -> Iterator[str]:
        """The other files that import a file, or use what it declares."""
        return (user for user in self._mentioning(path) if self.uses(user, path))

    def product_uses(self, path: str) -> bool:
        """In doubt it does, so a string that could name the file for a later import counts too."""
        users = filter(self.is_product, self._mentioning(path))
        return any(self.uses(user, path) or (user != path and self._has_string(user, path)) for user in users)

    def uses(self, user: str, path: str) -> bool:
        """A header and its source file count as one file, so neither uses the other."""
        module, other, outline = PurePosixPath(path), PurePosixPath(user), self._outline(user)
        is_counterpart = other.stem == module.stem and other.suffix != module.suffix and outline.traits.compiled
        if user == path or is_counterpart or not _are_kin(user, path):
            return False
        keys, imported = self._keys(path), self._imported_words(user)
        if outline.traits.imports_files:
            return not keys.isdisjoint(imported)
        is_in_reach = other.parent == module.parent or module.parent.name in {"", *imported}
        return is_in_reach and any(name.text in keys for name in outline.names)

    def has_own_tests(self, path: str) -> bool:
        """Whether a test file is named after the file, as `test_shelf.py` and `ShelfTest.java` are."""
        return _module_name(path).strip("_").lower() in self._tested_modules

    @cached_property
    def _tested_modules(self) -> set[str]:
        names = (PurePosixPath(path).stem for path in self._change.merged.paths if ecosystems.grammar_of(path))
        return {_TEST_AFFIX.sub("", name).lower() for name in names if _TEST_AFFIX.search(name)}

    def _keys(self, path: str) -> set[str]:
        """The words of which any user of a file holds one."""
        grammar = ecosystems.grammar_of(path)
        if not grammar or grammar.traits.imports_files:
            return {_module_name(path)} - {""}
        declarations = self._outline(path).declarations
        return {each.owners[0] if each.owners else each.name for each in declarations} - {"", "_", "init"}

    def _has_string(self, user: str, path: str) -> bool:
        texts = (each.text for each in self._outline(user).literals if not each.imported)
        return any(_module_name(path) in re.split("[./:]", text) for text in texts if re.fullmatch(r"[\w./:-]+", text))

    def _mentioning(self, path: str) -> list[str]:
        found = self._search(["-w", "-F"], sorted(self._keys(path)), ())
        return [user for user in found if _are_kin(user, path)]

    def _imported_words(self, path: str) -> set[str]:
        outline = self._outline(path)
        words = {name.text for name in outline.names if name.line not in outline.code}
        return words.union(*(re.split("[/.]", each.text) for each in outline.literals if each.imported)) - {""}

    def _outline(self, path: str) -> Outline:
        if path not in self._outlines:
            self._outlines[path] = outline_of(path, self._change.merged.read(path))
        return self._outlines[path]

    def _search(self, options: list[str], patterns: list[str], suffixes: Sequence[str]) -> list[str]:
        if not patterns:
            return []
        places = (self._change.merge, "--", *(f"*{suffix}" for suffix in suffixes))
        found = self._change.git.grep("-I", "-l", "-z", *options, "-f", "-", *places, stdin=lines(patterns))
        return [name.partition(":")[2] for name in found.split("\0")[:-1]]


def holds_test_cases(path: str) -> bool:
    """Whether a file is named like one with test cases, as against one with their helpers."""
    return bool(_TEST_AFFIX.search(PurePosixPath(path).stem))


def _module_name(path: str) -> str:
    """The word by which an import names a file."""
    file, grammar = PurePosixPath(path), ecosystems.grammar_of(path)
    name = file.parent.name if grammar and file.stem == grammar.traits.index_stem else file.stem
    return name.partition(".")[0] or file.stem


def _are_kin(first: str, second: str) -> bool:
    """Whether two files are code of one ecosystem."""
    grammars = ecosystems.grammar_of(first), ecosystems.grammar_of(second)
    return any(all(grammar in each.grammars for grammar in grammars) for each in ecosystems.every())
