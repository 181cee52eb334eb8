"""The values that a parametrised test is run with."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, product

from tree_sitter import Node

from swestream_tui.analysis.examples.sites import Site
from swestream_tui.analysis.examples.source import Mark, TestFile, ancestors, unquoted

MOST_COMBINATIONS = 400


@dataclass(frozen=True)
class Argument:
    name: str
    """The parameter, as the test declares it."""
    value: Node | str
    """Its code: a node of the test's file, or a string that was read from a test id."""


def arguments_of(site: Site, tests: Sequence[str]) -> list[tuple[Argument, ...]]:
    """Each set of arguments, those of new rows first. A test with no parameters has one set, which is empty.

    There are none if the rows are computed, and cannot be read from the ids of the failing `tests` either.
    """
    file = site.file
    tables = [_rows(file, each) for each in file.inside(site.whole, Mark.EACH)]
    if site.generator:
        name, table = (file.parts(site.generator, Mark.GENERATOR, f"generator.{part}")[0] for part in ("name", "rows"))
        tables.append([(Argument(file.raw(name), row),) for row in _listed(file, table)])
    elif not tables and file.inside(site.whole, Mark.EACH_MARKER):
        return []
    elif tables == [[]]:
        return _from_ids(site, tests)
    sets = [tuple(each for row in rows for each in row) for rows in islice(product(*tables), MOST_COMBINATIONS)]

    def likelihood(arguments: tuple[Argument, ...]) -> tuple[bool, int]:
        values = [each.value for each in arguments if isinstance(each.value, Node)]
        words = set(re.findall(r"\w+", " ".join(map(file.raw, values))))
        return any(map(file.is_changed, values)), max(len(words & each) for each in in_ids)

    in_ids = [set(re.findall(r"\w+", test.partition("[")[2])) for test in tests]
    ranked = sorted(sets, key=likelihood, reverse=True)
    # A solver can read the old rows in the repository, unless the test does something new with them.
    body = site.part("body")
    only_new = likelihood(ranked[0])[0] and body is not None and not file.is_changed(body) if ranked else False
    return [each for each in ranked if likelihood(each)[0]] if only_new else ranked


def _names(file: TestFile, each: Node) -> list[str]:
    names = file.parts(each, Mark.EACH, "each.names")[0]
    if file.inside(names, Mark.STRING):
        return re.findall(r"\w+", file.raw(names))
    return [file.raw(name) for name in file.children(names)]


def _listed(file: TestFile, table: Node) -> list[Node]:
    """The items of a list that is written out, here or under a name in an enclosing scope.

    A string names a function that gives the rows.
    """
    definitions = (each for scope in ancestors(table) if scope in file[Mark.SCOPE] for each in scope.named_children)
    for definition in definitions:
        if table in file[Mark.STRING] and unquoted(file.raw(table)) in file.bound(definition):
            return file.inside(definition, Mark.ROW)
        if table in file[Mark.NAME] and file.raw(table) in file.bound(definition):
            table = next(iter(file.parts(definition, Mark.BINDING, "binding.value")), table)
    return file.children(table) if table in file[Mark.LIST] else []


def _rows(file: TestFile, each: Node) -> list[tuple[Argument, ...]]:
    names, rows = _names(file, each), []
    for row in _listed(file, file.parts(each, Mark.EACH, "each.rows")[0]):
        if wrapped := file.parts(row, Mark.ROW, "row.values"):
            values = [value for value in file.children(wrapped[0]) if value not in file[Mark.KEYWORD]]
        else:
            values = file.children(row) if len(names) > 1 and row in file[Mark.LIST] else [row]
        if len(values) >= len(names):
            rows.append(tuple(map(Argument, names, values)))
    return rows


def _from_ids(site: Site, tests: Sequence[str]) -> list[tuple[Argument, ...]]:
    """A single parameter is often a string that the id spells out, such as the name of a data file."""
    names = _names(site.file, site.file.inside(site.whole, Mark.EACH)[0])
    spelt = [test.partition("[")[2].removesuffix("]") for test in tests if test.endswith("]")]
    spelt = [text for text in spelt if not text.isdigit()]  # That may be only the case's place.
    usable = [text for text in spelt if re.fullmatch(r'(?:[^"\\]|\\[nrt\\]|\\x[0-9a-f]{2})*', text)]
    return [(Argument(names[0], f'"{text}"'),) for text in usable] if len(names) == 1 else []
