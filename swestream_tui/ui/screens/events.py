"""The sources, and what the engine and its users have done."""

from collections.abc import Iterable
from typing import ClassVar

from textual.binding import BindingType
from textual.widget import Widget

from swestream_tui.store.views import overview
from swestream_tui.store.views.overview import SourceRow
from swestream_tui.ui.documents.log import Events
from swestream_tui.ui.figures import Column, Table
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import Part
from swestream_tui.ui.screens.base import BACK, RUN_KEYS, MainScreen
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.pager import Pager
from swestream_tui.ui.widgets.picker import Picker
from swestream_tui.ui.widgets.trends import Trends

_COLUMNS = (Column("state", 9), Column("source", 20, grow=1), Column("limit", 10, needs=90), Column("note", 20, grow=2))
_STATES = {"pending": ("▶ reading", "accent"), "done": ("✓ read", "ok"), "failed": ("! failed", "alarm")}


class EventsScreen(MainScreen):
    AUTO_FOCUS = "#events"
    HELP = """The latest run over time, the sources of this workspace, and each command, error and decision of the \
scheduler. Intake is the scheduler's limit: new candidates start while fewer slots than that are busy."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a,A", "add", "add sources"),
        key("tab", "app.focus_next", "next pane", "the next pane"),
        BACK,
        *RUN_KEYS,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.sources = Picker[SourceRow](
            "Sources", _COLUMNS, _cells, lambda each: each.spec, "sources", "None. a adds one."
        )
        self.events = Pager("Events", "events")
        self.trends = Trends()
        self._document = Events(session.db)

    def panes(self) -> Iterable[Widget]:
        return self.trends, self.sources, self.events

    async def load(self, eager: bool) -> None:
        await self.trends.update(self.session.db, self.session.alive)
        self.sources.fill(await overview.sources(self.session.db))
        self.sources.styles.height = min(max(len(self.sources.items), 1), max(self.size.height // 4, 1)) + 2
        await (self.events.update() if self.events.document is self._document else self.events.open(self._document))


def _cells(source: SourceRow, table: Table) -> dict[str, Part]:
    width = table.widths["source"]
    return {
        "state": _STATES[source.state],
        "source": source.spec if len(source.spec) <= width else "…" + source.spec[1 - width :],
        "limit": (f"newest {source.newest:,}" if source.newest else "", "dim"),
        "note": (source.message, "" if source.state == "failed" else "dim"),
    }
