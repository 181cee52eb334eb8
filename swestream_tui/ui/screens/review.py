"""Stepping through verdicts, with each finding beside the lines that it cites."""

from collections.abc import Awaitable, Iterable, Sequence
from typing import ClassVar

from textual.binding import BindingType
from textual.containers import Container, Vertical
from textual.widget import Widget

from swestream_tui.domain.candidate import STAGES, Candidate, StageName, State
from swestream_tui.domain.errors import InputError
from swestream_tui.store import decisions, drafts
from swestream_tui.store.drafts import Draft
from swestream_tui.store.views import cases, reviews
from swestream_tui.store.views.cases import Case
from swestream_tui.store.views.reviews import Queue
from swestream_tui.ui.documents.base import Page
from swestream_tui.ui.figures import choices, short
from swestream_tui.ui.keys import key
from swestream_tui.ui.lines import BLANK, Line, Part, apart, joined, line
from swestream_tui.ui.panels import case as panels
from swestream_tui.ui.panels import decisions as decided
from swestream_tui.ui.screens.base import BACK, RUN_KEYS
from swestream_tui.ui.screens.editor import Editor
from swestream_tui.ui.screens.forms import Form, Pick, Text
from swestream_tui.ui.screens.steering import SHELL_KEYS, Steering
from swestream_tui.ui.session import Session
from swestream_tui.ui.widgets.canvas import Canvas, Pane
from swestream_tui.ui.widgets.findings import Findings
from swestream_tui.ui.widgets.pager import Pager
from swestream_tui.ui.widgets.reader import TAB_KEYS, Reader, parts_of
from swestream_tui.ui.worklist import CHOSEN, Worklist


class ReviewScreen(Steering):
    AUTO_FOCUS = "#findings"
    HELP = """Your decision is saved at once beside the automatic one, wins over it, and reaches the export. The \
chosen finding lights up the lines that it cites.

held: what the pipeline left for you. accepted, rejected: its verdicts, the newest first. audit: a random sample of \
its verdicts on validated tasks. The setting review.hold_all holds every task for you."""
    BINDINGS: ClassVar[list[BindingType]] = [
        key("a", "accept", "accept", "accept the task"),
        key("x", "reject", "reject", "reject the task"),
        key("b", "send_back", "send back", "send it back to a stage, with a note"),
        key("e", "edit", "edit", "edit the statement; it is checked again"),
        key("D", "drop_test", "", "drop a test from the lists; the task is checked again"),
        key("space,L", "move(1)", "skip", "skip to the next task"),
        key("H", "move(-1)", "", "the task before"),
        key("u", "undo", "undo", "undo your last decision"),
        key("f", "next_queue", "queue", "the next queue: held, accepted, rejected, audit"),
        key("n", "note", "note", "write a note to go with the decision"),
        *TAB_KEYS,
        key("J", "scroll(1)", "", "scroll the tab down, wherever the focus is"),
        key("K", "scroll(-1)", "", "scroll it up"),
        key("z", "zoom", "zoom", "give the tab the whole screen"),
        *SHELL_KEYS,
        BACK,
        *RUN_KEYS,
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.work = Worklist(session.db)
        self.case: Case | None = None
        self.findings, self.reader, self.statement = (
            Findings(),
            Reader("fix", "evidence"),
            Pager("Statement", "statement"),
        )
        self._subject, self._proof = Canvas(self._heading, "subject"), Pane("Validation", "proof")
        self._decided = Pane("Your decisions", "decided")
        self._note = ""
        """The note for the next decision on the task that is shown."""
        self._chosen_tab = ""
        """The tab that the person last turned to. It stays open from task to task."""
        self._agreement = BLANK
        self._shown: object = None
        self.asked: list[str] = []
        """Candidates chosen on another screen, to be shown when this one next comes up."""

    def panes(self) -> Iterable[Widget]:
        verdict = Vertical(self.findings, self._proof, self._decided, id="verdict")
        return self._subject, Container(verdict, Vertical(self.statement, self.reader, id="reading"), id="desk")

    def current(self) -> Candidate | None:
        return self.case.candidate if self.case else None

    async def enter(self) -> None:
        async with self.loading_turn:
            if self.asked:
                self.work.choose(self.asked)
            elif self.work.queue is None:
                await self.work.open(Queue.HELD)
            self.asked = []
        await super().enter()

    async def load(self, eager: bool) -> None:
        await self.work.update(self.session.pulse.revision)
        before, db = self.case, self.session.db
        self.case = case = await cases.case(db, self.work.current, before) if self.work.current else None
        if eager or case != before:
            self._note = await drafts.get(db, Draft.NOTE, case.candidate.id) if case else ""
            latest = await reviews.latest_decisions(db, self._decided.inner[1] + 6)
            self._decided.footnote = self._agreement = decided.agreement(await reviews.agreement(db))
            self._decided.show(lambda width, _: decided.latest(latest, width))
        shown = (case and case.candidate.id, case and case.dossier, self._beside)
        if shown != self._shown:
            self._shown = shown
            await self._lay_out()
        self.findings.judge(case, "" if case else await self.work.ending())
        self._subject.redraw()

    async def on_resize(self) -> None:
        await self.reload()

    async def on_cursored_moved(self) -> None:
        await self._cite(stay=False)

    async def _cite(self, stay: bool) -> None:
        """Lights the lines that the chosen finding cites, and unless told to `stay`, turns to their tab."""
        finding = self.findings.current
        part, lines = (finding.part, finding.lines) if finding else ("", ())
        await self.statement.cite(self.statement.document, lines if part == "statement" else ())
        turns = self.reader.has(part) and (part == self.reader.tab or not stay)
        await self.reader.action_tab(*((part, lines) if turns else (self.reader.tab, ())))

    async def action_accept(self) -> None:
        await self._decide("Accepted", decisions.accept(self.session.db, self.chosen().id, self._note))

    async def action_reject(self) -> None:
        await self._decide("Rejected", decisions.reject(self.session.db, self.chosen().id, self._note))

    async def action_send_back(self) -> None:
        candidate, finding = self.chosen(), self.findings.current
        failed = finding if finding and not finding.passed else None

        async def submit(values: dict[str, str]) -> None:
            stage = StageName(values["to"])
            await self._decide("Sent back", decisions.send_back(self.session.db, candidate.id, stage, values["note"]))

        stages = [stage.value for stage in STAGES[: candidate.stage.position + 1]]
        proposed = failed.stage if failed and failed.stage else StageName.DESCRIBE
        fields: list[Text | Pick] = [
            Pick("to", stages, proposed if proposed in stages else stages[-1]),
            Text("note", self._note or (failed.message if failed else "")),
        ]
        about = "The stage works on it again, and its agent reads your note."
        if not self.session.settings.model.name:
            about = "The stage works on it again. No model is set, so its rules may give the same result."
        await self.app.push_screen(Form(f"Send back {candidate.id}", about, fields, "send back", submit))

    async def action_edit(self) -> None:
        candidate, finding = self.chosen(), self.findings.current
        if not (self.case and (task := self.case.task)):
            raise InputError(f"{candidate.id} has no statement to edit.")

        async def save(text: str) -> None:
            self.session.undoable.append([await decisions.edit_statement(self.session.db, candidate.id, text)])
            self.work.finish(candidate.id)
            await self.done(f"Saved the statement of {candidate.id}. It is being checked again; u undoes it.")

        cited = finding.lines if finding and finding.part == "statement" else ()
        draft = await drafts.get(self.session.db, Draft.STATEMENT, candidate.id)
        await self.app.push_screen(Editor(self.session.db, task, draft, min(cited, default=1), save))

    async def action_drop_test(self) -> None:
        candidate = self.chosen()
        if not (self.case and (validation := self.case.dossier.validation)):
            raise InputError(f"{candidate.id} has no test lists yet.")

        async def submit(values: dict[str, str]) -> None:
            test = _one_named(values["test"], validation.lists.f2p + validation.lists.p2p)
            await self._decide(
                "Dropped a test of", decisions.drop_test(self.session.db, candidate.id, test, self._note)
            )

        about = "It leaves the task's lists, and the task is checked again. Any part of its id will do."
        await self.app.push_screen(Form("Drop a test", about, [Text("test")], "drop", submit))

    async def action_note(self) -> None:
        candidate = self.chosen()

        async def submit(values: dict[str, str]) -> None:
            self._note = values["note"]
            await drafts.keep(self.session.db, Draft.NOTE, candidate.id, self._note)
            self._subject.redraw()

        about = "It is stored with your next decision on this task."
        await self.app.push_screen(Form("Note", about, [Text("note", self._note)], "keep", submit))

    async def action_move(self, by: int) -> None:
        self.work.move(by)
        await self.reload()

    async def action_queue(self, name: str) -> None:
        if name != CHOSEN:
            async with self.loading_turn:
                await self.work.open(Queue[name])
            await self.reload()

    async def action_next_queue(self) -> None:
        names = [queue.name for queue in Queue]
        await self.action_queue(names[(names.index(self.work.name) + 1) % len(names) if self.work.queue else 0])

    async def action_turn(self, by: int) -> None:
        await self.reader.turn(by)
        self._chosen_tab = self.reader.tab

    async def action_scroll(self, by: int) -> None:
        await self.reader.action_step(by * max(self.reader.inner[1] // 2, 1))

    async def action_zoom(self) -> None:
        self.toggle_class("-zoom")
        self.set_focus(self.reader if self.has_class("-zoom") else self.findings)
        await self.reload()

    async def undone(self, ids: list[str]) -> None:
        self.work.return_to(ids[0])
        await super().undone(ids)

    @property
    def _beside(self) -> bool:
        """Where there is no room for the statement beside the tabs, it is one of them."""
        return self.wide and not self.has_class("-zoom")

    async def _decide(self, verb: str, deciding: Awaitable[int]) -> None:
        decided_id = self.chosen().id
        self.session.undoable.append([await deciding])
        self.work.finish(decided_id)
        await self.done(f"{verb} {decided_id}. u undoes it.")

    async def _lay_out(self) -> None:
        case = self.case
        self.findings.present(case.dossier.review if case else None)
        self._proof.show(lambda *_: panels.proof(case) if case else [])
        tabs = dict(parts_of(case)) if case else dict.fromkeys(("statement", "fix"), lambda: Page(empty=""))
        await self.statement.open(tabs["statement"]())
        if self._beside:
            del tabs["statement"]
            text = case.dossier.statement.text if case and case.dossier.statement else ""
            rows = sum(len(each) * 2 // self.app.size.width + 1 for each in text.split("\n"))
            self.statement.styles.height = min(max(rows, 4) + 2, self.app.size.height // 2 - 2)
        self.reader.tab = self._chosen_tab if self._chosen_tab in tabs else next(iter(tabs))
        await self.reader.stock(tabs)
        await self._cite(stay=self._chosen_tab in tabs)

    def _heading(self, width: int, height: int) -> Sequence[Line]:
        work, total = self.work, self.session.pulse.total
        tabs = {CHOSEN: line("chosen")} if work.queue is None else {}
        for queue in Queue:
            amount = total(State[queue.name]) if queue is not Queue.AUDIT else 0
            tabs[queue.name] = joined([queue.name.lower(), (short(amount) if amount else "", "dim")], " ")
        facts: list[Part] = [
            (f"note: {self._note}" if self._note else "", "warn"),
            BLANK if self.wide and self.tall else self._agreement.styled("dim"),
            f"{work.position + 1:,} of {len(work.ids):,}" if work.current else "",
        ]
        left = line(" ", choices(tabs, work.name, "screen.queue"))
        right = joined(facts, panels.DOT) + line(" ")
        while right.width + left.width >= width and len(facts) > 1:
            del facts[-2]
            right = joined(facts, panels.DOT) + line(" ")
        top = apart(left, right, width)
        return [top, panels.title(self.case, width, self.session.pulse)] if self.case else [top]


def _one_named(part: str, tests: Sequence[str]) -> str:
    matching = [part] if part in tests else [test for test in tests if part in test]
    if not matching:
        raise InputError(f"No listed test has {part!r} in its id.")
    if len(matching) > 1:
        raise InputError(f"{len(matching):,} tests match, such as {matching[0]} and {matching[1]}.")
    return matching[0]
