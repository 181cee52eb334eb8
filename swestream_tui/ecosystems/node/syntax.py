"""As much of the grammar of JavaScript and TypeScript as the rules need."""

import re
from collections.abc import Iterator

from swestream_tui.ecosystems.grammar import Grammar

GRAMMARS = (Grammar("tree_sitter_javascript:language", (".js", ".jsx", ".mjs", ".cjs")),)
_TOKEN = re.compile(
    r"""(?P<comment>//[^\n]*|/\*.*?\*/)|`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|[\w$]+|\S""",
    re.DOTALL,
)
_REGEX = re.compile(r"/(?:\\.|\[(?:\\.|[^]\\\n])*\]|[^/\\\n[])+/")
_BEFORE_REGEX = {*"(,=:[!&|?{};>", "return", ""}
_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\b(?:require|import|requireActual)\s*\()\s*["']([^"'\n]+)["']""")
_TYPE_IMPORT = re.compile(r"""\b(?:import|export) type\b[^;"']*["'][^"'\n]*["']""")
_SUITES = {"describe", "context", "suite"}
_TESTS = {"it", "test", "specify", "tape"}
_MODIFIERS = {"only", "skip", "serial", "concurrent", "sequential"}


def tokens(text: str) -> list[str]:
    found: list[str] = []
    position = 0
    while match := _TOKEN.search(text, position):
        if match[0] == "/" and (found[-1] if found else "") in _BEFORE_REGEX:
            match = _REGEX.match(text, match.start()) or match
        if match.lastgroup != "comment":
            found.append(match[0])
        position = match.end()
    return found


def essence(text: str) -> list[str]:
    return _plain(tokens(text))


def imports(text: str) -> list[str]:
    """What a file loads when it runs."""
    code = re.sub(r"(?m)^\s*(//|/?\*).*", "", _TYPE_IMPORT.sub("", text))
    return list(dict.fromkeys(_IMPORT.findall(code)))


def tests(text: str) -> Iterator[tuple[tuple[str, ...], list[str]]]:
    """The titles and tokens of each test whose titles are all plain strings."""
    found = tokens(text)
    calls: list[tuple[str, str | None, int]] = []
    for index, token in enumerate(found):
        if token == "(":
            calls.append((_callee(found, index), _title(found[index + 1 : index + 3]), index))
        elif token == ")" and calls:
            titles = [title for callee, title, _ in calls if callee in _SUITES or callee in _TESTS]
            callee, _, start = calls.pop()
            if callee in _TESTS and None not in titles:
                yield tuple(filter(None, titles)), _plain(found[start : index + 1])


def _callee(found: list[str], bracket: int) -> str:
    *_, owner, dot, name = ["", "", "", *found[max(0, bracket - 3) : bracket]]
    if dot != ".":
        return name
    return owner if name in _MODIFIERS else name if owner in ("t", "tap") else ""


def _title(arguments: list[str]) -> str | None:
    if len(arguments) < 2 or arguments[1] != "," or not _is_string(arguments[0]):
        return None
    title = re.sub(r"""\\(["'`])""", r"\1", arguments[0][1:-1])
    return None if "${" in title or "\\" in title else title


def _is_string(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'`"


def _plain(found: list[str]) -> list[str]:
    """Without what formatters disagree on: semicolons, last commas and the kind of quotes."""
    kept = (
        token
        for token, following in zip(found, [*found[1:], ""], strict=False)
        if token != ";" and not (token == "," and following in (")", "]", "}"))
    )
    return [f"'{token[1:-1]}'" if _is_string(token) and token[0] == '"' else token for token in kept]


def same_code(path: str, old: str, new: str) -> bool:
    return essence(old) == essence(new)
