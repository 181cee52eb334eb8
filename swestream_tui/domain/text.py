"""Making outside text safe to show, and short enough to keep."""

import hashlib
import json
import re
from collections.abc import Sequence

_ESCAPES = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)?|[@-Z\\-_])")
_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """Without escape sequences and control characters, which a terminal would act on."""
    return _CONTROLS.sub("", _ESCAPES.sub("", text))


def one_line(text: str, width: int = 300) -> str:
    line = " ".join(plain(text).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def tail(text: str, lines: int = 60, width: int = 400) -> str:
    return "\n".join(line[:width] for line in plain(text).rstrip().split("\n")[-lines:])


def squeezed(text: str) -> str:
    """The text without any white space."""
    return "".join(text.split())


def digest(*values: object) -> str:
    """A short, stable name for some JSON values."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:20]


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def first_few(lines: Sequence[str], most: int) -> list[str]:
    """At most so many lines, followed by one that counts the rest."""
    if len(lines) <= most:
        return list(lines)
    return [*lines[:most], f"and {len(lines) - most:,} more"]


def size(amount: float) -> str:
    return f"{amount / 2**30:.1f} GiB" if amount >= 2**30 else f"{amount / 2**20:.0f} MiB"


def duration(seconds: float) -> str:
    minutes, hours, days = (int(seconds // unit) for unit in (60, 3600, 86400))
    if seconds < 60:
        return f"{max(seconds, 0):.0f}s" if seconds >= 1 or seconds <= 0 else "<1s"
    if minutes < 60:
        return f"{minutes}m{int(seconds % 60):02}s" if minutes < 10 else f"{minutes}m"
    return f"{hours}h{minutes % 60:02}m" if hours < 48 else f"{days}d"
