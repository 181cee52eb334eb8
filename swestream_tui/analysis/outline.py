"""A source file's declarations, names and strings, read the same way in every language."""

import posixpath
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache, lru_cache
from importlib import import_module

from tree_sitter import Language, Node, Parser

from swestream_tui.analysis.declarations import Declaration, declared, text_of

LONGEST = 2**20
"""A longer file is taken for data."""
_MOST_PARTS = 12
_GRAMMARS = {
    **dict.fromkeys((".py", ".pyi", ".pyx"), "python"),
    **dict.fromkeys((".js", ".jsx", ".mjs", ".cjs"), "javascript"),
    **dict.fromkeys((".ts", ".mts", ".cts"), "typescript"),
    **dict.fromkeys((".c", ".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".ipp", ".inl", ".tpp"), "cpp"),
    ".tsx": "tsx",
    ".go": "go",
    ".java": "java",
}
_STRINGS = {"string", "template_string", "string_literal", "interpreted_string_literal", "raw_string_literal", "regex"}
_STRINGS |= {"concatenated_string", "system_lib_string"}
_QUOTES = {"string_start", "string_end", "raw_string_delimiter", "regex_flags"}
_IMPORTS = {"import_statement", "import_from_statement", "future_import_statement", "import_declaration"}
_IMPORTS |= {"preproc_include", "package_clause", "package_declaration", "using_declaration"}
_FUNCTIONS = {"function_definition", "function_declaration", "function_expression", "arrow_function", "lambda"}
_FUNCTIONS |= {"method_definition", "method_declaration", "constructor_declaration", "func_literal"}
_FUNCTIONS |= {"generator_function_declaration", "lambda_expression"}
_ROLES = ("name", "attribute", "property", "field", "key", "declarator", "left", "right", "type", "value")
_MEMBERS = {
    ("attribute", "attribute"),
    ("member_expression", "property"),
    ("selector_expression", "field"),
    ("qualified_type", "name"),
    ("method_invocation", "name"),
    ("field_access", "field"),
    ("field_expression", "field"),
    ("qualified_identifier", "name"),
    ("pair_pattern", "key"),
}


class Use(Enum):
    PLAIN = auto()
    BOUND = auto()
    """A variable, parameter or function gets this name here."""
    MEMBER = auto()
    """Looked up in something else, or imported."""
    KEY = auto()
    """A keyword argument, or a key of an object."""


@dataclass(frozen=True)
class Name:
    text: str
    use: Use
    line: int
    arguments: int = 0


@dataclass(frozen=True)
class Literal:
    text: str
    """As it is written, without the quotes."""
    lines: range
    imported: bool = False
    whole: str = ""
    """If `+` joins it to other things, the text that they make, with a placeholder for each part that varies."""


@dataclass
class Outline:
    """Lines count from 1."""

    grammar: str = ""
    declarations: list[Declaration] = field(default_factory=list)
    names: list[Name] = field(default_factory=list)
    literals: list[Literal] = field(default_factory=list)
    code: set[int] = field(default_factory=set)
    """The lines that hold more than comments, documentation and imports."""


@lru_cache(maxsize=32)
def outline_of(path: str, text: str) -> Outline:
    """Empty for a file in no supported language."""
    grammar = _GRAMMARS.get(posixpath.splitext(path)[1], "")
    if not grammar or len(text) > LONGEST:
        return Outline()
    outline = Outline(grammar)
    root = Parser(_language(grammar)).parse(text.encode()).root_node
    # Each entry: a node, the names of the declarations around it, whether it is in a function, and in an import.
    pending: list[tuple[Node, tuple[str, ...], bool, bool]] = [(root, (), False, False)]
    while pending:
        node, owners, local, imported = pending.pop()
        kind = node.type
        if "comment" in kind or (kind in _STRINGS and _is_documentation(node)):
            continue
        lines = range(node.start_point[0] + 1, node.end_point[0] + 2)
        children = node.named_children
        if found := declared(node, path, grammar, owners, local):
            outline.declarations += found
            owners = owners if kind in _FUNCTIONS or not found[0].is_type else (*owners, found[0].name)
        elif kind == "namespace_definition":
            owners = (*owners, text_of(node.child_by_field_name("name")))
        if kind in _STRINGS:
            outline.literals.append(Literal(_content(node), lines, imported or _is_required(node), _whole(node)))
            children = [child for child in children if child.type in ("interpolation", "template_substitution")]
        elif not children and "identifier" in kind:
            outline.names.append(Name(text_of(node), Use.MEMBER if imported else _use(node), lines[0], _arity(node)))
        if not imported and kind not in _IMPORTS and node is not root:
            outline.code.update(lines if kind in _STRINGS or not children else _first_line(node, lines))
        inner = (owners, local or kind in _FUNCTIONS, imported or kind in _IMPORTS)
        pending += ((child, *inner) for child in reversed(children))
    return outline


@cache
def _language(grammar: str) -> Language:
    if grammar in ("typescript", "tsx"):
        return Language(getattr(import_module("tree_sitter_typescript"), f"language_{grammar}")())
    return Language(import_module(f"tree_sitter_{grammar}").language())


def _first_line(node: Node, lines: range) -> range:
    """A keyword, such as `else` or `return`, is no node of its own."""
    first = node.child(0)
    return lines[:1] if first and not first.is_named else range(0)


def _is_documentation(string: Node) -> bool:
    return bool(string.parent and string.parent.type in ("expression_statement", "block", "module"))


def _is_required(string: Node) -> bool:
    call = string.parent and string.parent.parent
    return bool(call and text_of(call.child_by_field_name("function")) in ("require", "import"))


def _content(string: Node) -> str:
    if string.type == "system_lib_string":
        return text_of(string)[1:-1]
    parts = (child for child in string.named_children if child.type not in _QUOTES and "comment" not in child.type)
    return "".join(_content(part) if part.type in _STRINGS else text_of(part) for part in parts)


def _whole(string: Node) -> str:
    top = string
    for _ in range(_MOST_PARTS):
        if not ((parent := top.parent) and _is_sum(parent)):
            break
        top = parent
    parts: list[Node] = []
    while _is_sum(top) and len(parts) < _MOST_PARTS:
        parts.insert(0, top.children[-1])
        top = top.children[0]
    if not parts or _is_sum(top) or string not in (top, *parts):
        return ""
    return "".join(_content(part) if part.type in _STRINGS else _placeholder(part) for part in (top, *parts))


def _is_sum(node: Node) -> bool:
    return node.type.startswith("binary_") and text_of(node.child_by_field_name("operator")) == "+"


def _placeholder(part: Node) -> str:
    """More than a name would be a piece of the solution."""
    return f"{{{text_of(part)}}}" if "identifier" in part.type else "{...}"


def _use(name: Node) -> Use:
    parent = name.parent
    assert parent
    role = next((role for role in _ROLES if parent.child_by_field_name(role) == name), "")
    if (parent.type, role) in _MEMBERS or name.type == "shorthand_property_identifier_pattern":
        return Use.MEMBER
    if (parent.type, role) in (("keyword_argument", "name"), ("pair", "key")):
        return Use.KEY
    if name.type == "shorthand_property_identifier" or parent.type == "field_designator":
        return Use.KEY
    if parent.type == "literal_element" and parent.next_sibling and parent.next_sibling.type == ":":
        return Use.KEY
    if role in ("name", "declarator") and not parent.type.startswith("template_"):
        return Use.BOUND
    if role == "left" and "assignment" in parent.type:
        return Use.BOUND
    grandparent = parent.parent.type if parent.parent else ""
    bound = "parameter" in parent.type or "pattern" in parent.type or parent.type.startswith("for_")
    starts = grandparent in ("short_var_declaration", "range_clause") and not parent.prev_named_sibling
    return Use.BOUND if (bound or starts) and role not in ("type", "value", "right") else Use.PLAIN


def _arity(name: Node) -> int:
    """How many arguments it is called with by position."""
    call = name.parent
    if call and not name.next_sibling:
        call = call.parent
    arguments = call and call.child_by_field_name("arguments")
    if not arguments or arguments.start_byte != name.end_byte:
        return 0
    return sum(child.type not in ("keyword_argument", "comment") for child in arguments.named_children)
