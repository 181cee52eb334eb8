"""Reading a project's settings files. One that is broken reads as empty, and the build then says why."""

import configparser
import posixpath
import tomllib
from dataclasses import dataclass
from typing import Any

from swestream_tui.domain.snapshot import Snapshot

Table = dict[str, Any]


@dataclass(frozen=True)
class Folder:
    """The folder of a snapshot that holds one project."""

    snapshot: Snapshot
    root: str = ""

    def path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self.root, name))

    def names(self) -> list[str]:
        prefix = self.root and self.root + "/"
        return [path.removeprefix(prefix) for path in self.snapshot.paths if path.startswith(prefix)]

    def text(self, name: str) -> str:
        return self.snapshot.read(self.path(name)).removeprefix("\ufeff")

    def toml(self, name: str) -> Table:
        try:
            return tomllib.loads(self.text(name))
        except (tomllib.TOMLDecodeError, RecursionError):
            return {}

    def ini(self, name: str) -> dict[str, dict[str, str]]:
        return parse_ini(self.text(name))


def parse_ini(text: str) -> dict[str, dict[str, str]]:
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error:
        return {}
    return {section: dict(parser[section]) for section in parser.sections()}


def table(value: object, *keys: str) -> Table:
    """The table under some keys, or an empty one if anything else is there."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else []


def lines(value: object) -> list[str]:
    """Settings give a list either as one, or as text with an entry a line."""
    entries = value.splitlines() if isinstance(value, str) else items(value)
    return [entry.strip() for entry in entries if isinstance(entry, str) and entry.strip()]
