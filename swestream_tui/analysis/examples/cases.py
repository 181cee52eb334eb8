"""Splitting a test into its cases: sections, rows of a table, and runs of checks that differ only in their values."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from tree_sitter import Node

from swestream_tui.analysis.examples.slicing import has_check, sliced
from swestream_tui.analysis.examples.source import Mark, TestFile, contains, lines_of
from swestream_tui.domain.text import squeezed


@dataclass(frozen=True)
class Case:
    """Some statements of a test that can run alone."""

    statements: tuple[Node, ...]
    kind: int
    """Equal for the cases of one test that differ only in their values."""
    without: tuple[Node, ...] = ()
    """The other rows of its table."""


@dataclass(frozen=True)
class _Table:
    rows: list[Node]
    loop: Node
    """The statement that goes through the rows."""
    definition: Node
    """The statement that holds them. It may stand outside the test."""


class Splitter:
    """Finds the cases of one test that the change adds or alters, or that hold one of the `wanted` lines.

    Its other checks need no example, since a solver can read them in the repository.
    """

    def __init__(self, file: TestFile, wanted: Collection[int]) -> None:
        self._file, self._wanted = file, wanted

    def cases(self, body: Node) -> list[Case]:
        paths = list(self._paths([], body))
        found = [case for statements, own in paths for case in self._cases(statements, own, every=False)]
        return found or [case for statements, own in paths for case in self._cases(statements, own, every=True)]

    def _is_new(self, node: Node) -> bool:
        return self._file.is_changed(node) or any(line in self._wanted for line in lines_of(node))

    def _paths(self, before: list[Node], body: Node) -> Iterator[tuple[list[Node], list[Node]]]:
        """Each way through the sections: all its statements, and those of the innermost section."""
        own: list[Node] = []
        for statement in self._file.children(body):
            if section := self._file.parts(statement, Mark.SECTION, "section.body"):
                yield from self._paths([*before, *own], section[0])
            else:
                own.append(statement)
        if own and (any(has_check(self._file, each) for each in own) or not self._file.inside(body, Mark.SECTION)):
            yield [*before, *own], own

    def _cases(self, statements: list[Node], own: list[Node], every: bool) -> Iterator[Case]:
        file = self._file
        new = [statement for statement in own if every or self._is_new(statement)]
        apart: set[Node] = set()
        found: list[Case] = []
        for table in self._tables(statements, own):
            apart |= {table.loop, table.definition}
            rows = [row for row in table.rows if self._is_new(row)] or (table.rows if table.loop in new else [])
            kept = sliced(file, list(dict.fromkeys([*self._outside(table, statements), *statements])), {table.loop})
            for row in rows:
                found.append(Case(tuple(kept), table.loop.start_byte, tuple(set(table.rows) - {row})))
        for run in self._runs([statement for statement in own if statement not in apart]):
            apart.update(run)
            for check in (each for each in run if each in new):
                found.append(Case(tuple(sliced(file, statements, {check})), run[0].start_byte))
        rest = [statement for statement in new if statement not in apart]
        checks = [statement for statement in rest if has_check(file, statement)]
        if checks or (rest and not apart):
            wanted = checks if apart else rest
            if not checks:  # Only the set-up is new, so the old checks after it say what is wanted.
                wanted = own[own.index(rest[0]) :]
            yield Case(tuple(sliced(file, statements, wanted)), own[0].start_byte - 1)
        yield from found

    def _outside(self, table: _Table, statements: list[Node]) -> list[Node]:
        return [] if table.definition in statements else [table.definition]

    def _tables(self, statements: list[Node], own: list[Node]) -> Iterator[_Table]:
        file = self._file
        for statement in own:
            loops = file.inside(statement, Mark.LOOP)
            if not loops or loops[0].start_byte != statement.start_byte or not has_check(file, statement):
                continue
            if not (looped := next(iter(file.parts(loops[0], Mark.LOOP, "looped")), None)):
                continue  # It goes through what a call returns.
            earlier = [*file.children(file.root), *statements[: statements.index(statement)]]
            definition = next((each for each in reversed(earlier) if file.raw(looped) in file.bound(each)), statement)
            values = file.parts(definition, Mark.BINDING, "binding.value") if definition != statement else [looped]
            if values and values[0] in file[Mark.LIST] and len(rows := file.children(values[0])) > 1:
                yield _Table(rows, statement, definition)

    def _runs(self, statements: Sequence[Node]) -> Iterator[list[Node]]:
        """Neighbouring checks that make the same call with other inputs."""
        for form, group in groupby(statements, key=self._form):
            run = list(group)
            if form and len(run) > 1 and len(set(map(self._inputs, run))) == len(run):
                yield run

    def _form(self, statement: Node) -> str:
        """A check's code without its values, or nothing for another statement."""
        file = self._file
        if not has_check(file, statement) or file.bound(statement):
            return ""
        return squeezed(file.code(statement, file.literals(statement))) or "?"

    def _inputs(self, statement: Node) -> tuple[str, ...]:
        file = self._file
        calls = file.inside(statement, Mark.ARGUMENTS)
        return tuple(file.raw(each) for each in file.literals(statement) if any(contains(call, each) for call in calls))
