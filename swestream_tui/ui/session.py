"""What all screens share."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from swestream_tui.domain.text import count
from swestream_tui.settings import Settings
from swestream_tui.store import decisions
from swestream_tui.store.database import Database
from swestream_tui.store.views.overview import Pulse
from swestream_tui.ui.engine import EngineProcess
from swestream_tui.workspace import Workspace

NOTICE_SECONDS = 6


@dataclass(frozen=True)
class Undoable:
    """What one key press did."""

    ids: list[str]
    steps: Sequence[Callable[[], Awaitable[object]]]
    """They take it back, from the last to the first."""


@dataclass
class Session:
    workspace: Workspace
    settings: Settings
    db: Database
    slow: Database
    """A second connection, for queries that may scan, so that a key press never queues behind one."""
    engine: EngineProcess
    pulse: Pulse = field(default_factory=Pulse)
    undoable: list[Undoable] = field(default_factory=list)
    """The decisions made since the app opened."""
    start_by: float = 0
    """Until this time the app starts an engine as soon as it can. One that is stopping may still hold the workspace."""
    _notice: tuple[str, float] = ("", 0)

    @property
    def alive(self) -> bool:
        """Whether an engine runs or is about to, be it the app's or another."""
        is_another = self.pulse.status.pid not in self.engine.pids
        return self.engine.running or (is_another and self.pulse.alive(self.settings.engine.sample_seconds))

    @property
    def notice(self) -> str:
        text, at = self._notice
        return text if self.db.clock() - at < NOTICE_SECONDS else ""

    def start_engine(self) -> bool:
        """With the settings as the file has them now. False if an engine already runs."""
        self.settings = self.engine.read_settings()
        return self.engine.start()

    def take_over(self) -> None:
        if self.db.clock() < self.start_by and self.engine.start():
            self.start_by = 0

    def queued(self, total: int) -> str:
        """What to say once candidates have been queued again."""
        return f"Queued {count(total, 'candidate')}.{'' if self.alive else ' R starts the engine.'}"

    def decided(self, ids: list[str], made: Sequence[int]) -> None:
        self.undoable.append(Undoable(ids, [partial(decisions.undo, self.db, each) for each in made]))

    def say(self, text: str) -> None:
        self._notice = (text, self.db.clock())
