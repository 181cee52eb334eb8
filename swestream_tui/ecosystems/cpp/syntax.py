"""Finding the test cases in C++ source without compiling it."""

import re
from collections import defaultdict

from swestream_tui.ecosystems import curly
from swestream_tui.ecosystems.grammar import Grammar

GRAMMARS = (Grammar("tree_sitter_cpp:language", (".cc", ".cpp", ".h")),)
_BY_NAME = ("TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P")
_BY_TITLE = {
    **dict.fromkeys(("TEST_CASE", "TEST_CASE_METHOD", "TEST_CASE_FIXTURE"), ""),
    **dict.fromkeys(("TEMPLATE_TEST_CASE", "TEST_CASE_TEMPLATE"), ""),
    "SCENARIO": "Scenario: ",
}
HOLDS_CASES = f"^[[:space:]]*(DOCTEST_|CATCH_)?({'|'.join([*_BY_NAME, *_BY_TITLE])})[[:space:]]*\\("
HOLDS_MAIN = (
    r"^[[:space:]]*((int|auto)[[:space:]]+)?main[[:space:]]*\("
    r"|define[[:space:]]+(DOCTEST_CONFIG_IMPLEMENT|CATCH_CONFIG_(MAIN|RUNNER)|BOOST_TEST_(MODULE|MAIN))"
)


def changed_cases(old: str, new: str) -> list[str]:
    """The names of the cases that are new or differ."""
    before, after = _cases(old), _cases(new)
    return [name for name, code in after.items() if before.get(name) != code]


def _cases(text: str) -> dict[str, list[str]]:
    words, found = curly.tokens(text), defaultdict[str, list[str]](list)
    for start, word in enumerate(words[:-1]):
        macro = re.sub(r"^(DOCTEST|CATCH)_", "", word)
        if words[start + 1] != "(" or macro not in (*_BY_NAME, *_BY_TITLE):
            continue
        body = curly.closing(words, start + 1) + 1
        if words[body : body + 1] == ["{"] and (name := _name(macro, words[start + 2 : body - 1])):
            found[name] += words[start : curly.closing(words, body)]
    return found


def _name(macro: str, arguments: list[str]) -> str:
    if macro in _BY_NAME:
        return "".join(arguments).replace(",", ".")
    title = re.search(r'(?:"(?:\\.|[^"\\])*")+', "".join(arguments))
    parts = re.findall(r'"((?:\\.|[^"\\])*)"', title[0]) if title else []
    return _BY_TITLE[macro] + re.sub(r"\\(.)", r"\1", "".join(parts)).strip() if parts else ""


def same_code(path: str, old: str, new: str) -> bool:
    return curly.same_code(old, new)
