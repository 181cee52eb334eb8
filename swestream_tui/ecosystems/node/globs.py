"""Globs, as the runners and their settings write them."""

import re

from swestream_tui.ecosystems.node import packages

_PART = re.compile(r"\*\*/?|[?*+@]\([^)]*\)|\{[^}]*\}|\[[^]]+\]|.")


def pattern(folder: str, glob: str) -> str:
    """A regular expression for the paths, with a slash in front, that a glob matches or holds."""
    whole = (packages.join(folder, each.removeprefix("<rootDir>/").lstrip("/")) for each in _alternatives(glob))
    return f"^/({'|'.join(map(_translated, whole))})(/|$)"


def matches(folder: str, glob: str, path: str) -> bool:
    found = compiled(pattern(folder, glob))
    return bool(found and found.search(f"/{path}"))


def compiled(pattern: str) -> re.Pattern[str] | None:
    """None for one of JavaScript's patterns that Python cannot read."""
    try:
        return re.compile(pattern)
    except re.error:
        return None


def _alternatives(glob: str) -> list[str]:
    """Leading braces are written out, since an empty choice in them stands for the folder itself."""
    found = re.fullmatch(r"\{([^{}]*)\}(.*)", glob)
    return [choice + found[2] for choice in found[1].split(",")] if found else [glob]


def _translated(glob: str) -> str:
    def translate(found: re.Match[str]) -> str:
        part = found[0]
        if part.endswith(")") and len(part) > 1:
            return f"(?:{'|'.join(map(_translated, part[2:-1].split('|')))}){part[0].strip('@')}"
        if part.endswith("}") and len(part) > 1:
            return f"(?:{'|'.join(map(_translated, part[1:-1].split(',')))})"
        if part.endswith("]") and len(part) > 1:
            return part
        return {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}.get(part) or re.escape(part)

    return _PART.sub(translate, glob)
