"""Highlighting, a line at a time: a hunk may begin inside a string, which would mislead a lexer for all of it."""

from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import Any

from rich.syntax import Syntax

from swestream_tui.ui.lines import Line, line

LONGEST_HIGHLIGHTED = 400
LONGEST_SHOWN = 10_000
_SUFFIXES = {
    "python": "py pyi",
    "javascript": "js mjs cjs jsx",
    "typescript": "ts mts cts tsx",
    "go": "go",
    "java": "java",
    "rust": "rs",
    "c": "c",
    "cpp": "cc cpp cxx h hh hpp hxx",
    "bash": "sh",
    "toml": "toml",
    "yaml": "yml yaml",
    "json": "json",
    "xml": "xml",
}
_LANGUAGES = {f".{suffix}": name for name, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_STYLES = {
    "Comment": "italic dim",
    "Keyword": "rest",
    "Operator.Word": "rest",
    "Literal.String": "warn",
    "Literal.Number": "teal",
    "Name.Builtin": "teal",
    "Name.Decorator": "teal",
    "Name.Variable": "teal",
    "Name.Function": "accent",
    "Name.Class": "accent",
    "Name.Tag": "accent",
}


def language_of(path: str) -> str:
    return _LANGUAGES.get(PurePosixPath(path).suffix.lower(), "")


def language_named(name: str) -> str:
    """For a candidate's language."""
    return name if name in _SUFFIXES else {"node": "typescript"}.get(name, "")


@cache
def lexer(language: str) -> Any:
    """Slow the first time for each language."""
    return Syntax("", language).lexer if language else None


@lru_cache(maxsize=512)
def highlighted(text: str, language: str) -> Line:
    if len(text) > LONGEST_SHOWN:
        return line(text[:LONGEST_SHOWN], (f" … and {len(text) - LONGEST_SHOWN:,} more characters", "bold warn"))
    text = line(text).text
    if not language or len(text) > LONGEST_HIGHLIGHTED:
        return line(text)
    tokens = lexer(language).get_tokens_unprocessed(text + "\n")
    return line(*((value.removesuffix("\n"), _style(token)) for _, token, value in tokens))


@cache
def _style(token: tuple[str, ...]) -> str:
    return _STYLES.get(".".join(token[:2])) or _STYLES.get("".join(token[:1]), "")
