"""A source file with the places where it can be edited, as its language's `mutations.scm` finds them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from tree_sitter import Node

from swestream_tui import ecosystems
from swestream_tui.ecosystems.grammar import Grammar
from swestream_tui.ecosystems.parsing import Match, SyntaxTree, text_of


class Site(StrEnum):
    """The captures of a mutations query."""

    COMMENT = "comment"
    """A comment or a docstring."""
    IMPORT = "import"
    ANNOTATION = "annotation"
    """What only a type checker reads."""

    FUNCTION = "function"
    """Its patterns give `@function.body`, and if it has them `@function.name` and `@function.result`, its type."""
    MACRO = "macro"
    """A function whose body is pasted into its caller, and so cannot return."""
    RETURNED = "returned"
    """A value that is returned."""
    YIELD = "yield"
    TRUTH = "truth"
    """An expression that is true or false, in a language whose functions need not declare their type."""
    ASSERTION = "assertion"
    """A statement that fails a test unless something holds."""
    RAISE = "raise"

    CONDITION = "condition"
    OPERATOR = "operator"
    CONSTANT = "constant"
    STATEMENT = "statement"
    """A statement that can be left out."""


class Edit(NamedTuple):
    """New text for a range of bytes."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, eq=False)
class Function:
    node: Node
    body: Node
    name: str
    """Empty for an anonymous function."""
    result: str
    """Its declared type, if it has one."""
    sites: defaultdict[Site, list[Node]] = field(default_factory=lambda: defaultdict(list))
    """What it returns, yields, asserts and raises itself, as against the functions inside it."""

    @property
    def lines(self) -> range:
        return lines_of_node(self.node)

    @property
    def gives_value(self) -> bool:
        return bool(self.sites[Site.RETURNED] or self.sites[Site.YIELD])


class EditableFile:
    """One version of a source file. Lines count from 1."""

    def __init__(self, grammar: Grammar, text: str) -> None:
        self.text, self.snippets, self.traits = text, grammar.snippets, grammar.traits
        self._source = text.encode()
        self._tree = SyntaxTree(grammar, text, *grammar.mutations)

    @property
    def has_errors(self) -> bool:
        return self._tree.root.has_error

    def sites(self, site: Site) -> list[Node]:
        """The nodes of one capture, in the file's order."""
        return sorted(self._tree.captured[site], key=lambda node: node.byte_range)

    @cached_property
    def functions(self) -> list[Function]:
        """All that have a body, in the file's order."""
        parts = defaultdict[Node, Match](dict)
        for match in self._tree.matches:
            if Site.FUNCTION in match:
                parts[match[Site.FUNCTION]] |= match
        found = {
            node: Function(node, body, text_of(each.get("function.name")), text_of(each.get("function.result")))
            for node, each in parts.items()
            if (body := each.get("function.body"))
        }
        for site in (Site.RETURNED, Site.YIELD, Site.ASSERTION, Site.RAISE):
            for node in self.sites(site):
                owner = node.parent
                while owner and owner not in found:
                    owner = owner.parent
                if owner:
                    found[owner].sites[site].append(node)
        return sorted(found.values(), key=lambda function: function.node.start_byte)

    def is_macro(self, function: Function) -> bool:
        return function.node in self._tree.captured[Site.MACRO]

    def is_predicate(self, function: Function) -> bool:
        if function.result:
            return function.result in ("bool", "boolean")
        return not self._tree.captured[Site.TRUTH].isdisjoint(function.sites[Site.RETURNED])

    def starting_with(self, function: Function, statement: str) -> Edit:
        """The edit that makes a statement the first one of a function."""
        body = function.body
        start, code = body.start_byte, text_of(body)
        if self.traits.indentation_matters:
            before = self._source[start - body.start_point[1] : start].decode(errors="replace")
            return Edit(start, start, f"{statement}; " if before.strip() else f"{statement}\n{before}")
        if code.startswith("{"):
            return Edit(start + 1, start + 1, f" {statement}")
        return Edit(start, body.end_byte, f"{{ {statement} return {code}; }}")

    def emptied(self, function: Function) -> list[Edit]:
        """The edit, if there can be one, after which a function does nothing. A predicate then always agrees."""
        if self.is_macro(function):
            return [Edit(*function.body.byte_range, "{}")]
        statement = self.snippets.agree if self.is_predicate(function) else self.snippets.leave(function.result)
        return [self.starting_with(function, statement)] if statement else []

    def skipped(self, statement: Node) -> Edit:
        return wrapped(statement, self.snippets.skip)

    def edited(self, edits: Iterable[Edit]) -> str:
        """The text after some edits. One that lies inside another is left out."""
        pieces, done = [], 0
        for start, end, text in sorted(set(edits)):
            if start >= done:
                pieces += [self._source[done:start], text.encode()]
                done = end
        return b"".join([*pieces, self._source[done:]]).decode()

    def lines_without(self, *sites: Site) -> list[str]:
        """The file's lines with these captures taken out. Each line keeps its place."""
        nodes = [node for site in sites for node in self.sites(site)]
        spans = sorted((node.byte_range for node in nodes), key=lambda span: (span[0], -span[1]))
        edits: list[Edit] = []
        for start, end in spans:
            if not edits or start >= edits[-1].end:
                edits.append(Edit(start, end, "\n" * self._source.count(b"\n", start, end)))
        return self.edited(edits).split("\n")


@lru_cache(maxsize=32)
def editable(path: str, text: str) -> EditableFile | None:
    """None for a file that is in no supported language."""
    grammar = ecosystems.grammar_of(path)
    return EditableFile(grammar, text) if grammar else None


def wrapped(node: Node, snippet: str) -> Edit:
    return Edit(*node.byte_range, snippet.replace("CODE", text_of(node)))


def lines_of_node(node: Node) -> range:
    return range(node.start_point[0] + 1, node.end_point[0] + 2)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"[A-Za-z_]\w*", text, re.ASCII))
