"""Reading Java source without compiling it."""

import posixpath
import re
from collections import defaultdict
from pathlib import Path

from swestream_tui.ecosystems.grammar import Grammar, Snippets, Traits
from swestream_tui.ecosystems.parsing import SyntaxTree, text_of, without_comments

_HERE = Path(__file__).parent


def _is_public(name: str, owners: tuple[str, ...], header: str) -> bool:
    return bool(re.search(r"\b(public|protected)\b", header))


def _class_file(path: str, text: str) -> str | None:
    """None for a class in no package, whose name any library might have."""
    name = class_name(path, text)
    return f"{name.replace('.', '/')}.class" if "." in name else None


def _leave(result: str) -> str:
    """Without the `if`, the compiler would refuse the code after it as unreachable."""
    is_number = result in ("byte", "short", "char", "int", "long", "float", "double")
    value = {"void": "", "boolean": "false"}.get(result, "0" if is_number else "null")
    return f"if (true) return {value};"


JAVA = Grammar(
    name="java",
    loader="tree_sitter_java:language",
    suffixes=(".java",),
    outline=(_HERE / "outline.scm",),
    traits=Traits(
        is_public=_is_public, compiled=True, imports_files=False, adds_no_name="@Override", compiled_file=_class_file
    ),
    mutations=(_HERE / "mutations.scm",),
    snippets=Snippets(
        declares=r"[]>[:alnum:]] +(NAMES) *\(([^;]*$|.*\{)",
        leave=_leave,
        agree="if (true) return true;",
        fail="if (true) throw new IllegalStateException();",
    ),
)
GRAMMARS = (JAVA,)


def same_code(path: str, old: str, new: str) -> bool:
    return tokens(old) == tokens(new)


def tokens(text: str) -> list[str]:
    return without_comments(_parse(text).tokens())


def class_name(path: str, text: str) -> str:
    """The full name of the class that a file is named after."""
    tree, name = _parse(text), posixpath.basename(path).removesuffix(".java")
    package = next((match["package"] for match in tree.matches if "package" in match), None)
    return f"{''.join(text_of(package).split())}.{name}" if package else name


def changed_methods(old: str, new: str) -> list[str]:
    """The methods that are new or differ, each as `Outer$Inner#name`."""
    before, after = _methods(old), _methods(new)
    return [name for name, code in after.items() if before.get(name) != code]


def _methods(text: str) -> dict[str, list[str]]:
    """The tokens of each method, with overloads joined. Local and anonymous classes are left out."""
    tree, found = _parse(text), defaultdict[str, list[str]](list)
    for *around, last in tree.nested("scope"):
        if "method" in last and all("class" in each for each in around):
            classes = "$".join(text_of(each["class"]) for each in around)
            found[f"{classes}#{text_of(last['method'])}"] += without_comments(tree.tokens(last["scope"]))
    return found


def _parse(text: str) -> SyntaxTree:
    return SyntaxTree(JAVA, text, _HERE / "syntax.scm")
