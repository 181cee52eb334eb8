"""A repository's files at one commit, and a change seen from both sides."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from swestream_tui.domain.change import Change


class Snapshot(Protocol):
    """Its methods block, so they are called from a thread."""

    @property
    def paths(self) -> Sequence[str]:
        """Every file, sorted."""

    def read(self, path: str) -> str:
        """The file as text, or an empty string if there is none."""

    def search(self, pattern: str) -> list[str]:
        """The files with a line that matches a POSIX extended regular expression."""


@dataclass(frozen=True)
class ChangeInRepo:
    base: Snapshot
    merged: Snapshot
    change: Change
    date: datetime
    """When the change was merged, in UTC."""
    language: str
