"""A source file's declarations, names and strings, read the same way in every language."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache
from pathlib import PurePosixPath
from typing import NamedTuple

from tree_sitter import Node

from swestream_tui import ecosystems
from swestream_tui.analysis.captures import Captures, Mark, Part
from swestream_tui.analysis.declarations import Declaration, declared
from swestream_tui.analysis.literals import Literal, content, joined_texts
from swestream_tui.ecosystems.grammar import Traits
from swestream_tui.ecosystems.parsing import SyntaxTree, text_of

__all__ = ["Literal", "Name", "Outline", "Use", "outline_of"]


class Use(Enum):
    PLAIN = auto()
    BOUND = auto()
    """A variable, parameter or function gets this name here."""
    MEMBER = auto()
    """Looked up in something else, or imported."""
    KEY = auto()
    """A keyword argument, or a key of an object."""


_USES = {Mark.MEMBER_NAME: Use.MEMBER, Mark.KEY_NAME: Use.KEY, Mark.PLAIN_NAME: Use.PLAIN, Mark.BOUND_NAME: Use.BOUND}


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    use: Use
    line: int
    arguments: int = 0
    """How many arguments it is called with by position."""


@dataclass
class Outline:
    """Lines count from 1."""

    grammar: str = ""
    """The grammar's name, or nothing if the file was not parsed."""
    traits: Traits = field(default_factory=Traits)
    declarations: list[Declaration] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    literals: list[Literal] = field(default_factory=list)
    code: set[int] = field(default_factory=set)
    """The lines that hold more than comments, documentation and imports."""

    @property
    def private_names(self) -> set[str]:
        """The names that the file declares and its language hides, and all others that start with an underscore."""
        underscored = {name.text for name in self.names if re.match(r"_[A-Za-z]", name.text)}
        return underscored | {each.name for each in self.declarations if not each.public}


@lru_cache(maxsize=256)  # Neighbouring changes share nearly all their files.
def outline_of(path: str, text: str) -> Outline:
    """The outline is empty for a file that is in no supported language, or could not be parsed."""
    grammar = ecosystems.grammar_of(path)
    if not grammar or not (tree := SyntaxTree(grammar, text, *grammar.outline)).is_parsed:
        return Outline()
    outline = Outline(grammar.name, grammar.traits)
    _Outliner(outline, Captures(tree), PurePosixPath(path).stem == grammar.traits.index_stem).read(tree.root)
    return outline


class _Scope(NamedTuple):
    """What surrounds a node."""

    owners: tuple[str, ...] = ()
    in_function: bool = False
    in_import: bool = False


class _Outliner:
    """Walks a syntax tree in the file's order, and fills in an outline."""

    def __init__(self, outline: Outline, captures: Captures, is_index: bool) -> None:
        self._outline, self._captures, self._is_index = outline, captures, is_index
        self._joined = joined_texts(captures)
        self._arguments = {each.start_byte: self._count_positional(each) for each in captures[Mark.ARGUMENTS]}

    def read(self, root: Node) -> None:
        pending = [(child, _Scope()) for child in reversed(root.named_children)]
        while pending:
            node, scope = pending.pop()
            if node not in self._captures[Mark.COMMENT]:
                scope = self._enter(node, scope)
                pending += ((child, scope) for child in reversed(self._record(node, scope)))

    def _enter(self, node: Node, scope: _Scope) -> _Scope:
        """Records what a node declares, and gives the scope inside it."""
        captures, owners = self._captures, scope.owners
        if self._declares(node, scope):
            found = list(declared(node, captures, self._outline.traits, owners))
            self._outline.declarations += found
            if found[0].is_type:
                owners = (*owners, found[0].name)
        elif node in captures[Mark.NAMESPACE]:
            owners = (*owners, "".join(map(text_of, captures.parts(node, Part.OWNER))))
        in_function = scope.in_function or node in captures[Mark.FUNCTION]
        return _Scope(owners, in_function, scope.in_import or node in captures[Mark.IMPORT])

    def _declares(self, node: Node, scope: _Scope) -> bool:
        """Whether a node declares something that a test could reach."""
        if not self._captures.parts(node, Part.NAME):
            return False
        if node in self._captures[Mark.REEXPORT] and not self._is_index:
            return False
        return not scope.in_function or node in self._captures[Mark.MEMBER]

    def _record(self, node: Node, scope: _Scope) -> list[Node]:
        """Records a node's string or name and its lines of code, and gives the children that are left to read."""
        captures, children = self._captures, node.named_children
        lines = range(node.start_point[0] + 1, node.end_point[0] + 2)
        if node in captures[Mark.STRING]:
            imported = scope.in_import or node in captures[Mark.IMPORTED_STRING]
            self._outline.literals.append(Literal(content(node, captures), lines, imported, self._joined.get(node, "")))
            children = [child for child in children if child in captures[Mark.INTERPOLATION]]
        elif node in captures[Mark.NAME]:
            use = Use.MEMBER if scope.in_import else self._use(node)
            self._outline.names.append(Name(text_of(node), use, lines[0], self._arguments.get(node.end_byte, 0)))
        elif children:
            # The children mark their own lines. That leaves a leading keyword, such as `else` or `return`.
            lines = range(0) if node.children[0].is_named else lines[:1]
        if not scope.in_import:
            self._outline.code.update(lines)
        return children

    def _use(self, name: Node) -> Use:
        return next((use for mark, use in _USES.items() if name in self._captures[mark]), Use.PLAIN)

    def _count_positional(self, arguments: Node) -> int:
        keywords, comments = self._captures[Mark.KEYWORD_ARGUMENT], self._captures[Mark.COMMENT]
        return sum(each not in keywords and each not in comments for each in arguments.named_children)
