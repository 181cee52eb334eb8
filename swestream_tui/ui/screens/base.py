"""What the main screens share: the bars above and below, and the keys for the run as a whole."""

import asyncio
from collections.abc import Iterable, Sequence

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import Screen
from textual.widget import Widget

from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import InputError
from swestream_tui.store import commands
from swestream_tui.store.views import overview
from swestream_tui.store.views.listing import Query
from swestream_tui.ui import keys
from swestream_tui.ui.figures import choices, short
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, apart, joined, line
from swestream_tui.ui.panels import run
from swestream_tui.ui.screens import dialogs
from swestream_tui.ui.screens.help import help_for
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.canvas import Canvas

WIDE, TALL = 120, 34
MODES = ("dashboard", "review", "insights", "events")
BACK = key("escape", "app.back", "back", "back to the dashboard")
RUN_KEYS: list[BindingType] = [
    key("P", "pause_run", "", "pause the whole run"),
    key("R", "resume_run", "", "resume the whole run; or start an engine, if none runs"),
    key("U", "resume_all", "", "lift every pause: the run's, repositories' and candidates'"),
    key("u", "undo", "", "undo your last decision or discard"),
    key("A", "add", "", "add sources"),
    key("E", "export", "", "export tasks"),
    *(key(str(number), f"app.go({mode!r})", "", f"go to {mode}") for number, mode in enumerate(MODES, 1)),
    key("tab", "app.focus_next", "", "the next pane"),
    key("T", "app.flip_theme", "", "switch between the dark and light themes"),
    key("colon", "app.command_palette", "", "the command palette; also ctrl+p"),
    key("question_mark", "help", "", "help"),
    key("q", "app.quit", "", "quit"),
]
"""Each screen lists these after its own, which is the order that help shows."""


class MainScreen(Screen[None], inherit_bindings=False):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.loading_turn = asyncio.Lock()
        self._bars = Canvas(self._header, "header"), Canvas(self._status, "status"), Canvas(self._keys, "keys")

    def panes(self) -> Iterable[Widget]:
        raise NotImplementedError

    async def load(self, eager: bool) -> None:
        """Reads the store again. Unless `eager`, it may put off what is slow."""
        raise NotImplementedError

    def marked(self) -> list[str]:
        return []

    def listed(self) -> Query | None:
        """The search that the screen shows, if any."""
        return None

    def compose(self) -> ComposeResult:
        yield self._bars[0]
        yield from self.panes()
        yield from self._bars[1:]

    async def enter(self) -> None:
        """Called each time the screen comes up."""
        await self.update(eager=True)

    async def update(self, eager: bool = False) -> None:
        self.session.pulse = await overview.pulse(self.session.db)
        await self.reload(eager)

    async def reload(self, eager: bool = False) -> None:
        """One at a time, so that the clock's reading never lands on top of a key's."""
        async with self.loading_turn:
            await self.load(eager)
        self.redraw_bars()

    @property
    def wide(self) -> bool:
        return self.app.size.width >= WIDE

    @property
    def tall(self) -> bool:
        return self.app.size.height >= TALL

    async def done(self, notice: str) -> None:
        self.session.say(notice)
        await self.update(eager=True)

    def redraw_bars(self) -> None:
        for bar in self._bars:
            bar.redraw()

    def on_descendant_focus(self) -> None:
        self.redraw_bars()

    async def action_pause_run(self) -> None:
        await commands.pause_run(self.session.db)
        await self.done("")

    async def action_resume_run(self) -> None:
        """Starting an engine lifts no pause."""
        if not self.session.alive and self.session.start_engine():
            await self.done("Started the engine.")
        else:
            await commands.resume_run(self.session.db)
            await self.done("Resumed the run.")

    async def action_resume_all(self) -> None:
        await commands.resume_all(self.session.db)
        await self.done("Lifted every pause.")

    async def action_undo(self) -> None:
        if not self.session.undoable:
            raise InputError("There is nothing to undo.")
        latest, refusals = self.session.undoable.pop(), []
        for step in reversed(latest.steps):
            try:
                await step()
            except InputError as refusal:
                refusals.append(refusal)
        if len(refusals) < len(latest.steps):
            await self.undone(latest.ids)
        if refusals:
            raise refusals[0]

    async def undone(self, ids: list[str]) -> None:
        await self.done(f"Undid your decision on {ids[0] if len(ids) == 1 else f'{len(ids):,} candidates'}.")

    async def action_add(self) -> None:
        await self.app.push_screen(dialogs.add_sources(self.session))

    async def action_export(self) -> None:
        def report(text: str) -> None:
            self.notify(text, title="Exported", markup=False, timeout=15)

        await self.app.push_screen(await dialogs.export_tasks(self.session, self.marked(), self.listed(), report))

    async def action_help(self) -> None:
        await self.app.push_screen(help_for(self))

    def _header(self, width: int, height: int) -> Sequence[Line]:
        held = self.session.pulse.total(State.HELD)
        tabs = {mode: line((f"{number} ", "dim"), mode.title()) for number, mode in enumerate(MODES, 1)}
        tabs["review"] += line((f" {short(held)}", "bold warn")) if held else BLANK
        right = joined([run.spent(self.session), run.run_state(self.session)], "   ") + line(" ")
        left = choices(tabs, self.app.current_mode, "app.go")
        brand = line((" SWE-Stream ", "bold teal"))
        return [apart(brand + left if (brand + left + right).width < width else left, right, width)]

    def _status(self, width: int, height: int) -> Sequence[Line]:
        notice = self.session.notice
        return [line(" ", (notice, "bold") if notice else run.waiting_for(self.session))]

    def _keys(self, width: int, height: int) -> Sequence[Line]:
        def hint(name: str, label: str, action: str) -> Line:
            return line((f" {name} ", "bold accent", action), (f"{label} ", "dim", action))

        shown, right = BLANK, hint("?", "help", "screen.help") + hint("q", "quit", "app.quit")
        for command in keys.commands(self):
            binding = command.binding
            more = shown + hint(
                binding.key_display or command.keys[0], binding.description, f"app.simulate_key({binding.key!r})"
            )
            if binding.show and more.width + right.width < width:
                shown = more
        return [apart(shown, right, width).styled("band")]
