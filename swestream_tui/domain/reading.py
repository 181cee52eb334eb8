"""How a source is to be read, and how far the reading has come."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class SourceFilters:
    since: int | None = None
    until: int | None = None
    """Seconds since the epoch. Both ends count."""
    github: bool = False
    """Ask GitHub about a local clone too."""
    watch: bool = False

    def admits(self, merged_at: int) -> bool:
        return (self.since is None or self.since <= merged_at) and (self.until is None or merged_at <= self.until)


@dataclass(frozen=True)
class Cursor:
    """A place in a walk from `tip` back to `floor`, which an earlier walk has covered."""

    tip: str
    floor: str = ""
    after: str = ""
    """The last commit that has been dealt with."""
    complete: bool = False
    passed: int = 0
    undone: dict[str, str] = field(default_factory=dict)
    """What the reverts that have been met so far undo."""


@dataclass(frozen=True)
class SourceRequest:
    id: int
    spec: str
    newest: int | None
    filters: SourceFilters = SourceFilters()
    cursor: Cursor | None = None
    failures: int = 0
    """How many readings in a row have failed for a cause that may pass."""


@dataclass(frozen=True)
class Published:
    """The test lists that a published row came with."""

    f2p: tuple[str, ...]
    p2p: tuple[str, ...]
