"""As much of Go's grammar as the rules need."""

import re

from swestream_tui.ecosystems.grammar import Grammar

GRAMMARS = (Grammar("tree_sitter_go:language", (".go",)),)
_TOKEN = re.compile(
    r"""(?P<directive>^//(?:go:|export |\ \+build)[^\n]*)|(?P<comment>//[^\n]*|/\*.*?\*/)"""
    r"""|`[^`]*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\w+|\S""",
    re.DOTALL | re.MULTILINE,
)
_TEST = re.compile(r"(Test|Fuzz|Example)(?![a-z])\w*")
_IMPORTS = re.compile(r'^import\s*(?:\([^)]*\)|[\w.]*\s*"[^"]*")', re.MULTILINE)


def tokens(text: str) -> list[str]:
    """Without comments, unless the file uses cgo, whose comments are C."""
    keep = 'import "C"' in text
    return [found[0] for found in _TOKEN.finditer(text) if keep or not found["comment"]]


def imports(text: str) -> set[str]:
    return {path for block in _IMPORTS.findall(text) for path in re.findall(r'"(\w[\w./~-]*)"', block)}


def tests(text: str) -> dict[str, list[str]]:
    """The tokens of each test function. An example keeps its comments, which hold the output that it expects."""
    found: dict[str, list[str]] = {}
    body: list[str] = []
    depth, previous = 0, ""
    for match in _TOKEN.finditer(text):
        token = match[0]
        if match["comment"]:
            body += [token] if body and body[0].startswith("Example") else []
            continue
        if depth == 0 and previous == "func" and token != "TestMain" and _TEST.fullmatch(token):
            body = found[token] = [token]
        elif body:
            body.append(token)
        depth += (token == "{") - (token == "}")
        if depth == 0 and token == "}":
            body = []
        previous = token
    return found


def same_code(path: str, old: str, new: str) -> bool:
    return tokens(old) == tokens(new)
