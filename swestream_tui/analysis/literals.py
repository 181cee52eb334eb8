"""The text of the strings in a syntax tree."""

from dataclasses import dataclass

from tree_sitter import Node

from swestream_tui.analysis.captures import Captures, Mark
from swestream_tui.ecosystems.parsing import text_of

_MOST_OPERANDS = 13


@dataclass(frozen=True)
class Literal:
    text: str
    """As it is written, without the quotes."""
    lines: range
    imported: bool = False
    """Whether it names a module to import."""
    whole: str = ""
    """If `+` joins it to other things, the text that they make, with a placeholder for each part that varies."""


def content(string: Node, captures: Captures) -> str:
    """A string's text without its quotes. Adjacent strings are joined."""
    if not string.child_count:
        return text_of(string)[1:-1]
    return "".join(
        content(part, captures) if part in captures[Mark.STRING] else text_of(part)
        for part in string.named_children
        if part not in captures[Mark.QUOTE] and part not in captures[Mark.COMMENT]
    )


def joined_texts(captures: Captures) -> dict[Node, str]:
    """For each operand of a short sum with a string, such as `"Found " + count`, the whole text: `Found {count}`."""
    sums, texts = captures[Mark.SUM], dict[Node, str]()
    for outermost in sums - {operand for each in sums for operand in each.children}:
        operands = [outermost]
        while operands[0] in sums and len(operands) < _MOST_OPERANDS:
            operands[:1] = operands[0].children[0], operands[0].children[-1]
        if operands[0] not in sums and not captures[Mark.STRING].isdisjoint(operands):
            texts |= dict.fromkeys(operands, "".join(_operand(each, captures) for each in operands))
    return texts


def _operand(node: Node, captures: Captures) -> str:
    if node in captures[Mark.STRING]:
        return content(node, captures)
    # An expression that is more than a name would give away a piece of the solution.
    return f"{{{text_of(node)}}}" if node in captures[Mark.NAME] else "{...}"
