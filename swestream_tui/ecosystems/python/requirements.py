"""Requirements as pip and Poetry write them."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from swestream_tui.ecosystems.python.files import Folder, Table, items, lines

_INCLUDE = re.compile(r"(?:-r|--requirement)[ =]*(?:\{toxinidir\}/)?(\S+)")
_OWN_EXTRAS = re.compile(r"""(?:(?:-e|--editable)[ =]*)?["']?(?:\.|\{toxinidir})/?(\[[\w, .-]+])""")
ITSELF = "the-project-itself"
"""The name that stands for the project in a requirement such as `-e .[extra]`."""


def name_of(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)


def parse(entries: Iterable[str]) -> list[Requirement]:
    """Leaves out what names no package: options, paths and bare URLs."""
    found = []
    for entry in entries:
        if extras := _OWN_EXTRAS.match(entry):
            entry = ITSELF + extras[1]
        try:
            requirement = Requirement(re.split(r"(?:^|\s)(?:#|--)", entry)[0].strip())
        except InvalidRequirement:
            continue
        if not (requirement.url or "").startswith(("file:", ".", "{")):
            requirement.name = name_of(requirement)
            found.append(requirement)
    return found


def expand(folder: Folder, entries: Iterable[str], within: tuple[str, ...] = ()) -> list[Requirement]:
    """Follows `-r FILE`. `within` holds the files that led here."""
    found = []
    for entry in entries:
        if not (included := _INCLUDE.match(entry)):
            found += parse([entry])
            continue
        name = posixpath.normpath(posixpath.join(posixpath.dirname(within[-1]) if within else "", included[1]))
        if name not in within:
            found += from_file(folder, name, within)
    return found


def from_file(folder: Folder, name: str, within: tuple[str, ...] = ()) -> list[Requirement]:
    return expand(folder, lines(re.sub(r"\\\r?\n", " ", folder.text(name))), (*within, name))


def from_poetry(dependencies: Table) -> list[Requirement]:
    """A Pipfile's tables have the same form."""
    return parse(line for name, value in dependencies.items() if name != "python" for line in _poetry(name, value))


def _poetry(name: str, value: object) -> Iterator[str]:
    for choice in items(value) or [value]:
        detail = choice if isinstance(choice, dict) else {"version": choice}
        if "path" in detail:
            continue
        pythons = re.findall(r"([<>=!]+)([\d.*]+)", poetry_range(str(detail.get("python", ""))))
        markers = [f"python_full_version {operator} '{version}'" for operator, version in pythons]
        markers += [f"({marker})" for marker in lines(detail.get("markers"))]
        extras = ",".join(lines(detail.get("extras")))
        versions = poetry_range(str(detail.get("version", "")))
        yield f"{name}[{extras}]{versions}" + (" ; " + " and ".join(markers) if markers else "")


def poetry_range(text: str) -> str:
    """As a standard specifier. That has no `or`, so the last alternative stands for them all."""
    bounds = []
    for operator, version in re.findall(r"([\^~<>=!]*)\s*(\d[\w.*+!-]*)", text.rpartition("|")[2]):
        if operator not in ("^", "~"):
            bounds.append(("==" if operator in ("", "=") else operator) + version)
            continue
        numbers = [int(number) for number in re.findall(r"\d+", re.split(r"[^\d.]", version)[0])]
        last = len(numbers) - 1
        held = min(1, last) if operator == "~" else next((at for at, number in enumerate(numbers) if number), last)
        bounds += [f">={version.removesuffix('.*')}", "<" + ".".join(map(str, [*numbers[:held], numbers[held] + 1]))]
    return ",".join(bounds)
