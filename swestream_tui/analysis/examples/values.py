"""The values that one case gives its test's parameters, or the variable of a loop over a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from swestream_tui.analysis.examples.source import Mark, TestFile

_LITERAL = re.compile(r"""true|false|True|False|nil|null|None|undefined|-?\d+|"[^"\\]*"|'[^'\\]*'""")
_NOTHING = ("nil", "null", "None", "undefined")
_SURELY_SOMETHING = re.compile(r"""["'&\[{\d]|(?:\w+\.)?Err[A-Z]|errors\.New\(|[\w.\[\]]+\{""")


@dataclass(frozen=True)
class Value:
    code: str
    node: Node | None = None
    declared: str = ""
    """What stands before the `=` if the value needs a variable, where that is more than a name."""


def values_of(file: TestFile, target: Node, value: Node, fields: Sequence[tuple[str, str]] = ()) -> dict[str, Value]:
    """The value of each piece of code that stands for a part of `value`, such as `row`, `row.size` and `row[0]`.

    `target` is a name or a pattern. `fields` are the names and zero values of a row that is a struct.
    """
    if re.fullmatch(r"[\w$]+", name := file.raw(target)):
        return dict(_parts(file, name, _bare(value), fields))
    names, parts = list(map(file.raw, target.named_children)), dict(_parts(file, "", _bare(value), fields))
    keys = [f".{each}" if name.startswith("{") else f"[{place}]" for place, each in enumerate(names)]
    if not all(each.isidentifier() and key in parts for each, key in zip(names, keys, strict=True)):
        return {}
    return {each: parts[key] for each, key in zip(names, keys, strict=True)}


def sides_of(statement: Node) -> tuple[Node, Node] | None:
    """The target and the value of a statement that sets one variable or pattern."""
    for node in (statement, *statement.named_children[-1:]):
        sign = next((child for child in node.children if child.type in ("=", ":=")), None)
        if sign and sign.next_sibling and node.named_children[0] != sign.next_sibling:
            return _bare(node.named_children[0]), _bare(sign.next_sibling)
    return None


def remainder(file: TestFile, condition: Node, values: dict[str, Value]) -> bool | list[Node]:
    """Whether a condition holds, if the values decide that. Otherwise the parts of it that must all hold."""
    texts = list(map(file.raw, condition.children))
    if known := values.get(file.raw(condition)):
        return {"true": True, "false": False}.get(known.code.lower(), [condition])
    if len(texts) == 3 and texts[::2] == ["(", ")"]:
        return remainder(file, condition.children[1], values)
    if len(texts) == 2 and texts[0] in ("!", "not"):
        inner = remainder(file, condition.children[1], values)
        return not inner if isinstance(inner, bool) else [condition]
    if len(texts) == 3 and texts[1] in ("&&", "and"):
        sides = [remainder(file, side, values) for side in condition.children[::2]]
        return False not in sides and ([node for side in sides if isinstance(side, list) for node in side] or True)
    if len(texts) == 3 and texts[1] in ("==", "===", "is", "!=", "!==", "is not") and texts[0] in values:
        same = _is_same(values[texts[0]].code, texts[2])
        return [condition] if same is None else same == (texts[1] in ("==", "===", "is"))
    return [condition]


def _is_same(value: str, other: str) -> bool | None:
    """None if it cannot be told from the two texts."""
    if not _LITERAL.fullmatch(other):
        return None
    if value == other:
        return True
    is_same_kind = _LITERAL.fullmatch(value) and (value[0] == other[0] or (value + other).isdigit())
    return False if is_same_kind or (other in _NOTHING and _SURELY_SOMETHING.match(value)) else None


def _bare(node: Node) -> Node:
    """Without the wrappers that have the same text."""
    while node.named_child_count == 1 and node.named_children[0].byte_range == node.byte_range:
        node = node.named_children[0]
    return node


def _parts(file: TestFile, key: str, value: Node, fields: Sequence[tuple[str, str]]) -> Iterator[tuple[str, Value]]:
    yield key, Value(file.code(value), value)
    is_struct = file.raw(value).endswith("}") and value.child_by_field_name("type") is not None
    brackets = (is_struct and value.child_by_field_name("body")) or value
    if value in file[Mark.STRING] or not brackets.children or brackets.children[0].type not in ("{", "[", "("):
        return
    items = list(map(_bare, file.children(brackets)))
    if any(file.raw(item).startswith(("*", "...")) for item in items):
        return
    yield from ((f"{key}.{name}", Value(zero)) for name, zero in fields if zero)
    for place, item in enumerate(items):
        name, inner = item.child_by_field_name("key"), item.child_by_field_name("value")
        if name and inner:
            yield from _parts(file, f"{key}.{file.raw(name)}", _bare(inner), ())
        elif place < len(fields):
            yield from _parts(file, f"{key}.{fields[place][0]}", item, ())
        elif value in file[Mark.LIST]:
            yield f"{key}[{place}]", Value(file.code(item), item)
