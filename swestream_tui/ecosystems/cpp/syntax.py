"""Reading C++ source without compiling it."""

import re
from collections import defaultdict
from dataclasses import replace
from itertools import dropwhile, takewhile
from pathlib import Path

from swestream_tui.ecosystems.grammar import Grammar, Snippets, Traits
from swestream_tui.ecosystems.parsing import SyntaxTree, without_comments

_HERE = Path(__file__).parent
_HIDDEN_NAMESPACES = {"detail", "details", "internal", "impl", ""}
_BY_NAME = ("TEST", "TEST_F", "TEST_P", "TYPED_TEST", "TYPED_TEST_P")
_BY_TITLE = {
    **dict.fromkeys(("TEST_CASE", "TEST_CASE_METHOD", "TEST_CASE_FIXTURE"), ""),
    **dict.fromkeys(("TEMPLATE_TEST_CASE", "TEST_CASE_TEMPLATE"), ""),
    "SCENARIO": "Scenario: ",
}
_MACROS = "|".join([*_BY_NAME, *_BY_TITLE])
_CASE_START = re.compile(rf"(?m)(^|[{{}};/])[ \t]*(?:DOCTEST_|CATCH_)?({_MACROS})\s*\(")
HOLDS_CASES = f"^[[:space:]]*(DOCTEST_|CATCH_)?({_MACROS})[[:space:]]*\\("
HOLDS_MAIN = (
    r"^[[:space:]]*((int|auto)[[:space:]]+)?main[[:space:]]*\("
    r"|define[[:space:]]+(DOCTEST_CONFIG_IMPLEMENT|CATCH_CONFIG_(MAIN|RUNNER)|BOOST_TEST_(MODULE|MAIN))"
)


def _is_public(name: str, owners: tuple[str, ...], header: str) -> bool:
    return not (name.startswith("_") or name.endswith("_") or _HIDDEN_NAMESPACES.intersection(owners))


def _leave(result: str) -> str | None:
    """A reference, or a type that is deduced, has no empty value."""
    if result == "void":
        return "return;"
    return None if re.search(r"&|\b(auto|decltype)\b", result) else "return {};"


CPP = Grammar(
    name="cpp",
    loader="tree_sitter_cpp:language",
    suffixes=(".cc", ".cpp", ".cxx", ".c++", ".h", ".hh", ".hpp", ".hxx", ".ipp", ".inl", ".tpp"),
    outline=(_HERE / "outline.scm",),
    traits=Traits(is_public=_is_public, compiled=True, tests_are_macros=True),
    mutations=(_HERE / "mutations.scm",),
    snippets=Snippets(
        declares=r"([>[:alnum:]_] +[*&]*|::|^)(NAMES) *\(([^;]*$|.*\{)|define +(NAMES)\(",
        leave=_leave,
        agree="return 1;",  # A header may be C, which need not know `true` and `false`.
        skip="{ if (0) { CODE } }",
        fail="__builtin_trap();",  # A project may be built without exceptions.
    ),
)


def _is_public_in_c(name: str, owners: tuple[str, ...], header: str) -> bool:
    return not (name.startswith("_") or re.search(r"\bstatic\b", header))


def _leave_c(result: str) -> str:
    """`result` is the declarator of a function that returns a pointer, and its type otherwise."""
    return (
        "return;"
        if result == "void"
        else f"return ({result}){{0}};"
        if re.fullmatch(r"[\w\s]+", result)
        else "return 0;"
    )


C = replace(
    CPP,
    name="c",
    suffixes=(".c",),
    traits=Traits(is_public=_is_public_in_c, compiled=True),
    mutations=(*CPP.mutations, _HERE / "mutations-c.scm"),
    snippets=replace(CPP.snippets, leave=_leave_c),
)
"""C is parsed as C++, whose grammar and queries take in those of C."""


def same_code(path: str, old: str, new: str) -> bool:
    return code_tokens(old) == code_tokens(new)


def changed_cases(old: str, new: str) -> list[str]:
    """The names of the test cases that are new or differ."""
    before, after = _cases(old), _cases(new)
    return [name for name, code in after.items() if before.get(name) != code]


def code_tokens(text: str) -> list[str]:
    """The tokens without comments, and with a line break wherever the preprocessor sees one."""
    words: list[str] = []
    for token in _parse(text).tokens():
        if token.kind == "macro":  # The grammar leaves a macro's value as one piece of text.
            words += ["\n", *without_comments(_parse(token.text).tokens()), "\n"]
        elif token.text.startswith("#"):  # `#define` may be written `# define`.
            words += filter(None, token.text.partition("#"))
        elif token.kind != "comment":
            words.append(token.text)
    return [word for word in words if word != "\\"]  # A backslash only continues a line.


def _cases(text: str) -> dict[str, list[str]]:
    """The tokens of each case.

    `MACRO("title") {...}` is not C++, and would derail the parser. So it is read as `if (MACRO, "title") {...}`.
    """
    words, found = code_tokens(_CASE_START.sub(r"\1 if (\2,", text)), defaultdict[str, list[str]](list)
    closing = closing_brackets(words)
    for start, word in enumerate(words):
        if (word in _BY_NAME or word in _BY_TITLE) and start - 1 in closing:
            body = closing[start - 1] + 1
            if body in closing and words[body] == "{" and (name := _name(word, words[start + 2 : body - 1])):
                found[name] += words[start : closing[body]]
    return found


def closing_brackets(words: list[str]) -> dict[int, int]:
    """For the place of each `(` and `{`, the place of the bracket that closes it, or else the end."""
    closing: dict[int, int] = {}
    for opener, closer in ("()", "{}"):
        unclosed: list[int] = []
        for place, word in enumerate(words):
            if word == opener:
                unclosed.append(place)
            elif word == closer and unclosed:
                closing[unclosed.pop()] = place
        closing |= dict.fromkeys(unclosed, len(words))
    return closing


def _name(macro: str, arguments: list[str]) -> str:
    """The name that the framework gives a case: `Suite.Name`, or the first string among the macro's arguments."""
    if macro in _BY_NAME:
        return "".join(arguments).replace(",", ".")
    strings = takewhile(lambda word: word.startswith('"'), dropwhile(lambda word: not word.startswith('"'), arguments))
    title = re.sub(r"\\(.)", r"\1", "".join(string[1:-1] for string in strings)).strip()
    return _BY_TITLE[macro] + title if title else ""


def _parse(text: str) -> SyntaxTree:
    return SyntaxTree(CPP, text, _HERE / "syntax.scm")
