"""A parsed test file, and the captures that a language's `examples.scm` may use."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import StrEnum
from functools import cached_property

from tree_sitter import Node

from swestream_tui.ecosystems.examples import ExampleSyntax
from swestream_tui.ecosystems.grammar import Grammar
from swestream_tui.ecosystems.parsing import Match, SyntaxTree

STRING_BREAK = "\0"
"""Stands for a line break inside a string, so that indenting code leaves its strings as they are."""
_GONE, _GONE_WITH_COMMA, _GONE_AFTER_COMMA, _GONE_WITH_DOT = "\1", "\2", "\3", "\4"


class Mark(StrEnum):
    """A capture. Those after a dot, such as `@test.name`, give the parts of the capture in the same pattern."""

    COMMENT = "comment"
    DOCSTRING = "docstring"
    """A statement of a test that is no part of what it tries."""
    ENDING = "ending"
    """A statement that tells the runner that a test is over. Every probe has it, and no example does."""
    REMARK = "remark"
    """An assertion's own message, after a comma. It often tells the cause of the fault."""
    STRING = "string"
    CONSTANT = "constant"
    NAME = "name"
    MEMBER = "member"
    """A `@name` that is looked up in something else, and so needs no definition."""
    KEYWORD = "keyword"
    """An argument that is passed by name."""
    SCOPE = "scope"
    """A node whose children are statements or definitions."""

    TEST = "test"
    """It has a `.name` and a `.body`, and may have `.parameters` and the name of a `.fixture` class."""
    THROWS = "test.throws"
    """The error that a test's header expects."""
    WRAPPER = "wrapper"
    """A parent of a test that belongs to it, such as one that holds its decorators."""
    SUITE = "suite"
    """A class or a group of tests, with a `.name` and a `.body`."""
    SECTION = "section"
    """A statement of a test whose `.body` runs as a case of its own."""
    SETUP = "setup"
    """The body of a hook that runs before each test beside it."""
    SETUP_STATEMENT = "setup.statement"
    """A statement outside the tests that acts on them all."""

    CHECK = "check"
    PLAIN = "plain"
    """A call with a `.name` and `.arguments`, which `ExampleSyntax.plain_checks` may respell."""
    CALL = "call.name"
    """What is called, other than an assertion. The same pattern gives its `@call.arguments`."""
    ARGUMENTS = "call.arguments"
    SNAPSHOT = "snapshot"
    """A sign that a test compares with a recording that is kept elsewhere, or with a digest of one."""

    BINDING = "binding"
    """It defines each `@bound` name, and may give a `.value`, or a `@fixture.value` if it is a fixture of one line."""
    EFFECT = "effect"
    """A binding that does more than define its names."""
    IMPORT = "import"
    """A binding that imports. It is shown without each `.item` that is not used."""
    RECEIVER = "receiver"
    """The test's own object, as in `self.shelf`. An example has none."""

    EACH = "each"
    """What gives a test the parameters `.names` from `.rows`. A test of one case has its `.instead`, or nothing."""
    EACH_MARKER = "each.marker"
    LIST = "list"
    ROW = "row"
    """A row that is no list itself, but holds its `.values`."""
    LOOP = "loop"
    """It goes through `@looped`. One that a reader can do without has a `.body`, an `.item` and perhaps a `.key`."""
    FIELD = "field"
    """The name of a struct's field, with its `.type`."""
    SUBTEST = "subtest"
    """A statement that only runs its `.body` under a name."""
    GENERATOR = "generator"
    """A loop whose `.body` may declare tests, once for each of the `.rows` as `.name`."""


class TestFile:
    """A test file after the change. `changed` holds the numbers of the lines that the change added."""

    def __init__(self, path: str, text: str, changed: Collection[int], grammar: Grammar, syntax: ExampleSyntax) -> None:
        self.path, self.text, self.changed, self.syntax, self.language = path, text, changed, syntax, grammar.name
        self.source, self._grammar = text.encode(), grammar
        self._tree = SyntaxTree(grammar, syntax.for_parser(text), syntax.query)
        self.root = self._tree.root
        self._in_order: dict[Mark, list[Node]] = {}

    def with_text(self, text: str) -> "TestFile":
        """Other code of the same language."""
        return TestFile(self.path, f"{text}\n", (), self._grammar, self.syntax)

    def __getitem__(self, mark: Mark) -> set[Node]:
        return self._tree.captured[mark]

    def matches(self, mark: Mark) -> list[Match]:
        return self._matches[mark]

    def parts(self, node: Node, mark: Mark, part: str) -> list[Node]:
        """The nodes that are captured as `part` together with this node as `mark`."""
        return [match[part] for match in self._matches_of[mark, node] if part in match]

    def inside(self, node: Node, mark: Mark, without: Collection[Node] = ()) -> list[Node]:
        """The captured nodes within a node, itself included, in the file's order."""
        if mark not in self._in_order:
            self._in_order[mark] = sorted(self[mark], key=lambda each: (each.start_byte, -each.end_byte))
        nodes = self._in_order[mark]
        first, last = (bisect_left(nodes, byte, key=lambda each: each.start_byte) for byte in node.byte_range)
        found = (each for each in nodes[first:last] if each.end_byte <= node.end_byte)
        return [each for each in found if not any(contains(gone, each) for gone in without)]

    def children(self, node: Node) -> list[Node]:
        """The statements of a block, or the items of a list."""
        children = [child for child in node.named_children if child not in self[Mark.COMMENT]]
        if len(children) == 1 and children[0] in self[Mark.SCOPE] and children[0].text != b"{}":
            return self.children(children[0])
        return [child for child in children if child not in self[Mark.DOCSTRING] and child not in self[Mark.ENDING]]

    def raw(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def margin(self, node: Node) -> str:
        """The indentation of the line on which a node starts."""
        line = self.source[node.start_byte - node.start_point[1] : node.start_byte].decode(errors="replace")
        return line[: len(line) - len(line.lstrip())]

    def is_changed(self, node: Node) -> bool:
        return any(line in self.changed for line in lines_of(node))

    def bound(self, node: Node) -> set[str]:
        """The names that this very node defines."""
        return set(map(self.raw, self.parts(node, Mark.BINDING, "bound")))

    def bound_inside(self, node: Node) -> set[str]:
        return {name for binding in self.inside(node, Mark.BINDING) for name in self.bound(binding)}

    def used(self, node: Node, without: Collection[Node] = ()) -> set[str]:
        """The names that a node mentions, other than where it defines them."""
        skipped = {*self.parts(node, Mark.BINDING, "bound")}
        names = self.inside(node, Mark.NAME, [*without, *self.inside(node, Mark.REMARK)])
        return {self.raw(name) for name in names if name not in skipped and name not in self[Mark.MEMBER]}

    def members(self, node: Node) -> set[str]:
        """The names that a node looks up in the test's own object."""
        receivers = self.inside(node, Mark.RECEIVER, self.inside(node, Mark.SUITE))
        return {self.raw(name) for each in receivers for name in self.parts(each, Mark.RECEIVER, "receiver.member")}

    def literals(self, node: Node, without: Collection[Node] = ()) -> list[Node]:
        without = [*without, *self.inside(node, Mark.REMARK)]
        found = [*self.inside(node, Mark.STRING, without), *self.inside(node, Mark.CONSTANT, without)]
        return sorted(found, key=lambda each: each.start_byte)

    def code(self, node: Node, without: Collection[Node] = (), for_reader: bool = True) -> str:
        """A node's code at the left margin, without its comments or the list items in `without`.

        Line breaks in strings are `STRING_BREAK`. Code that is not `for_reader` still runs in the place of a test.
        """
        text = self._respelt(node, without, for_reader).replace("\r", "")
        text = re.sub(rf"{_GONE_WITH_COMMA} *,? *", _GONE, text)
        text = re.sub(rf",\s*{_GONE_AFTER_COMMA}|{_GONE_WITH_DOT}(?:\.|, *)?", "", text)
        margin = self.margin(node)
        kept = (line for line in text.split("\n") if _GONE not in line or line.replace(_GONE, "").strip())
        text = "\n".join(line.replace(_GONE, "").removeprefix(margin).rstrip() for line in kept)
        return re.sub(r"(?<=[{\[\n]\n)\n+|\n+(?=\n[\]}])", "", text)

    def is_respelt(self, node: Node) -> bool:
        """Whether `code` changes what a failure inside the node would say."""
        plain = (self._plain_check(call, (), for_reader=False) for call in self.inside(node, Mark.PLAIN))
        return any(plain) or bool(self.inside(node, Mark.REMARK))

    def _respelt(self, node: Node, without: Collection[Node], for_reader: bool) -> str:
        pieces, done = [], node.start_byte
        edits = self._edits(node, without, for_reader)
        for target, text in sorted(edits, key=lambda edit: (edit[0].start_byte, -edit[0].end_byte)):
            if target.start_byte >= done:
                pieces += [self.source[done : target.start_byte].decode(errors="replace"), text]
                done = target.end_byte
        return "".join(pieces) + self.source[done : node.end_byte].decode(errors="replace")

    def _edits(self, node: Node, without: Collection[Node], for_reader: bool) -> Iterator[tuple[Node, str]]:
        yield from ((item, _GONE_WITH_COMMA) for item in without if contains(node, item))
        yield from ((comment, _GONE) for comment in self.inside(node, Mark.COMMENT))
        yield from ((remark, _GONE_AFTER_COMMA) for remark in self.inside(node, Mark.REMARK) if remark != node)
        if for_reader:  # A class that the example defines has a receiver of its own.
            receivers = self.inside(node, Mark.RECEIVER, self.inside(node, Mark.SUITE))
            yield from ((receiver, _GONE_WITH_DOT) for receiver in receivers)
            yield from ((each, _GONE) for each in self.inside(node, Mark.DOCSTRING) if self._is_helpers(each, node))
        for string in self.inside(node, Mark.STRING):
            if "\n" in self.raw(string):
                yield string, self.raw(string).replace("\n", STRING_BREAK)
        for call in self.inside(node, Mark.PLAIN):
            if plain := self._plain_check(call, without, for_reader):
                yield call, plain

    def _is_helpers(self, docstring: Node, node: Node) -> bool:
        """Whether it only explains a helper. That of a decorated function may be read by the code under test."""
        body = docstring.parent
        return body is not None and body.parent == node and len(body.named_children) > 1

    def _plain_check(self, call: Node, without: Collection[Node], for_reader: bool) -> str:
        template = self.syntax.plain_checks.get(self.raw(self.parts(call, Mark.PLAIN, "plain.name")[0]), "")
        arguments = self.children(self.parts(call, Mark.PLAIN, "plain.arguments")[0])[: template.count("{")]
        is_statement = call.parent is not None and call.parent.parent in self[Mark.SCOPE]
        if not is_statement or len(arguments) < template.count("{") or not self[Mark.KEYWORD].isdisjoint(arguments):
            return ""
        texts = [self._respelt(argument, without, for_reader) for argument in arguments]
        return template.format(*(f"({text})" if is_compound(text) else text for text in texts))

    @cached_property
    def _matches(self) -> defaultdict[str, list[Match]]:
        found = defaultdict[str, list[Match]](list)
        for match in self._tree.matches:
            for name in match:
                found[name].append(match)
        return found

    @cached_property
    def _matches_of(self) -> defaultdict[tuple[str, Node], list[Match]]:
        found = defaultdict[tuple[str, Node], list[Match]](list)
        for match in self._tree.matches:
            if len(match) > 1:
                for name, node in match.items():
                    found[name, node].append(match)
        return found


def contains(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def lines_of(node: Node) -> range:
    """From 1."""
    return range(node.start_point[0] + 1, node.end_point[0] + 2)


def ancestors(node: Node) -> Iterator[Node]:
    """The nearest first."""
    while node.parent:
        node = node.parent
        yield node


def unquoted(literal: str) -> str:
    found = re.fullmatch(r"""(?s)[a-zA-Z]{0,2}("{3}|'{3}|["'`])(.*)\1""", literal)
    return found[2] if found else literal


def is_compound(expression: str) -> bool:
    """Whether it has a space outside its brackets and strings, and so may need brackets as an operand."""
    bare = re.sub(r"""(["'])(?:\\.|(?!\1).)*\1""", "", expression)
    while (shorter := re.sub(r"[(\[{][^()\[\]{}]*[)\]}]", "", bare)) != bare:
        bare = shorter
    return bool(re.search(r"\s", bare))
