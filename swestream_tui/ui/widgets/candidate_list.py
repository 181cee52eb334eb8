"""Every candidate of the workspace in one list, of which only a window is ever in memory."""

import asyncio
import time
from collections.abc import Callable, Sequence
from typing import ClassVar

from textual.binding import BindingType

from swestream_tui.store.database import Database
from swestream_tui.store.views import listing
from swestream_tui.store.views.listing import Position, Query, Row, View, Window
from swestream_tui.store.views.overview import Pulse
from swestream_tui.store.views.text_index import Hits, TextIndex
from swestream_tui.ui.figures import ROOMY, choices, short
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, joined, line
from swestream_tui.ui.panels import rows
from swestream_tui.ui.widgets.picker import Cursored

REACH = 250
REST = 60
"""After a query that orders the list, the next waits this many times as long as it took."""
LONGEST_REST = 20


class CandidateList(Cursored):
    HELP = """Every change that was looked at. The row under the cursor keeps its place until you move on, so a \
refresh never puts another candidate under a key press. Commands act on the marked candidates, or else on this row.

Stages, in order: select, environment, tests, validate, describe, review.
✓ passed   ▶ running   ○ waiting   ‖ paused   ? held for you   ✗ rejected   ! error (ours; it is retried)

A search matches every word in the id, repository, title or reason. It also takes repo:OWNER/NAME, lang:python, \
stage:tests, reason:no_f2p, tag:WORD, by:person, and rollout:any or rollout:resolved. The changes that selection \
screened out are in a view of their own, and a search finds them too."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("enter", "screen.open", "open", "open the candidate"),
        key("space", "mark", "mark", "mark or unmark it"),
    ]

    def __init__(self, db: Database, slow: Database, hint: Callable[[], Sequence[Line]]) -> None:
        """`hint` is shown below the rows, where there is room."""
        super().__init__(id="candidates")
        self.wanted = Query()
        self.marks: dict[str, None] = {}
        self._hint = hint
        self.titled = False
        """Whether the frame gives the current title, for which the rows have no room."""
        self._db, self._slow = db, slow
        self.text_index = TextIndex(slow)
        self._pulse = Pulse()
        self._counting = False
        """Whether only the top of a search's list is known so far."""
        self._window, self._at, self._y = Window(), 0, 0
        self._rows: dict[int, Row] = {}
        self._drawn: dict[object, Line] = {}
        """Kept between two readings of the store, so that a key draws only the rows that it changes."""
        self._stale = False
        self._query = self.wanted
        self._revision: object = None
        self._turn = asyncio.Lock()
        self._rest_until = 0.0

    @property
    def current(self) -> Row | None:
        return self._rows.get(self._anchor.seq) if self._anchor else None

    @property
    def position(self) -> int:
        return self._window.start + self._at

    @property
    def total(self) -> int:
        return self._window.total

    @property
    def _anchor(self) -> Position | None:
        return self._window.places[self._at] if self._window.places else None

    async def update(self, pulse: Pulse, eager: bool = False) -> None:
        """Ordering may be slow, so keys go on working meanwhile, and a result that they outdate is dropped."""
        self._pulse, query, anchor = pulse, self.wanted, self._anchor
        hits = await self._hits(query) if query != self._query else None
        if hits and (top := await listing.first_page(self._slow, query, self.inner[1], hits)):
            async with self._turn:
                if query == self.wanted:
                    self._query, self._revision, self._rest_until = query, None, 0
                    self._counting = True
                    await self._show(top, 0, 0)
            return
        kept = anchor if query == self._query else None
        due = pulse.revision != self._revision and time.monotonic() > self._rest_until
        ordered = await self._order(query, kept or 0, hits) if eager or due or query != self._query else None
        async with self._turn:
            self._stale = True
            if ordered and query == self.wanted and (not kept or kept == self._anchor):
                window, at = ordered
                at_top = not kept or self.position == self._y
                self._query, self._revision, self._counting = query, pulse.revision, False
                await self._show(window, at, window.start + at if at_top else self._y)
            else:
                await self._show(self._window, self._at, self._y)

    async def action_step(self, by: int) -> None:
        async with self._turn:
            if self._counting and self._anchor:
                self._window, self._at = await self._order(self._query, self._anchor)
                self._counting = False
            target = max(min(self.position + by, self.total - 1), 0)
            if target == self.position:
                return
            window, page = self._window, self.inner[1]
            at, y = target - window.start, self._y + target - self.position
            if not 0 <= at < len(window.places):
                window, at = await self._order(self._query, -1 if target == self.total - 1 else target)
            elif (at < page and window.start) or at + page > len(window.places) < window.total - window.start:
                window, at = await self._order(self._query, window.places[at])
            self._revision = None  # The row that the cursor leaves may have kept a place that is no longer its own.
            await self._show(window, at, y)

    async def action_seek(self, share: float) -> None:
        await self.action_step(0)  # So that the total is known.
        await self.action_step(round(share * (self.total - 1)) - self.position)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "mark" or self.current is not None

    async def action_mark(self) -> None:
        if row := self.current:
            if self.marks.pop(row.candidate.id, True):
                self.marks[row.candidate.id] = None
            await self.action_step(1)
            self.redraw()

    async def on_resize(self) -> None:
        async with self._turn:
            await self._show(self._window, self._at, self._y)

    def extent(self) -> tuple[int, int, int]:
        return self.position - self._y, self.inner[1] - 1, self.total

    def caption(self, width: int) -> Line:
        tabs = {}
        for view, style in rows.VIEW_STYLES.items():
            total = view.total(self._pulse.tallies)
            if total or view is self.wanted.view or width >= ROOMY or view not in (View.PAUSED, View.ERRORS):
                tabs[view.name] = joined([view.name.lower(), (short(total) if total else "", style)], " ")
        return choices(tabs, self.wanted.view.name, "screen.view", width)

    def body(self, width: int, height: int) -> Sequence[Line]:
        total = "many" if self._counting else f"{self.total:,}"
        self.footnote = joined(
            [
                (f"{len(self.marks):,} marked" if self.marks else "", "warn"),
                (f"/{self.wanted.search}" if self.wanted.search else "", "accent", "screen.search"),
                (f"by {self.wanted.sort.name.lower()}" if self.total else "", "dim", "screen.sort"),
                (f"{self.position + 1:,} of {total}" if self.total else "", "dim"),
            ],
            (" · ", "faint"),
        )
        if self.titled and self.current:
            title = line((self.current.candidate.title, "bold")).clip(width - self.footnote.width - 5)
            self.footnote = joined([title, self.footnote], (" · ", "faint"))
        table = rows.table_for(width - 2)
        drawn = [line("  ", table.heading)] if self.total else []
        for at, place in enumerate(self._window.places[self._at - self._y :][: height - 1], self.position - self._y):
            if row := self._rows.get(place.seq):
                drawn.append(self._line(row, width, at))
        hint = [row for each in self._hint() for row in each.wrap(width)]
        above = max(min((height - len(drawn) - len(hint)) // 2, 3), 0)
        centred = [line(" " * ((width - each.width) // 2), each) for each in hint]
        return drawn + ([BLANK] * above + centred if len(drawn) + len(hint) <= height else [])

    def _line(self, row: Row, width: int, position: int) -> Line:
        marked = row.candidate.id in self.marks
        looks = (row.candidate.id, width, position, marked, position == self.position, self.has_focus)
        if looks not in self._drawn:
            content = line(("●", "warn") if marked else " ", rows.draw(row, self._pulse, width - 2))
            self._drawn[looks] = self.row(content, width, position)
        return self._drawn[looks]

    async def _hits(self, query: Query) -> Hits:
        return await self.text_index.holding(query.words, query.view.states)

    async def _order(self, query: Query, around: Position | int, hits: Hits | None = None) -> tuple[Window, int]:
        began = time.monotonic()
        hits = hits or await self._hits(query)
        db = self._slow if query.search else self._db
        window = await listing.window(db, query, around, REACH, 2 * self.position > self.total, hits)
        self._rest_until = time.monotonic() + min(REST * (time.monotonic() - began), LONGEST_REST)
        return window, window.index

    async def _show(self, window: Window, at: int, y: int) -> None:
        """Puts the cursor on place `at`, as near to row `y` of the pane as can be."""
        height, previous = max(self.inner[1] - 1, 1), self._anchor
        y = min(max(y, height - (len(window.places) - at), 0), height - 1, at)
        seqs = [place.seq for place in window.places[at - y :][:height]]
        known = {seq: self._rows[seq] for seq in seqs if seq in self._rows and not self._stale}
        if missing := [seq for seq in seqs if seq not in known]:
            known |= await listing.rows(self._db, missing)
        if self._stale:
            self._drawn.clear()
        self._window, self._at, self._y, self._rows, self._stale = window, at, y, known, False
        self.redraw()
        if self._anchor != previous:
            self.post_message(self.Moved())
