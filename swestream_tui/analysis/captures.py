"""The captures that a language's outline query may use. They are all that `analysis` knows of a grammar."""

from collections import defaultdict
from enum import StrEnum

from tree_sitter import Node

from swestream_tui.ecosystems.parsing import SyntaxTree


class Mark(StrEnum):
    """A capture that says what a node is."""

    COMMENT = "comment"
    """A comment or a docstring."""
    IMPORT = "import"
    """A statement that imports, or that names the file's package."""
    FUNCTION = "function"
    """What is declared inside it is local."""
    NAMESPACE = "namespace"
    """Its `@declaration.owner`, which may be missing, owns what is declared inside it."""

    STRING = "string"
    """Its text is that of its named children. If it has no children, its first and last characters are quotes."""
    QUOTE = "string.quote"
    """A named child of a string that is no part of its text."""
    INTERPOLATION = "string.code"
    IMPORTED_STRING = "string.imported"
    """A string that names a module outside an `@import`."""
    SUM = "sum"
    """Two operands joined by `+`."""

    NAME = "name"
    """Any identifier. The next four say how it is used, and the first of them that applies counts."""
    MEMBER_NAME = "name.member"
    KEY_NAME = "name.key"
    PLAIN_NAME = "name.plain"
    BOUND_NAME = "name.bound"
    ARGUMENTS = "arguments"
    """The argument list of a call."""
    KEYWORD_ARGUMENT = "arguments.keyword"

    TYPE = "type"
    """A declaration that owns what is declared inside it."""
    MEMBER = "member"
    """A declaration that counts even inside a function, such as an assignment to an attribute."""
    REEXPORT = "reexport"
    """An import that declares its names if it stands in a folder's index file."""
    PUBLIC = "public"
    """A declaration that is public whatever `Traits.is_public` says."""
    PREFIX = "prefix"
    """A declaration's parent whose text starts its header, such as an `export` or a decorator."""
    IMPLICIT_PARAMETER = "parameter.implicit"
    """An entry of a parameter list for which callers pass nothing."""


class Part(StrEnum):
    """A capture that gives a part of the `@declaration` in the same pattern. Several patterns may each give some."""

    NAME = "declaration.name"
    """A node declares something only if it has a name."""
    OWNER = "declaration.owner"
    """The type that it belongs to, where it does not stand inside that type."""
    PARAMETERS = "declaration.parameters"
    BODY = "declaration.body"
    """Its body or value, where its header ends."""
    INNER = "declaration.inner"
    """A node that holds more of its parts, such as the function that a variable is set to."""


class Captures:
    def __init__(self, tree: SyntaxTree) -> None:
        self._marked = tree.captured
        self._parts = defaultdict[tuple[Node, str], list[Node]](list)
        for match in tree.matches:
            if declaration := match.get("declaration"):
                for name, node in match.items():
                    self._parts[declaration, name].append(node)

    def __getitem__(self, mark: Mark) -> set[Node]:
        return self._marked[mark]

    def parts(self, declaration: Node, part: Part) -> list[Node]:
        return self._parts.get((declaration, part), [])
