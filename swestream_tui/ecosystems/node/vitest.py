"""What vitest's settings say about its projects."""

import re
from collections.abc import Iterator

from swestream_tui.ecosystems.node import globs, layout
from swestream_tui.ecosystems.node.packages import Package

_SUFFIXES = (*layout.LANGUAGES, ".json")
_STRING = r"""["'`]([^"'`\n]*)["'`]"""
_LIST = r"""\[((?:"[^"\n]*"|'[^'\n]*'|[^]"'])*)\]"""
_TOKEN = re.compile(r"""//.*|"[^"\n]*"|'[^'\n]*'|`[^`]*`|[{}]""")


def has_project(package: Package, folder: str) -> bool:
    """Whether a package's settings make a project of one of the folders in it."""
    lists = [_text(package, "vitest.workspace", "vitest.projects")]
    lists += re.findall(rf"\b(?:projects|workspace)\s*:\s*{_LIST}", _text(package, "vitest.config", "vite.config"))
    named = (re.sub(r"/vite(st)?\.[^/]*$", "", glob) for text in lists for glob in re.findall(_STRING, text))
    return any(globs.matches(package.folder, glob, folder) for glob in named if glob)


def runs_in_browser(package: Package, path: str) -> bool:
    """Whether a project that switches the browser on includes this file."""
    text = _text(package, "vitest.workspace", "vitest.projects") + _text(package, "vitest.config", "vite.config")
    for own, inner in _objects(text):
        if re.search(r"\bbrowser\s*:\s*\{", own) and any(re.search(r"\benabled\s*:\s*true", one) for one in inner):
            include, exclude = (_globs(key, own) for key in ("include", "exclude"))
            if _any_matches(package, include or ["**"], path) and not _any_matches(package, exclude, path):
                return True
    return False


def _any_matches(package: Package, patterns: list[str], path: str) -> bool:
    return any(globs.matches(package.folder, glob, path) for glob in patterns)


def _globs(key: str, text: str) -> list[str]:
    return re.findall(_STRING, " ".join(re.findall(rf"\b{key}\s*:\s*{_LIST}", text)))


def _text(package: Package, *stems: str) -> str:
    """The first of these files that there is."""
    return next(filter(None, (package.text(stem + suffix) for stem in stems for suffix in _SUFFIXES)), "")


def _objects(text: str) -> Iterator[tuple[str, list[str]]]:
    """For each pair of braces: its text with the inner pairs emptied, and the like text of its `browser` value."""
    stack: list[tuple[list[str], list[str]]] = [([], [])]
    at = 0
    for token in _TOKEN.finditer(text):
        stack[-1][0].append(text[at : token.start()] + ("" if token[0].startswith("//") else token[0]))
        at = token.end()
        if token[0] == "{":
            stack.append(([], []))
        elif token[0] == "}" and len(stack) > 1:
            own, inner = stack.pop()
            yield "".join(own), inner
            if re.search(r"\bbrowser\s*:\s*\{$", stack[-1][0][-1]):
                stack[-1][1].append("".join(own))
