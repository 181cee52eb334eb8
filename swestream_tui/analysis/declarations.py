"""What one node of a syntax tree declares."""

import re
from dataclasses import dataclass

from tree_sitter import Node

_TYPES = {"class_definition", "class_declaration", "abstract_class_declaration", "interface_declaration", "type_spec"}
_TYPES |= {"enum_declaration", "record_declaration", "annotation_type_declaration", "type_alias_declaration"}
_TYPES |= {"class_specifier", "struct_specifier", "enum_specifier"}
_CALLABLES = {"function_definition", "function_declaration", "generator_function_declaration", "function_signature"}
_CALLABLES |= {"method_definition", "method_declaration", "method_signature", "method_elem", "constructor_declaration"}
_CALLABLES |= {"preproc_function_def", "annotation_type_element_declaration"}
_VALUES = {"variable_declarator", "const_spec", "var_spec", "field_declaration", "property_signature", "type_alias"}
_VALUES |= {"public_field_definition", "enum_constant", "enumerator", "enum_assignment", "alias_declaration"}
_VALUES |= {"preproc_def"}
_CPP_DECLARATIONS = {"function_definition", "declaration", "field_declaration", "type_definition"}
_WRAPPERS = {"export_statement", "template_declaration", "field_declaration", "constant_declaration"}
_WRAPPERS |= {"lexical_declaration", "type_declaration", "decorated_definition"}
_HIDDEN_NAMESPACES = {"detail", "details", "internal", "impl", ""}
CONSTRUCTORS = {"__init__", "__new__", "constructor"}


@dataclass(frozen=True)
class Declaration:
    name: str
    owners: tuple[str, ...]
    header: str
    """Its text up to its body or value, on one line."""
    lines: range
    """The lines of the header."""
    public: bool
    parameters: tuple[str, ...] | None = None
    """None for what cannot be called."""
    is_type: bool = False


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def declared(node: Node, path: str, grammar: str, owners: tuple[str, ...], local: bool) -> list[Declaration]:
    """Inside a function, only an assignment to a member declares anything that a test could reach."""
    if node.type in ("assignment", "assignment_expression") and grammar not in ("java", "cpp"):
        names = _assigned(node, local)
    else:
        names = [] if local else _names(node, path, grammar)
    if not names:
        return []
    if receiver := re.search(r"(\w+)(\[.*\])?\)$", text_of(node.child_by_field_name("receiver"))):
        owners = (receiver[1],)
    whole = _whole(node)
    header, parameters = _header(node, whole), _parameters(node)
    lines = range(whole.start_point[0] + 1, whole.start_point[0] + header.count("\n") + 2)
    header = " ".join(re.sub(r"(?m)\s(#|//) .*$", "", header).split()).replace("( ", "(").replace(", )", ")")
    header = "" if node.type == "import_from_statement" else header.replace(" )", ")").rstrip(":;={ ")
    found = []
    for text in names:
        *outer, name = text.split("::")
        public = _is_public(name, (*owners, *outer), whole, header, grammar)
        found.append(
            Declaration(name, (*owners, *outer), header or name, lines, public, parameters, node.type in _TYPES)
        )
    return found


def _names(node: Node, path: str, grammar: str) -> list[str]:
    kind = node.type
    if grammar == "cpp" and kind in _CPP_DECLARATIONS:
        return [text_of(_innermost(child)) for child in node.children_by_field_name("declarator")]
    if kind.endswith("_specifier") and kind in _TYPES and not node.child_by_field_name("body"):
        return []
    if kind == "export_specifier":
        return [text_of(node.named_children[-1])]
    if kind == "import_from_statement" and path.endswith("__init__.py"):
        return [text_of(name).split()[-1] for name in node.children_by_field_name("name")]
    if kind == "field_definition":
        return [text_of(node.child_by_field_name("property"))]
    if kind in _TYPES or kind in _CALLABLES or kind in _VALUES:
        return [text_of(name) for name in node.children_by_field_name("name") if "identifier" in name.type]
    return []


def _assigned(node: Node, local: bool) -> list[str]:
    left = node.child_by_field_name("left")
    if left is None or (left.type == "identifier" and local):
        return []
    name = left.child_by_field_name("attribute") or left.child_by_field_name("property") or left
    return [text_of(name)] if "identifier" in name.type else []


def _innermost(declarator: Node) -> Node:
    while declarator.type.endswith("_declarator") and declarator.named_children:
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return declarator


def _whole(node: Node) -> Node:
    """With what stands before it: `export`, `template`, a type, `const`, or `@property`."""
    while node.parent and node.parent.type in _WRAPPERS and not _has_twin(node):
        node = node.parent
    return node


def _has_twin(node: Node) -> bool:
    return any(other and other.type == node.type for other in (node.prev_named_sibling, node.next_named_sibling))


def _callable(node: Node) -> Node:
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    return value if value and value.type in ("arrow_function", "function_expression") else node


def _header(node: Node, whole: Node) -> str:
    inner = _callable(node)
    ends = [inner.child_by_field_name(part) for part in ("body", "value", "right", "default_value", "arguments")]
    ends += [child for child in node.children if child.type == "field_initializer_list"]
    if (declarator := node.child_by_field_name("declarator")) and declarator.type == "init_declarator":
        ends.append(declarator.child_by_field_name("value"))
    if (kind := node.child_by_field_name("type")) and kind.type in ("struct_type", "interface_type"):
        ends.append(kind.child(1))
    end = min((part.start_byte for part in ends if part), default=node.end_byte)
    return (whole.text or b"")[: end - whole.start_byte].decode(errors="replace").rstrip()


def _parameters(node: Node) -> tuple[str, ...] | None:
    inner: Node | None = _callable(node)
    while inner and not inner.child_by_field_name("parameters"):
        is_reference = inner.type == "reference_declarator" and inner.named_children
        inner = inner.named_children[-1] if is_reference else inner.child_by_field_name("declarator")
    listed = inner and inner.child_by_field_name("parameters")
    if not listed:
        return None
    texts = (" ".join(text_of(child).split()) for child in listed.named_children if "comment" not in child.type)
    return tuple(text for text in texts if text not in ("self", "cls", "*", "/"))


def _is_public(name: str, owners: tuple[str, ...], whole: Node, header: str, grammar: str) -> bool:
    if grammar == "go":
        return name[:1].isupper()
    if grammar == "java":
        implied = whole.type == "enum_constant" or bool(whole.parent and whole.parent.type == "interface_body")
        return implied or bool(re.search(r"\b(public|protected)\b", header))
    if grammar == "cpp":
        return not (name.startswith("_") or name.endswith("_") or _HIDDEN_NAMESPACES.intersection(owners))
    return not (any(map(looks_private, (name, *owners))) or re.match(r"private\b", header))


def looks_private(name: str) -> bool:
    return name.startswith(("_", "#")) and not name.endswith("__")
