"""Which Python a commit gets."""

import re
from datetime import date, timedelta

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.python.files import Folder

_OLDEST = 6
_SETTLED = timedelta(days=450)
"""By then the packages of the day had wheels for a release, and had caught up with what it removed."""

_MENTIONS = {
    r"pyproject\.toml|setup\.(py|cfg)": r"Python :: 3\.(\d+)",
    r"tox\.(ini|toml)": r"(?:\bpy|[{,] ?)3\.?(\d\d?)\b",
    r"environment\.ya?ml": r"- *python *=+ *3\.(\d+)",
    r"\.python-version|\.travis\.yml|noxfile\.py|\.github/workflows/[^/]+": r"(?<![\w.=@])3\.(\d\d?)\b",
}


def versions(folder: Folder, specifier: str, day: date) -> list[str]:
    """The allowed versions, the best first. Even ones are preferred, so that few toolchains serve many commits."""
    existing = [minor for minor in range(_OLDEST, 100) if minor == _OLDEST or _released(minor) <= day]
    allowed = [minor for minor in existing if _allows(specifier, minor)]
    if not allowed:
        raise Unsupported(f"the project needs Python {specifier}, and the rules offer 3.{_OLDEST} to 3.{existing[-1]}")
    newest = max(_mentioned(folder), default=allowed[-1])
    safe = [minor for minor in allowed if minor <= newest and _released(minor) + _SETTLED <= day]
    ranked = sorted(safe, key=lambda minor: (minor % 2, -minor)) + [minor for minor in allowed if minor not in safe]
    return [f"3.{minor}" for minor in ranked]


def _released(minor: int) -> date:
    return {6: date(2016, 12, 23), 7: date(2018, 6, 27)}.get(minor) or date(2011 + minor, 10, 15)


def _allows(specifier: str, minor: int) -> bool:
    try:
        allowed = SpecifierSet(re.sub(r"([<>]=?\s*[\d.]+)\.\*", r"\1", specifier))
    except InvalidSpecifier:
        return True
    return any(f"3.{minor}.{patch}" in allowed for patch in (0, 99))


def _mentioned(folder: Folder) -> set[int]:
    """The versions that the project says it supports, or tests on."""
    places = [folder, Folder(folder.snapshot)] if folder.root else [folder]
    return {
        int(minor)
        for files, pattern in _MENTIONS.items()
        for place in places
        for name in place.names()
        if re.fullmatch(files, name)
        for minor in re.findall(pattern, place.text(name))
    }
