"""The app: its screens, its clock, and how it ends."""

import os
from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding, BindingType
from textual.dom import DOMNode

from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import SwestreamError
from swestream_tui.domain.rollout import RolloutState
from swestream_tui.domain.text import count, plain
from swestream_tui.store import advice_trials, candidates, queue, runs
from swestream_tui.store.views import preferences
from swestream_tui.store.views.listing import Query
from swestream_tui.ui import theme
from swestream_tui.ui.documents import syntax
from swestream_tui.ui.palette import KeyCommands
from swestream_tui.ui.screens.base import TALL, WIDE, MainScreen
from swestream_tui.ui.screens.dashboard import Dashboard
from swestream_tui.ui.screens.events import EventsScreen
from swestream_tui.ui.screens.forms import Form, Pick
from swestream_tui.ui.screens.insights import InsightsScreen
from swestream_tui.ui.screens.review import ReviewScreen
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.canvas import Canvas

TICK_SECONDS = 1
STOP, KEEP = "stop", "keep running"


class SwestreamApp(App[None]):
    TITLE = "SWE-Stream"
    CSS_PATH = "app.tcss"
    COMMANDS: ClassVar = {KeyCommands}
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False)]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (WIDE, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-tiny"), (20, "-short"), (TALL, "-tall")]  # noqa: RUF012

    def __init__(self, session: Session, theme_name: str | None = None) -> None:
        super().__init__(ansi_color="NO_COLOR" in os.environ)  # Else Textual turns the colours grey, and keeps them.
        self.session = session
        self.dashboard, self.review = Dashboard(session), ReviewScreen(session)
        self._failure, self._last_event = "", 0
        for each in theme.THEMES:
            self.register_theme(each)
        self.theme = theme.PLAIN if self.no_color else theme.LIGHT if theme_name == theme.LIGHT else theme.DARK

    async def on_mount(self) -> None:
        self.add_mode("dashboard", lambda: self.dashboard)
        self.add_mode("review", lambda: self.review)
        self.add_mode("insights", partial(InsightsScreen, self.session))
        self.add_mode("events", partial(EventsScreen, self.session))
        await self.action_go("dashboard")
        self._last_event = await runs.last_event(self.session.db)
        self.set_interval(TICK_SECONDS, self.tick)

    def on_ready(self) -> None:
        self.call_after_refresh(self.run_worker, _warm_up, thread=True)

    async def tick(self) -> None:
        """Runs in the timer's task, so a slow query holds up no key."""
        screen = next((screen for screen in reversed(self.screen_stack) if isinstance(screen, MainScreen)), None)
        try:
            self.session.take_over()
            if screen and screen.is_mounted:
                await screen.update()
            for event in await runs.events(self.session.db, self._last_event):
                self._last_event = event.id
                if event.kind == advice_trials.EVENT:
                    self.notify(plain(event.message), title="The trial", timeout=30, markup=False)
        except SwestreamError as error:
            self.session.say(str(error))
        if self.session.engine.failure != self._failure:
            self._failure = self.session.engine.failure
            if self._failure:
                self.notify(
                    plain(self._failure), title="The engine stopped", severity="error", timeout=60, markup=False
                )

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Every key and click passes through here, so a refusal is shown in one way."""
        try:
            return await super().run_action(action, default_namespace, namespaces)
        except SwestreamError as error:
            self.notify(plain(str(error)), severity="warning", markup=False)
            return True

    def delay_update(self, delay: float = 0.05) -> None:
        """Textual hides the steps of a change of mode behind a 50 ms wait. `action_go` batches them instead."""

    async def action_go(self, mode: str) -> None:
        with self.batch_update():
            if len(self.screen_stack) > 1:
                await self.pop_screen()
            await self.switch_mode(mode)
            if isinstance(self.screen, MainScreen):
                await self.screen.enter()
        self.screen.refresh()  # What it asked to paint during the batch was dropped.

    async def action_back(self) -> None:
        await self.action_go("dashboard")

    async def action_review(self, ids: list[str]) -> None:
        self.review.asked = ids
        await self.action_go("review")

    async def action_list(self, query: Query) -> None:
        self.dashboard.listing.wanted = query
        await self.action_go("dashboard")

    async def action_flip_theme(self) -> None:
        if not self.no_color:
            self.theme = theme.LIGHT if self.theme == theme.DARK else theme.DARK
            self.screen.query(Canvas).refresh()
            await preferences.set_theme(self.session.db, self.theme)

    async def action_quit(self) -> None:
        session = self.session
        flying = len(await queue.in_flight(session.db)) + session.pulse.solving(RolloutState.RUNNING)
        if not (session.engine.running and (flying or session.pulse.total(State.WAITING))) or self.screen.id == "quit":
            self.exit()
            return

        async def leave(values: dict[str, str]) -> None:
            if values["engine"] == KEEP:
                session.engine.release()
            self.exit()

        about = (
            "If you keep the engine running, it goes on in the background, and `swestream` attaches to it again.\n\n"
            f"If you stop it, {count(flying, 'step')} in flight will start again next time. Nothing finished is lost,"
            " and pauses are kept."
        )
        form = Form("Quit?", about, [Pick("engine", [STOP, KEEP])], "quit", leave)
        form.id = "quit"
        await self.push_screen(form)


def _warm_up() -> None:
    """So that the first candidate opens as fast as the rest."""
    for part in candidates.PARTS:
        candidates.adapter(part)
    syntax.lexer("python")
