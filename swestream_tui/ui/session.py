"""What all screens share."""

from dataclasses import dataclass, field

from swestream_tui.settings import Settings
from swestream_tui.store.database import Database
from swestream_tui.store.views.overview import Pulse
from swestream_tui.ui.engine import EngineThread
from swestream_tui.workspace import Workspace

NOTICE_SECONDS = 6


@dataclass
class Session:
    workspace: Workspace
    settings: Settings
    db: Database
    slow: Database
    """A second connection, for queries that may scan, so that a key press never queues behind one."""
    engine: EngineThread
    pulse: Pulse = field(default_factory=Pulse)
    undoable: list[list[int]] = field(default_factory=list)
    """The decisions made since the app opened. Those of one key press are undone together."""
    keep_running: bool = False
    """Whether the user, on quitting, asked for the work to go on without the app."""
    _notice: tuple[str, float] = ("", 0)

    @property
    def alive(self) -> bool:
        """Whether an engine runs or is about to, in this process or another."""
        if self.engine.locked:
            return not self.engine.failure
        return self.pulse.alive(self.settings.engine.sample_seconds)

    @property
    def notice(self) -> str:
        text, at = self._notice
        return text if self.db.clock() - at < NOTICE_SECONDS else ""

    def say(self, text: str) -> None:
        self._notice = (text, self.db.clock())
