"""The review desk: one task's doubts, statement and evidence on one screen, beside the queue."""

from collections.abc import Iterable, Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.widget import Widget

from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.store import drafts
from swestream_tui.store.drafts import Draft
from swestream_tui.store.views import audits, cases, reviews
from swestream_tui.store.views.reviews import Queue
from swestream_tui.ui.desk.point_list import PointList
from swestream_tui.ui.desk.points import Kind, Point, points_of
from swestream_tui.ui.desk.queue_list import QueueList
from swestream_tui.ui.desk.sections import Sections
from swestream_tui.ui.desk.worklist import CHOSEN
from swestream_tui.ui.documents.base import Document, Page
from swestream_tui.ui.figures import choices, short
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, Part, apart, joined, line
from swestream_tui.ui.panels import case as panels
from swestream_tui.ui.panels import decisions as decided
from swestream_tui.ui.screens.base import RUN_KEYS
from swestream_tui.ui.screens.deciding import Deciding
from swestream_tui.ui.screens.steering import SHELL_KEYS
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.canvas import Canvas
from swestream_tui.ui.widgets.pager import Pager
from swestream_tui.ui.widgets.reader import TAB_KEYS, Reader, parts_of

CASE = "case"


class ReviewScreen(Deciding):
    AUTO_FOCUS = "#points"
    HELP = """Is this task fair, and is its reward sound? The doubt that held it comes first, with the keys that \
settle it. j and k choose a point, and Case shows its evidence. A decision is saved at once, wins over the automatic \
one, and reaches the export.

held: what the pipeline left for you. accepted, rejected: its verdicts, the newest first. audit: a random sample of \
its verdicts on validated tasks. The setting review.hold_all holds every task for you."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "accept", "accept", "accept the task, or the marked ones"),
        key("x", "reject", "reject", "reject the task, or the marked ones"),
        key("space,L", "move(1)", "skip", "skip to the next task"),
        key("H", "move(-1)", "", "the task before"),
        key("u", "undo", "undo", "undo your last decision"),
        key("J", "scroll(1)", "scroll", "scroll the tab down, wherever the focus is", shown="J/K"),
        key("K", "scroll(-1)", "", "scroll it up"),
        key("l", "list", "list", "go to the list of the queue, or back"),
        key("e", "edit", "edit", "edit the statement beside the evidence; it is checked again"),
        key("i", "add_example", "", "add the chosen behaviour's example to the statement"),
        key("D", "drop_test", "", "drop the chosen point's tests, or else pick one; the task is checked again"),
        key("f", "next_queue", "queue", "the next queue: held, accepted, rejected, audit"),
        *TAB_KEYS,
        key("p", "try_patch", "patch", "try a patch of your own against the grader"),
        key("b", "send_back", "send back", "send it back to a stage, with a note"),
        key("t", "tag", "tag", "tag the task, or the marked ones"),
        key("n", "note", "note", "write a note to go with the decision"),
        key("m", "mark", "", "mark or unmark the task"),
        key("asterisk", "mark_group", "", "mark or unmark its whole group"),
        key("o", "group", "", "group the queue by doubt, by repository or by time"),
        key("z", "zoom", "zoom", "give the tab the whole screen"),
        *SHELL_KEYS,
        key("enter", "open", ""),
        key("escape", "clear", "back", "clear the marks; then back to the dashboard"),
        *RUN_KEYS,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.points, self.queue = PointList(), QueueList(self.work)
        self.statement, self.reader = Pager("Statement", "statement"), Reader(CASE, "evidence")
        self.asked: list[str] = []
        """Candidates chosen on another screen, to be shown when this one next comes up."""
        self._subject = Canvas(self._heading, "subject")
        self._sections: Sections | None = None
        self._chosen_tab = CASE
        """The tab that the person last turned to. It stays open from task to task."""
        self._standing = BLANK
        """What the person's decisions so far have shown."""
        self._shown: tuple[object, ...] = (None, None)

    def panes(self) -> Iterable[Widget]:
        top, below = Horizontal(self.points, self.queue, id="top"), Horizontal(self.statement, self.reader, id="below")
        return self._subject, Container(top, below, id="desk")

    def current(self) -> Candidate | None:
        return self.case.candidate if self.case else None

    def point(self) -> Point | None:
        return self.points.current

    def evidence(self) -> tuple[Document, int]:
        assert self.case
        sections = Sections(self.case, self.points.items, self.tried.get(self.case.candidate.id), with_statement=False)
        return sections, sections.starts[self.points.index]

    async def enter(self) -> None:
        async with self.loading_turn:
            if self.asked:
                await self.work.choose(self.asked)
            elif self.work.queue is None:
                await self.work.open(Queue.HELD)
            self.asked = []
        await super().enter()

    async def load(self, eager: bool) -> None:
        work, before, db = self.work, self.case, self.session.db
        await work.update(self.session.pulse.revision)
        self.case = case = await cases.case(db, work.current, before) if work.current else None
        if eager or case != before:
            self.note = await drafts.get(db, Draft.NOTE, case.candidate.id) if case else ""
        if eager:
            audited = (await audits.shown(db)).summary if work.queue is Queue.AUDIT else ""
            self._standing = line((audited, "teal")) or decided.agreement(await reviews.agreement(db)).styled("dim")
        self.queue.states = await reviews.states(db, self.queue.nearby)
        await self._lay_out()
        self.points.heading = panels.verdict(case) if case else line(("Review", "bold"))
        self.points.empty = f"{work.ending}\n{self._standing.text if work.queue is Queue.AUDIT else ''}"
        for widget in (self.points, self.queue, self._subject):
            widget.redraw()

    async def on_resize(self) -> None:
        await self.reload()

    async def on_cursored_moved(self) -> None:
        point = self.points.current
        if not (point and point.finding and point.finding.lines and point.finding.part == self.reader.tab):
            self.reader.tab = self._chosen_tab = CASE
        await self._cite()

    async def action_move(self, by: int) -> None:
        self.work.move(by)
        await self.reload()

    async def action_mark(self) -> None:
        self.work.mark()
        await self.reload()

    async def action_mark_group(self) -> None:
        self.work.mark_group()
        await self.reload()

    async def action_group(self, wanted: str = "") -> None:
        self.work.regroup()
        while wanted and self.work.grouping != wanted:
            self.work.regroup()
        await self.done(f"The queue is by {self.work.grouping}.")

    async def action_clear(self) -> None:
        if self.work.marks:
            self.work.marks = set()
            await self.reload()
        elif self.has_class("-listing"):
            self.action_list()
        else:
            await self.app.run_action("back")

    def action_list(self) -> None:
        listing = not (self.has_class("-listing") or self.queue.has_focus)
        self.remove_class("-zoom")
        self.set_class(listing, "-listing")
        self.set_focus(self.queue if listing else self.points)

    def action_open(self) -> None:
        if self.queue.has_focus:
            self.action_list()

    async def action_queue(self, name: str) -> None:
        if name != CHOSEN:
            async with self.loading_turn:
                await self.work.open(Queue[name])
            await self.reload(eager=True)

    async def action_next_queue(self) -> None:
        names = [queue.name for queue in Queue]
        await self.action_queue(names[(names.index(self.work.name) + 1) % len(names) if self.work.queue else 0])

    async def action_turn(self, by: int) -> None:
        await self.reader.turn(by)
        self._chosen_tab = self.reader.tab
        await self._cite()

    async def action_scroll(self, by: int) -> None:
        await self.reader.action_step(by * max(self.reader.inner[1] // 2, 1))

    async def action_zoom(self) -> None:
        self.remove_class("-listing")
        self.toggle_class("-zoom")
        self.set_focus(self.reader if self.has_class("-zoom") else self.points)
        await self.reload()

    async def undone(self, ids: list[str]) -> None:
        await self.work.return_to(ids)
        await super().undone(ids)

    async def _lay_out(self) -> None:
        """Where there is no room for the statement beside the tabs, it is one of them."""
        case, beside = self.case, self.wide and not self.has_class("-zoom")
        name = case.candidate.id if case else ""
        tried, (was, was_tried, *_) = self.tried.get(name), self._shown
        shown = (name, tried, beside, case and (case.dossier, case.candidate.state, case.rollouts))
        if shown == self._shown:
            return
        self._shown, points = shown, points_of(case, tried) if case else []
        index = None if name == was else 0
        if name == was and tried != was_tried:
            index, self._chosen_tab = [point.kind for point in points].index(Kind.PATCH), CASE
        self.points.fill(points, index)
        self._sections = sections = Sections(case, points, tried, not beside) if case else None
        blank = Page(empty="")
        tabs = {CASE: lambda: sections or blank, **(parts_of(case) if case else {"statement": lambda: blank})}
        await self.statement.open(tabs["statement"]())
        if beside:
            del tabs["statement"]
        self.reader.tab = self._chosen_tab if self._chosen_tab in tabs else CASE
        await self.reader.stock(tabs)
        await self._cite()

    async def _cite(self) -> None:
        """Brings the chosen point's evidence into sight, and lights the lines that it cites."""
        point, tab = self.points.current, self.reader.tab
        text = self.case.dossier.statement.text if self.case and self.case.dossier.statement else ""
        await self.statement.cite(self.statement.document, point.cited("statement", text) if point else ())
        if tab == CASE and self._sections:
            await self.reader.open_at(self._sections, self._sections.starts[self.points.index])
        else:
            await self.reader.action_tab(tab, point.cited(tab, text) if point else ())

    def _heading(self, width: int, height: int) -> Sequence[Line]:
        work, total = self.work, self.session.pulse.total
        tabs = {CHOSEN: line("chosen")} if work.queue is None else {}
        for queue in Queue:
            amount = total(State[queue.name]) if queue is not Queue.AUDIT else 0
            tabs[queue.name] = joined([queue.name.lower(), (short(amount) if amount else "", "dim")], " ")
        facts: list[Part] = [
            (f"{len(work.marks):,} marked: a, x, b and t act on them" if work.marks else "", "bold warn"),
            (f"note: {self.note}" if self.note else "", "warn"),
            self._standing,
            f"{work.position + 1:,} of {len(work.tasks):,}" if work.current else "",
        ]
        left = line(" ", choices(tabs, work.name, "screen.queue"))
        if (work.marks or (work.queue is Queue.AUDIT and self._standing)) and not self.wide:
            left = line(" ", choices({work.name: tabs[work.name]}, work.name, "screen.queue"))
        right = joined(facts, panels.DOT) + line(" ")
        while right.width + left.width >= width and len(facts) > 1:
            del facts[-1 if work.queue is Queue.AUDIT and len(facts) > 3 else -2]
            right = joined(facts, panels.DOT) + line(" ")
        top = apart(left, right, width)
        return [top, panels.title(self.case, width, self.session.pulse)] if self.case else [top]
