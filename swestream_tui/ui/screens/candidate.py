"""One candidate: its attempts and rollouts, their logs, and every part of its task."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Horizontal
from textual.widget import Widget

from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.domain.rollout import Rollout
from swestream_tui.store import rollouts
from swestream_tui.store.attempts import Attempt
from swestream_tui.store.views import cases
from swestream_tui.store.views.cases import Case
from swestream_tui.ui.desk.points import points_of
from swestream_tui.ui.desk.sections import Sections
from swestream_tui.ui.documents.base import Page
from swestream_tui.ui.documents.diff import Diff
from swestream_tui.ui.documents.log import Log
from swestream_tui.ui.documents.trajectory import Trajectory
from swestream_tui.ui.figures import Table
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, Part
from swestream_tui.ui.panels import case as panels
from swestream_tui.ui.screens.base import BACK, RUN_KEYS
from swestream_tui.ui.screens.steering import STEERING_KEYS, Steering
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.candidate_list import CandidateList
from swestream_tui.ui.widgets.canvas import Canvas, Pane
from swestream_tui.ui.widgets.picker import Picker
from swestream_tui.ui.widgets.reader import TAB_KEYS, Reader, parts_of

Run = Attempt | Rollout


class CandidateScreen(Steering):
    AUTO_FOCUS = "#parts"
    HELP = """The attempts and rollouts are above. Log shows the chosen one's output or transcript, and ends with why \
it ended. It follows its end until you scroll up; G follows it again.

Results has each test's outcome. Evidence has the checks, and who made each part. Origin is what people wrote about \
the change. Image has the Containerfile, the test command and the installed versions. Case is what the \
review screen shows of it. Solution is a rollout's patch."""
    BINDINGS: ClassVar[list[BindingType]] = [
        BACK,
        *TAB_KEYS,
        key("h", "attempt(-1)", "attempt", "the attempt before", shown="h/l"),
        key("l", "attempt(1)", "", "the next attempt"),
        key("L", "neighbour(1)", "candidate", "the next candidate of the list", shown="H/L"),
        key("H", "neighbour(-1)", "", "the candidate before"),
        *STEERING_KEYS,
        key("z", "zoom", "zoom", "give the text the whole screen"),
        *RUN_KEYS,
    ]

    def __init__(self, session: Session, listing: CandidateList) -> None:
        super().__init__(session)
        self.case: Case | None = None
        self.history = Picker[Run]("Attempts", panels.HISTORY, self._cells, _identity, "history")
        self.reader = Reader("log", "parts")
        self._listing, self._wanted = listing, ""
        self._identity, self._sandbox = Canvas(self._heading, "identity"), Pane("Sandbox", "sandbox")
        self._log: Log | Trajectory | None = None
        self._stocked: object = None

    def panes(self) -> Iterable[Widget]:
        return self._identity, Horizontal(self.history, self._sandbox, id="attempts"), self.reader

    def current(self) -> Candidate | None:
        return self.case.candidate if self.case else None

    async def visit(self, candidate: Candidate) -> None:
        """A finished task opens on its statement, and anything else on its log."""
        finished = candidate.validated and candidate.state in (State.ACCEPTED, State.HELD)
        self._wanted, self._stocked, self.reader.tab = candidate.id, None, "statement" if finished else "log"
        await self.reload()

    async def load(self, eager: bool) -> None:
        before = self.case
        self.case = case = await cases.case(self.session.db, self._wanted, before)
        runs: list[Run] = [*case.attempts, *case.rollouts]
        moved = before is None or before.candidate.id != case.candidate.id
        on_last = moved or self.history.index >= len(self.history.items) - 1
        self.history.empty = case.candidate.reason or "It has not been started yet."
        self.history.fill(runs, len(runs) - 1 if on_last else None)
        self._identity.redraw()
        await self._show_run()

    async def on_cursored_moved(self) -> None:
        async with self.loading_turn:
            await self._show_run()
            await self.reader.action_tab("log")

    async def action_turn(self, by: int) -> None:
        await self.reader.turn(by)

    async def action_attempt(self, by: int) -> None:
        await self.history.action_step(by)

    async def action_neighbour(self, by: int) -> None:
        await self._listing.action_step(by)
        if row := self._listing.current:
            self._wanted = row.candidate.id
            await self.reload()

    def action_zoom(self) -> None:
        self.toggle_class("-zoom")
        self.set_focus(self.reader)

    async def _show_run(self) -> None:
        case, run, db = self.case, self.history.current, self.session.db
        assert case
        attempt = run if isinstance(run, Attempt) else None
        self.history.footnote = BLANK if self.wide else panels.usage_note(attempt)
        self.history.redraw()
        self._sandbox.show(lambda width, _: panels.sandbox(case, attempt, width))
        if self._log and run and _identity(self._log.run) == _identity(run):
            self._log.run = run
        else:
            self._log = Log(db, attempt) if attempt else Trajectory(db, run) if isinstance(run, Rollout) else None
        solved = run.id if isinstance(run, Rollout) and run.ending else None
        stock = (case.candidate.id, case.dossier, case.decision, case.uses, self._log, solved)
        if stock == self._stocked:
            await self.reader.update()
            return
        self._stocked, log = stock, self._log or Page(empty="There is no log, since no stage has worked on it.")
        tabs = {
            "log": lambda: log,
            **parts_of(case),
            "case": lambda: Sections(case, points_of(case, None), None, False),
        }
        if solved:
            solution = (await rollouts.patch(db, solved)).decode(errors="replace")
            tabs = {"log": tabs["log"], "solution": lambda: Diff(solution, "The agent changed nothing."), **tabs}
        await self.reader.stock({name: tab for name, tab in tabs.items() if name not in ("before", "after")})

    def _heading(self, width: int, height: int) -> Sequence[Line]:
        if self.case is None:
            return []
        return [panels.title(self.case, width, self.session.pulse), panels.progress(self.case, width)]

    def _cells(self, run: Run, table: Table) -> dict[str, Part]:
        assert self.case
        return panels.history_cells(self.case, run, self.session.pulse)


def _identity(run: Run) -> object:
    return type(run), run.id
