"""Which Node.js a commit gets."""

import re
from datetime import date

from swestream_tui.ecosystems.ci import Workflows
from swestream_tui.ecosystems.node.packages import Package

_OLDEST = 12
_OLDEST_QUICK = 14
"""conda-forge's builds of 12 take ten times as long to start, so it comes first only where a project asks for it."""
_PINS = (".nvmrc", ".node-version", ".tool-versions")


def majors(root: Package, day: date, least: int) -> tuple[int, int]:
    """The best major version and the next best. Only long-term ones are used, so that few serve many commits."""
    long_term = 2 * (day.year - 2013 - (day.month < 11))
    released = 2 * (day.year - 2013 - (day.month < 5))
    engines = root.strings("engines").get("node", "")
    pinned = _pinned(root)
    quick = _OLDEST_QUICK if not pinned and _allows(engines, _OLDEST_QUICK) else _OLDEST
    allowed = list(range(max(_OLDEST, least), max(released, quick, least) + 1, 2))
    allowed = [major for major in allowed if _allows(engines, major)] or allowed
    ceiling = pinned or max(min(_named(root) or long_term, long_term), quick)
    ranked = [major for major in reversed(allowed) if major <= ceiling] + [
        major for major in allowed if major > ceiling
    ]
    return ranked[0], ranked[:2][-1]


def _pinned(root: Package) -> int:
    texts = [place.text(name) for place in (root, Package(root.snapshot, ".")) for name in _PINS]
    found = (
        re.search(r"(?m)^(?:nodejs +|v)?(\d+)\b", text) for text in (root.strings("volta").get("node", ""), *texts)
    )
    return next((int(pin[1]) for pin in found if pin), 0)


def _named(root: Package) -> int:
    """The newest version that the project's CI names, unless it also follows the latest."""
    named = " ".join(Workflows(root.snapshot).versions(r"node([-_]?(version|js))?s?"))
    if re.search(r"lts|latest|current|stable", named):
        return 0
    return max(map(int, re.findall(r"(?<![\w.])(\d\d?)\b", named)), default=0)


def _allows(ranges: str, major: int) -> bool:
    """Whether the last release of a major version is in a semver range."""

    def holds(operator: str, number: int, rest: str) -> bool:
        if operator == ">":
            return major > number or (major == number and bool(rest))
        return {">=": major >= number, "<": major < number, "<=": major <= number}.get(operator, major == number)

    alternatives = (re.sub(r"(\S+) - (\S+)", r">=\1 <=\2", part) for part in ranges.split("||"))
    return any(
        all(
            holds(operator, int(number), rest)
            for operator, number, rest in re.findall(r"([<>]?=?)\s*[\^~v]?(\d+)(\S*)", part)
        )
        for part in alternatives
    )
