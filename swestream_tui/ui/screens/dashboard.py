"""The run at a glance, above the list of its candidates."""

import time
from collections.abc import Iterable
from dataclasses import replace
from enum import Enum
from typing import ClassVar, TypeVar

from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.forecast import Forecast
from swestream_tui.domain.text import count
from swestream_tui.store import attempts
from swestream_tui.store.database import open_database
from swestream_tui.store.views import cases, forecast, listing, overview, preferences
from swestream_tui.store.views.listing import Query, View
from swestream_tui.store.views.overview import UNFINISHED, Pace
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, line
from swestream_tui.ui.panels import rows, run
from swestream_tui.ui.screens import dialogs
from swestream_tui.ui.screens.base import RUN_KEYS
from swestream_tui.ui.screens.candidate import CandidateScreen
from swestream_tui.ui.screens.forms import Form, Search, Text
from swestream_tui.ui.screens.menu import Menu
from swestream_tui.ui.screens.steering import STEERING_KEYS, Steering
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.candidate_list import CandidateList
from swestream_tui.ui.widgets.canvas import Pane
from swestream_tui.ui.widgets.trends import Trends

E = TypeVar("E", bound=Enum)
MOST_MARKS = 1000
PACE_SECONDS = 5
FORECAST_REST = 200
"""The next forecast waits this many times as long as the last took."""


class Dashboard(Steering):
    BINDINGS: ClassVar[list[BindingType]] = [
        *STEERING_KEYS[:2],
        key("slash", "search", "search"),
        key("f,right_square_bracket,right", "turn(1)", "view", "the next view"),
        key("F,left_square_bracket,left", "turn(-1)", "", "the view before"),
        key("ctrl+s", "save_search", "", "save this view, sort and search under a name"),
        key("b", "saved_searches", "", "open a saved search"),
        key("s", "sort", "sort", "sort by status, update, merge date or id"),
        key("a,A", "add", "add", "add sources"),
        key("e,E", "export", "export", "export tasks"),
        *STEERING_KEYS[2:],
        key("asterisk", "mark_all", "", f"mark all that are listed, up to {MOST_MARKS:,}"),
        key("escape", "clear", "", "clear the marks, then the search"),
        key("y", "copy", "", "copy the id"),
        key("S", "sample", "", "run the sample"),
        key("P", "pause_run", "pause all", "pause the whole run"),
        *RUN_KEYS,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.listing = CandidateList(session.db, session.slow, self._hint)
        self._stages, self._output, self._host = (
            Pane("Stages", "stages"),
            Pane("Output", "output"),
            Pane("Host", "host"),
        )
        self._preview = Pane(id="preview")
        self._pace, self._paced_at, self._reading = Pace(), -float("inf"), False
        self._trends = Trends()
        self._expected: Forecast | None = None
        self._forecast_for: object = None
        self._forecast_rest = 0.0
        self._detail: CandidateScreen | None = None

    def panes(self) -> Iterable[Widget]:
        return (
            Horizontal(self._stages, self._output, self._host, id="summary"),
            self._trends,
            self.listing,
            self._preview,
        )

    def current(self) -> Candidate | None:
        return row.candidate if (row := self.listing.current) else None

    def marked(self) -> list[str]:
        return list(self.listing.marks)

    def listed(self) -> Query | None:
        return self.listing.wanted if self.listing.wanted.search else None

    async def load(self, eager: bool) -> None:
        session, pulse = self.session, self.session.pulse
        self._reading = await overview.sources_pending(session.db)
        self.listing.titled = not (self.tall or self.wide)
        await self.listing.update(pulse, eager)
        if time.monotonic() - self._paced_at > PACE_SECONDS:
            self._pace, self._paced_at = await overview.pace(session.db), time.monotonic()
            await self._trends.update(session.db, session.alive)
        if not (pulse.total(*UNFINISHED) or self._reading):
            self._expected = None
        elif pulse.revision != self._forecast_for and time.monotonic() > self._forecast_rest:
            self._forecast_for, self._forecast_rest = pulse.revision, float("inf")
            self.run_worker(self._forecast())
        beating = session.alive and pulse.alive(session.settings.engine.sample_seconds)
        self._stages.show(lambda width, _: run.funnel(overview.funnel(pulse.tallies), self._pace.medians, width))
        self._output.show(lambda width, height: run.output(session, self._pace, self._expected, width, height))
        self._host.show(lambda width, _: run.host(pulse.status if beating else None, width))
        await self.on_cursored_moved()

    async def _forecast(self) -> None:
        """In a worker, since it counts every waiting candidate."""
        began = time.monotonic()
        async with open_database(self.session.workspace.database, self.session.db.clock) as own:  # No search waits.
            self._expected = await forecast.of_run(own, self.session.settings)
        self._forecast_rest = time.monotonic() + max(FORECAST_REST * (time.monotonic() - began), PACE_SECONDS)
        self._output.redraw()

    async def show_only(self, query: Query) -> None:
        self.listing.wanted = query
        self.listing.redraw()
        await self.reload()

    async def on_cursored_moved(self) -> None:
        row, db, statement, log = self.listing.current, self.session.db, "", []
        if not self.tall:
            return
        width, height = self._preview.inner
        if row and row.candidate.state in (State.ACCEPTED, State.HELD):
            statement = await cases.opening(db, row.candidate.id, width * height)
        if row and row.attempt and not statement:
            start = max(await attempts.log_length(db, row.attempt.id) - height, 0)
            log = await attempts.log_lines(db, row.attempt.id, start, height)
        if row != self.listing.current:
            return
        self._preview.heading = line((row.candidate.id, "bold")) if row else BLANK
        self._preview.show(lambda *room: rows.preview(row, statement, log, self.session.pulse, *room) if row else [])

    async def action_open(self) -> None:
        if self._detail is None:
            self._detail = CandidateScreen(self.session, self.listing)
            self.app.install_screen(self._detail, "candidate")
        await self._detail.visit(self.chosen())
        await self.app.push_screen(self._detail)

    async def action_view(self, name: str) -> None:
        await self.show_only(replace(self.listing.wanted, view=View[name]))

    async def action_turn(self, by: int) -> None:
        await self.action_view(_next(self.listing.wanted.view, by).name)

    async def action_sort(self) -> None:
        await self.show_only(replace(self.listing.wanted, sort=_next(self.listing.wanted.sort, 1)))

    async def action_search(self) -> None:
        async def changed(text: str) -> None:
            await self.show_only(replace(self.listing.wanted, search=text))

        hint = "words, repo:owner/name, lang:go, reason:no_f2p, tag:word, by:person, stage:tests, rollout:resolved"
        self.run_worker(self.listing.text_index.refresh())
        await self.app.push_screen(Search(self.listing.wanted.search, hint, changed))

    async def action_save_search(self) -> None:
        query = self.listing.wanted

        async def submit(values: dict[str, str]) -> None:
            if not values["name"]:
                raise InputError("Give it a name.")
            await preferences.save_search(self.session.db, values["name"], query)
            await self.done("Saved the search. b opens it.")

        await self.app.push_screen(Form("Save the search", _told(query), [Text("name", query.search)], "save", submit))

    async def action_saved_searches(self) -> None:
        if not (saved := await preferences.searches(self.session.db)):
            raise InputError("No search is saved yet. / searches, and ctrl+s then saves it.")
        options = {name: line(name, (f"  {_told(query)}", "dim")) for name, query in saved.items()}

        async def forget(name: str) -> None:
            await preferences.save_search(self.session.db, name, None)

        about = "Once one is open, e exports the tasks that it lists."
        await self.app.push_screen(
            Menu("Saved searches", about, options, "open", lambda name: self.show_only(saved[name]), forget)
        )

    async def action_mark_all(self) -> None:
        ids = await listing.ids(self.session.slow, self.listing.wanted, MOST_MARKS + 1)
        if len(ids) > MOST_MARKS:
            raise InputError(f"At most {MOST_MARKS:,} can be marked at once. Narrow the list with a view or a search.")
        self.listing.marks = dict.fromkeys(ids)
        self.listing.redraw()

    async def action_clear(self) -> None:
        marks, self.listing.marks = self.listing.marks, {}
        await self.show_only(self.listing.wanted if marks else replace(self.listing.wanted, search=""))

    async def action_copy(self) -> None:
        self.app.copy_to_clipboard("\n".join(ids := self.targets()))
        await self.done(f"Copied {count(len(ids), 'id')}.")

    async def action_sample(self) -> None:
        await dialogs.add_sample(self.session)
        await self.update()

    def _hint(self) -> list[Line]:
        """What to do next."""
        pulse, query = self.session.pulse, self.listing.wanted

        def offer(name: str, text: str, action: str) -> Line:
            return line((f" {name} ", "chosen", action), (f" {text}", "", action))

        add = offer("a", "add a repository", "screen.add")
        if not pulse.tallies and self._reading:
            return [line(("Reading the sources. Their changes will appear here.", "dim"))]
        if not pulse.tallies:
            welcome = line(("Turn a repository's merged changes into validated tasks.", "bold"))
            return [welcome, BLANK, line(add, "     ", offer("S", "run the sample", "screen.sample"))]
        if query.search:
            nothing = "Nothing else" if self.listing.total else "Nothing"
            return [
                line((f"{nothing} matches. esc clears the search, ctrl+s saves it, and e exports its tasks.", "dim"))
            ]
        if query.view is View.ALL and not View.ALL.total(pulse.tallies):
            screened = count(View.SCREENED.total(pulse.tallies), "change")
            return [line((f"Selection has screened out all of {screened}. F lists them, and 3 says why.", "dim"))]
        if not query.view.total(pulse.tallies):
            return [line(("No candidate is in this view. f shows the next.", "dim"))]
        if pulse.total(*UNFINISHED) or self._reading:
            return []
        held, accepted = pulse.total(State.HELD), pulse.total(State.ACCEPTED)
        offers = []
        if held:
            offers.append(offer("2", f"review {held:,} held", "app.go('review')") + line("     "))
        if accepted:
            offers.append(offer("e", f"export {count(accepted, 'task')}", "screen.export") + line("     "))
        return [line(*offers, add)]


def _told(query: Query) -> str:
    return f"{query.view.name.lower()}, by {query.sort.name.lower()}" + (f", /{query.search}" if query.search else "")


def _next(member: E, by: int) -> E:
    members = list(type(member))
    return members[(members.index(member) + by) % len(members)]
