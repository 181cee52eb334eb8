"""Rust's grammar, and the code that wrong solutions are written with."""

import re
from pathlib import Path

from swestream_tui.ecosystems.grammar import Grammar, Snippets, Traits

_HERE = Path(__file__).parent
_HAS_DEFAULT = re.compile(r"[iuf](\d+|size)|char|String|&('\w+ )?str|\(\)|(Option|Vec|(Hash|BTree)(Map|Set))<.*>")


def _leave(result: str) -> str | None:
    if not result:
        return "return;"
    if _HAS_DEFAULT.fullmatch(result):
        return "return Default::default();"
    inner = re.fullmatch(r"(?:\w+::)*Result(?:<(.*?)(?:, [^,]+)?>)?", result)
    return "return Ok(Default::default());" if inner and _HAS_DEFAULT.fullmatch(inner[1] or "()") else None


RUST = Grammar(
    name="rust",
    loader="tree_sitter_rust:language",
    suffixes=(".rs",),
    outline=(_HERE / "outline.scm",),
    traits=Traits(is_public=lambda name, owners, header: header.startswith("pub "), compiled=True, index_stem="mod"),
    mutations=(_HERE / "mutations.scm",),
    snippets=Snippets(
        declares=r"(^|[^[:alnum:]_])(fn|macro_rules!) +(NAMES) *[(<{]",
        leave=_leave,
        # Behind a condition, the old body still gives the function its type.
        fail="if true { panic!() }",
        skip="if false { CODE }",
    ),
)
GRAMMARS = (RUST,)
