"""Reading JavaScript and TypeScript source without running it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from pathlib import Path

from tree_sitter import Node

from swestream_tui.ecosystems.grammar import Grammar, Snippets, Traits, public_by_name
from swestream_tui.ecosystems.parsing import SyntaxTree, Token, text_of, without_comments

_HERE = Path(__file__).parent
_SUITES = {"describe", "context", "suite"}


def _is_public(name: str, owners: tuple[str, ...], header: str) -> bool:
    return public_by_name(name, owners, header) and not re.match(r"private\b", header)


JAVASCRIPT = Grammar(
    name="javascript",
    loader="tree_sitter_javascript:language",
    suffixes=(".js", ".jsx", ".mjs", ".cjs"),
    outline=(_HERE / "outline.scm", _HERE / "outline-javascript.scm"),
    traits=Traits(
        is_public=_is_public,
        index_stem="index",
        constructors=("constructor",),
        adds_no_name=r"^(const|let|var|function|class) ",  # It lacks `export`.
        keys_are_properties=True,
    ),
    mutations=(_HERE / "mutations.scm",),
    snippets=Snippets(
        declares=r"function[ *]+(NAMES) *[(<]|(^|[ .])(NAMES) *[=:] *(async|function|[(<]|[[:alnum:]_]+ *=>)"
        r"|^[[:space:]]*([a-z]+ )*(NAMES) *[(<].*\{",
        leave=lambda result: "return;",
        fail="throw new Error();",
        nothing="undefined",
    ),
)
TYPESCRIPT = Grammar(
    name="typescript",
    loader="tree_sitter_typescript:language_typescript",
    suffixes=(".ts", ".mts", ".cts"),
    outline=(_HERE / "outline.scm", _HERE / "outline-typescript.scm"),
    traits=JAVASCRIPT.traits,
    mutations=(_HERE / "mutations.scm", _HERE / "mutations-typescript.scm"),
    # The compiler narrows no types in code that it knows to be unreachable, so these conditions hide that.
    snippets=replace(
        JAVASCRIPT.snippets,
        leave=lambda result: "if (Boolean(1)) return undefined as never;",
        agree="if (Boolean(1)) return true as never;",
        fail="if (Boolean(1)) throw new Error();",
        skip="{ if (Boolean(0)) { CODE } }",
        nothing="undefined as never",
    ),
)
TSX = replace(TYPESCRIPT, name="tsx", loader="tree_sitter_typescript:language_tsx", suffixes=(".tsx",))
GRAMMARS = (JAVASCRIPT, TYPESCRIPT, TSX)


def same_code(path: str, old: str, new: str) -> bool:
    return _normalised(_parse(old).tokens()) == _normalised(_parse(new).tokens())


@lru_cache(maxsize=512)
def imports(text: str) -> tuple[str, ...]:
    """What a file loads when it runs, in order. Imports of types load nothing."""
    captured = _parse(text).captured
    paths = sorted(captured["import"] - captured["import.type"], key=lambda path: path.start_byte)
    return tuple(dict.fromkeys(filter(None, (text_of(path)[1:-1] for path in paths))))


def tests(text: str) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The titles and tokens of each test whose titles are all plain strings."""
    tree = _parse(text)
    for calls in tree.nested("arguments"):
        if text_of(calls[-1]["callee"]) not in _SUITES:
            titles = [_title(call["arguments"], tree) for call in calls]
            if None not in titles:
                yield tuple(filter(None, titles)), _normalised(tree.tokens(calls[-1]["arguments"]))


def _title(arguments: Node, tree: SyntaxTree) -> str | None:
    """None where the runner would have to compute the title, or where the test has no body."""
    given = [each for each in arguments.named_children if each not in tree.captured["token.comment"]]
    if len(given) < 2 or given[0] not in tree.captured["token.string"]:
        return None
    title = re.sub(r"""\\(["'`])""", r"\1", text_of(given[0])[1:-1])
    return None if "${" in title or "\\" in title else title


def _normalised(tokens: list[Token]) -> list[str]:
    """The code without what formatters disagree on: semicolons, trailing commas and the kind of quotes."""
    return [
        f"'{word[1:-1]}'" if len(word) > 1 and word[0] == word[-1] == '"' else word
        for word, following in pairwise([*without_comments(tokens), ""])
        if word != ";" and not (word == "," and following in (")", "]", "}"))
    ]


def _parse(text: str) -> SyntaxTree:
    """TSX reads JavaScript, JSX and TypeScript alike, except where `<T>` starts a cast or a generic function."""
    tree = SyntaxTree(TSX, text, _HERE / "syntax.scm")
    if tree.root.has_error and not (other := SyntaxTree(TYPESCRIPT, text, _HERE / "syntax.scm")).root.has_error:
        return other
    return tree
