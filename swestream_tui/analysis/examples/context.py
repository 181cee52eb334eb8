"""The imports, helpers, fixtures and set-up that an example needs from outside its test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from swestream_tui.analysis.examples.sites import Site, TestFiles
from swestream_tui.analysis.examples.source import Mark, TestFile, ancestors, contains, lines_of

LONGEST_OLD_HELPER = 14
"""In lines. A longer one that the repository already has is named, and not shown."""
_Place = tuple[TestFile, Node]


@dataclass(frozen=True)
class Context:
    code: tuple[str, ...]
    """In an order in which it could run."""
    borrowed: tuple[str, ...]
    """The names that are not shown, because the repository's tests or their framework already provide them."""
    is_changed: bool
    """Whether the change adds or alters any of it."""
    keeps_receiver: bool
    """Whether the test's own object must stay, because the code would mean something else without it."""


class Surroundings:
    """What one test can see. `test` is its id, which may name a class that inherits it."""

    def __init__(self, files: TestFiles, site: Site, test: str) -> None:
        self._files, self._site = files, site
        around = [(site.file, node) for node in ancestors(site.whole) if node in site.file[Mark.SCOPE]]
        self._scopes = list(
            dict.fromkeys(each for scope in (*self._heirs(test), *around) for each in _with_bases(*scope))
        )
        # The parameters of a function around the test count too. They stand beside its body.
        beside = [each for _, scope in around if scope.parent for each in scope.parent.named_children if each != scope]
        parameters = filter(None, [site.part("parameters"), *beside])
        self._parameters = {name for each in parameters for name in site.file.bound(each)}
        self._setup = [place for scope in reversed(self._scopes) for place in self._setup_of(*scope)]
        self._definitions: dict[str, list[_Place]] = {}

    def context(self, names: set[str], body: str, keeps_receiver: bool) -> Context:
        """All that is needed by the code in `body`, which uses these names without defining them."""
        places, names = self._closure(names)
        shown = {name for name in names if self._defining(name) and self._is_shown(self._defining(name))}
        own = self._site.file.syntax.fixtures
        made = [name for name in sorted(names - shown) if name in own and name in self._parameters]
        borrowed = [name for name in sorted(names - shown) if name not in made and self._is_given(name)]
        keeps_receiver |= any(file.members(node) for file, node in places if (file, node) not in self._setup)
        imports = [place for place in places if place[1] in place[0][Mark.IMPORT]]
        code = [self._code(*place, not keeps_receiver) for place in places if place not in imports]
        code = [*(own[name][0] for name in made), *(own[name][1] for name in made), *code]
        code = [*self._imports(imports, names, "\n".join([*code, body])), *code]
        is_changed = any(file.is_changed(node) for file, node in places)
        return Context(tuple(dict.fromkeys(code)), tuple(borrowed), is_changed, keeps_receiver)

    def _closure(self, names: set[str]) -> tuple[list[_Place], set[str]]:
        """The set-up, the definitions of these names, and those of all that they use. Returns all the names too."""
        places = [(file, node) for file, node in self._setup if not file.bound(node)]
        seen, fixture = set(names), self._site.part("fixture")
        seen.update(name for file, node in places for name in file.used(node))
        pending = sorted(seen | {self._site.file.raw(fixture)} if fixture else seen)
        while pending:
            found = self._defining(pending.pop(0))
            for file, node in [place for place in found if place not in places and self._is_shown(found)]:
                places.append((file, node))
                value = next(iter(file.parts(node, Mark.BINDING, "fixture.value")), node)
                more = set() if node in file[Mark.IMPORT] else file.used(value) - file.bound_inside(value)
                pending += sorted((more | file.members(value)) - seen)
                seen.update(pending)
        places.sort(key=lambda place: (place in self._setup, place[0] is self._site.file, place[1].start_byte))
        return places, seen

    def _heirs(self, test: str) -> Iterator[_Place]:
        """The class that the id names and its file, where the test is written in another."""
        file = self._files.open(test.partition("::")[0])
        if file and not self._site.is_home_of(test):
            words = re.findall(r"\w+", test)
            for match in file.matches(Mark.SUITE):
                if file.raw(match["suite.name"]) in words:
                    yield file, match["suite.body"]
            yield file, file.root

    def _setup_of(self, file: TestFile, scope: Node) -> Iterator[_Place]:
        for statement in scope.named_children:
            if statement in file[Mark.SETUP_STATEMENT] and not file.inside(statement, Mark.TEST):
                yield file, statement
            elif not file.inside(statement, Mark.SUITE) and not file.inside(statement, Mark.TEST)[1:]:
                for body in file.inside(statement, Mark.SETUP):
                    if file.is_changed(body) or len(lines_of(body)) <= LONGEST_OLD_HELPER:
                        yield from ((file, each) for each in file.children(body))

    def _defining(self, name: str) -> list[_Place]:
        if name not in self._definitions:
            found = next(filter(None, (self._bindings(*scope, name) for scope in self._lookup_order(name))), [])
            if all(node in file[Mark.IMPORT] for file, node in found):
                # A helper that comes with the hidden tests is nowhere for a solver to read.
                others = (file for file in self._files.changed if file is not self._site.file)
                elsewhere = [place for file in others for place in self._bindings(file, file.root, name)]
                new = [(file, node) for file, node in elsewhere if file.is_changed(node)]
                found = [(file, node) for file, node in new if node not in file[Mark.IMPORT]][:1] or found
            self._definitions[name] = found + [(file, node) for file, node in self._setup if name in file.bound(node)]
        return self._definitions[name]

    def _lookup_order(self, name: str) -> Iterator[_Place]:
        yield from self._scopes
        if name in self._parameters or any(file is not self._site.file for file, _ in self._shown_so_far()):
            yield from ((file, file.root) for file in self._files.fixture_files(self._site.file))

    def _shown_so_far(self) -> Iterator[_Place]:
        return (place for places in self._definitions.values() for place in places)

    def _bindings(self, file: TestFile, scope: Node, name: str) -> list[_Place]:
        nodes = (node for node in scope.named_children if node in file[Mark.BINDING] and name in file.bound(node))
        return [(file, node) for node in nodes if not (file is self._site.file and contains(node, self._site.test))]

    def _is_shown(self, places: list[_Place]) -> bool:
        return all(
            node in file[Mark.IMPORT] or file.is_changed(node) or len(lines_of(node)) <= LONGEST_OLD_HELPER
            for file, node in places
        )

    def _is_given(self, name: str) -> bool:
        """Whether the test gets this name from a helper or a fixture, as against the language or the project."""
        receivers = map(self._site.file.raw, self._site.file.inside(self._site.test, Mark.RECEIVER))
        return bool(self._defining(name)) or (name in self._parameters and name not in receivers)

    def _code(self, file: TestFile, node: Node, for_reader: bool) -> str:
        if value := file.parts(node, Mark.BINDING, "fixture.value"):
            return file.syntax.binding.format(name=min(file.bound(node)), value=file.code(value[0]))
        return file.code(node, (), for_reader)

    def _imports(self, places: list[_Place], names: set[str], code: str) -> Iterator[str]:
        """Without the items that are not used, or a submodule that the code does not mention."""
        for file, node in sorted(places, key=lambda place: place[0] is not self._site.file):
            items = file.parts(node, Mark.IMPORT, "import.item")
            if unused := [item for item in items if _last_word(file.raw(item)) not in names]:
                yield re.sub(r",( ?\}|$)", r"\1", file.code(node, unused))
                continue
            is_only = sum(not file.bound(node).isdisjoint(other[0].bound(other[1])) for other in places) == 1
            if items or is_only or file.inside(node, Mark.STRING) or _last_word(file.raw(node)) in code:
                yield file.code(node)


def _with_bases(file: TestFile, scope: Node) -> list[_Place]:
    """A scope, and if it is the body of a class, those of the classes in its file that it inherits from."""
    suites, found = file.matches(Mark.SUITE), [scope]
    for body in found:
        starts = [match["suite.name"].end_byte for match in suites if match["suite.body"] == body]
        words = re.findall(rb"\w+", file.source[starts[0] : body.start_byte]) if starts else []
        found += [
            each["suite.body"]
            for each in suites
            if each["suite.name"].text in words and each["suite.body"] not in found
        ]
    return [(file, body) for body in found]


def _last_word(code: str) -> str:
    return str(re.findall(r"[\w$]+", code)[-1])
