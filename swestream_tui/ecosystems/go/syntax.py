"""Reading Go source without compiling it."""

from pathlib import Path

from swestream_tui.ecosystems.grammar import Grammar, Snippets, Traits
from swestream_tui.ecosystems.parsing import SyntaxTree, text_of, without_comments

_HERE = Path(__file__).parent
_DIRECTIVES = ("//go:", "//export ", "// +build")
GO = Grammar(
    name="go",
    loader="tree_sitter_go:language",
    suffixes=(".go",),
    outline=(_HERE / "outline.scm",),
    traits=Traits(is_public=lambda name, owners, header: name[:1].isupper(), compiled=True, imports_files=False),
    mutations=(_HERE / "mutations.scm",),
    snippets=Snippets(
        declares=r"^func +(\([^)]*\) *)?(NAMES)[[(]|^var +(NAMES) *= *func",
        # A function that recovers returns the zero value of each of its results, whatever their types.
        leave=lambda result: "defer func() { recover() }(); panic(0);" if result else "return;",
        fail="panic(0);",
        skip="if false { CODE }",
    ),
)
GRAMMARS = (GO,)


def same_code(path: str, old: str, new: str) -> bool:
    return _code(old) == _code(new)


def imports(text: str) -> set[str]:
    return {text_of(path) for path in _parse(text).captured["import"]}


def tests(text: str) -> dict[str, list[str]]:
    """The tokens of each test function. An example keeps its comments, which hold the output that it expects."""
    tree, found = _parse(text), {}
    for match in tree.matches:
        if "test" in match:
            name, tokens = text_of(match["name"]), tree.tokens(match["test"])[1:]
            found[name] = [token.text for token in tokens] if name.startswith("Example") else without_comments(tokens)
    return found


def _code(text: str) -> list[str]:
    """The tokens, with only those comments that the compiler reads: directives, and the C code of a cgo file."""
    cgo = 'import "C"' in text
    tokens = _parse(text).tokens()
    return [token.text for token in tokens if token.kind != "comment" or cgo or token.text.startswith(_DIRECTIVES)]


def _parse(text: str) -> SyntaxTree:
    return SyntaxTree(GO, text, _HERE / "syntax.scm")
