"""The project's own pytest settings."""

import posixpath
import re
from dataclasses import dataclass, field

from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.python.files import Folder, Table, lines, table
from swestream_tui.ecosystems.roles import role_of

FILES = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
"""In the order in which pytest looks."""

_PLUGINS = {
    "pytest-asyncio": r"asyncio[-_]mode",
    "pytest-benchmark": r"--benchmark",
    "pytest-cov": r"--(no-)?cov\b",
    "pytest-django": r"(?i)django_settings_module|--ds\b",
    "pytest-randomly": r"--randomly",
    "pytest-timeout": r"(--|^)timeout\b",
    "pytest-xdist": r"\s-n\s*(\d|auto|logical)|--(numprocesses|dist)\b",
}


@dataclass(frozen=True)
class PytestSettings:
    file: str = ""
    values: Table = field(default_factory=dict)

    def words(self, key: str) -> list[str]:
        return " ".join(lines(self.values.get(key))).split()

    @property
    def plugins(self) -> list[str]:
        """The plug-ins without which pytest would refuse these settings."""
        text = "\n".join(" ".join([key, *self.words(key)]) for key in self.values)
        implied = [name for name, sign in _PLUGINS.items() if re.search(sign, text, re.MULTILINE)]
        return implied + self.words("required_plugins")


def is_shared_file(path: str) -> bool:
    """Whether a file of the project can hold pytest's settings beside those of other tools."""
    return posixpath.basename(path) in ("pyproject.toml", "tox.ini", "setup.cfg") and role_of(path) is Role.MANIFEST


def read(folder: Folder) -> PytestSettings:
    for file in FILES:
        if file == "pyproject.toml":
            values = table(folder.toml(file), "tool", "pytest")
            values = table(values, "ini_options") or values
        else:
            sections = folder.toml(file) if file.endswith(".toml") else folder.ini(file)
            values = table(sections, "pytest") or table(sections, "tool:pytest")
        if values:
            return PytestSettings(file, values)
    return PytestSettings()
