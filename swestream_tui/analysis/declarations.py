"""What one node of a syntax tree declares."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from swestream_tui.analysis.captures import Captures, Mark, Part
from swestream_tui.ecosystems.grammar import Traits
from swestream_tui.ecosystems.parsing import text_of


@dataclass(frozen=True)
class Declaration:
    name: str
    owners: tuple[str, ...]
    """The namespaces and types that it belongs to, the outermost first."""
    header: str
    """Its text up to its body or value, on one line."""
    lines: range
    """The lines of the header."""
    public: bool
    parameters: tuple[str, ...] | None = None
    """None for what cannot be called."""
    is_type: bool = False
    is_constructor: bool = False
    is_import: bool = False
    """Whether it only brings in a name from elsewhere, which others may then take from here."""

    @property
    def called(self) -> str:
        """The name by which callers know it. For a constructor, that is its class's."""
        return self.owners[-1] if self.is_constructor and self.owners else self.name

    @property
    def parameter_names(self) -> list[str]:
        """The first word of each parameter, which is its name in a dynamic language."""
        return [found[0] for text in self.parameters or () if (found := re.match(r"\w+", text))]


def declared(node: Node, captures: Captures, traits: Traits, around: tuple[str, ...]) -> Iterator[Declaration]:
    """One declaration for each name that the node declares. `around` holds the names of the enclosing types."""
    whole, layers = _with_prefixes(node, captures), _layers(node, captures)
    written = _header(whole, layers, captures)
    first_line = whole.start_point[0] + 1
    header = "" if node in captures[Mark.REEXPORT] else _one_line(written)
    parameters = _parameters(layers, captures)
    for named in captures.parts(node, Part.NAME):
        *outer, innermost = _layers(named, captures)
        name = text_of(innermost)
        owners = (*around, *(text_of(owner) for each in (node, *outer) for owner in captures.parts(each, Part.OWNER)))
        yield Declaration(
            name=name,
            owners=owners,
            header=header or name,
            lines=range(first_line, first_line + written.count("\n") + 1),
            public=whole in captures[Mark.PUBLIC] or traits.is_public(name, owners, header),
            parameters=parameters,
            is_type=node in captures[Mark.TYPE],
            is_constructor=name in traits.constructors,
            is_import=node in captures[Mark.REEXPORT],
        )


def _layers(node: Node, captures: Captures) -> list[Node]:
    """The node, its `@declaration.inner`, that one's, and so on."""
    layers = [node]
    while inner := captures.parts(layers[-1], Part.INNER):
        layers.append(inner[0])
    return layers


def _with_prefixes(node: Node, captures: Captures) -> Node:
    """The node with what stands before it, such as `export` or a type, unless it shares that with a neighbour."""
    while (parent := node.parent) and parent in captures[Mark.PREFIX]:
        if any(other and other.type == node.type for other in (node.prev_named_sibling, node.next_named_sibling)):
            break
        node = parent
    return node


def _header(whole: Node, layers: list[Node], captures: Captures) -> str:
    bodies = (body for layer in layers for body in captures.parts(layer, Part.BODY) if body not in layers)
    end = min((body.start_byte for body in bodies), default=layers[0].end_byte)
    return (whole.text or b"")[: end - whole.start_byte].decode(errors="replace").rstrip()


def _one_line(header: str) -> str:
    """A header without its comments, its line breaks and the punctuation at its end."""
    line = " ".join(re.sub(r"(?m)\s(#|//) .*$", "", header).split())
    return line.replace("( ", "(").replace(", )", ")").replace(" )", ")").rstrip(":;={ ")


def _parameters(layers: list[Node], captures: Captures) -> tuple[str, ...] | None:
    lists = [found for layer in layers for found in captures.parts(layer, Part.PARAMETERS)]
    if not lists:
        return None
    return tuple(
        " ".join(text_of(each).split())
        for each in lists[0].named_children
        if each not in captures[Mark.COMMENT] and each not in captures[Mark.IMPLICIT_PARAMETER]
    )
