"""The commands that decide on a task or mend it."""

import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from swestream_tui.domain.candidate import STAGES, StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.recipe import PERSON
from swestream_tui.domain.review import Check
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count, plain
from swestream_tui.store import candidates, decisions, drafts
from swestream_tui.store.drafts import Draft
from swestream_tui.store.views.cases import Case
from swestream_tui.ui import terminal
from swestream_tui.ui.desk import patches
from swestream_tui.ui.desk.patches import TriedPatch
from swestream_tui.ui.desk.points import Point
from swestream_tui.ui.desk.worklist import Worklist
from swestream_tui.ui.documents.base import Document
from swestream_tui.ui.lines import Line, line
from swestream_tui.ui.screens.editor import Editable, Editor
from swestream_tui.ui.screens.forms import Form, Pick, Text
from swestream_tui.ui.screens.menu import Menu
from swestream_tui.ui.screens.steering import Steering, named
from swestream_tui.ui.session import Session, Undoable


class Deciding(Steering):
    """Accepting, rejecting, sending back and tagging act on the marked tasks, or else on the one that is shown."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.work = Worklist(session.db)
        self.case: Case | None = None
        self.note = ""
        """For the next decision on the task that is shown."""
        self.tried: dict[str, TriedPatch] = {}

    def point(self) -> Point | None:
        raise NotImplementedError

    def evidence(self) -> tuple[Document, int]:
        """The shown task's evidence, and the line at which that of the chosen point starts."""
        raise NotImplementedError

    def marked(self) -> list[str]:
        return self.work.marked

    async def action_accept(self) -> None:
        await self._decide_on_all("Accepted", partial(decisions.accept, self.session.db))

    async def action_reject(self) -> None:
        await self._decide_on_all("Rejected", partial(decisions.reject, self.session.db))

    async def action_send_back(self) -> None:
        candidate, point = self.chosen(), self.point()
        failed = point.finding if point and point.finding and not point.finding.passed else None

        async def submit(values: dict[str, str]) -> None:
            stage = StageName(values["to"])
            await self._decide_on_all(
                "Sent back", lambda name, _: decisions.send_back(self.session.db, name, stage, values["note"])
            )

        stages = [stage.value for stage in STAGES[: candidate.stage.position + 1]]
        proposed = failed.stage if failed and failed.stage else StageName.DESCRIBE
        proposed = StageName.ENVIRONMENT if failed and failed.check == Check.VERIFY else proposed
        fields: list[Text | Pick] = [
            Pick("to", stages, proposed if proposed in stages else stages[-1]),
            Text("note", self.note or (failed.message if failed and not self.marked() else "")),
        ]
        about = "The stage works on it again, and its agent reads your note."
        if not self.session.settings.model.name:
            about = "The stage works on it again. No model is set, so its rules may give the same result."
        await self.app.push_screen(Form(f"Send back {named(self.targets())}", about, fields, "send back", submit))

    async def action_edit(self) -> None:
        task, point = self._shown_task("has no statement to edit"), self.point()
        cited = point.cited("statement", task.statement.text) if point else ()
        draft = await drafts.get(self.session.db, Draft.STATEMENT, task.candidate.id)
        # With no line to mend, typing goes on below the title.
        await self._edit(task, draft, min(cited, default=2))

    async def action_add_example(self) -> None:
        from swestream_tui.statements.additions import example_of, with_example

        task, point = self._shown_task("has no statement to add to"), self.point()
        text = await drafts.get(self.session.db, Draft.STATEMENT, task.candidate.id) or task.statement.text
        f2p = task.validation.lists.f2p
        shown = {test for each in task.statement.behaviours or () if each.has_example_in(text) for test in each.tests}
        test = min(point.tests if point and point.tests else f2p, key=shown.__contains__)
        example = example_of(task, test)
        if example and example in text:
            await self._edit(task, text, text.count("\n", 0, text.index(example)) + 1)
        else:
            await self._edit(task, *with_example(task, text, test, example))

    async def action_drop_test(self) -> None:
        task, point = self._shown_task("has no test lists yet"), self.point()
        name, lists = task.candidate.id, task.validation.lists

        async def drop(*tests: str) -> None:
            made = await decisions.drop_tests(self.session.db, name, tests, self.note)
            await self._mended(name, made, f"Dropped {count(len(tests), 'test')} of {name}.")

        if point and 0 < len(point.tests) < len(lists.f2p):
            await drop(*point.tests)
            return
        options = {test: line(("F2P ", "accent"), test) for test in lists.f2p if lists.f2p[1:]}
        options |= {test: line(("P2P ", "dim"), test) for test in lists.p2p}
        about = "It leaves the task's lists, and the task is checked again."
        about += "" if lists.f2p[1:] else " Its only F2P test cannot go: reject the task instead."
        await self.app.push_screen(Menu("Drop a test", about, options, "drop", drop))

    async def action_tag(self) -> None:
        db, ids = self.session.db, self.targets()
        before = {name: set((await candidates.dossier(db, name)).tags) for name in ids}
        shared = set.intersection(*before.values())

        async def submit(values: dict[str, str]) -> None:
            wanted = set(values["tags"].replace(",", " ").split())
            for name, tags in before.items():
                await decisions.set_tags(db, name, (tags - shared) | wanted)
            self.session.undoable.append(
                Undoable(ids, [partial(decisions.set_tags, db, *each) for each in before.items()])
            )
            await self.done(f"Tagged {named(ids)}. u undoes it.")

        about = "Words of your own. Exports carry them, and a search finds them as tag:WORD."
        field = Text("tags", " ".join(sorted(shared)), "parsing easy")
        await self.app.push_screen(Form(f"Tag {named(ids)}", about, [field], "tag", submit))

    async def action_note(self) -> None:
        candidate = self.chosen()

        async def submit(values: dict[str, str]) -> None:
            await drafts.keep(self.session.db, Draft.NOTE, candidate.id, values["note"])
            await self.reload(eager=True)

        about = "It is stored with your next decision on this task."
        await self.app.push_screen(Form("Note", about, [Text("note", self.note)], "keep", submit))

    async def action_try_patch(self) -> None:
        task = self._shown_task("has no grader yet")

        async def submit(values: dict[str, str]) -> None:
            if values["file"]:
                await self._grade(task.candidate.id, patches.read(Path(os.path.expanduser(values["file"]))))
            else:
                self.app.call_later(self.app.run_action, "write_patch", self)

        about = (
            "Would a right solution pass, and a wrong one fail? Name a diff against the task's base. Or name none, and"
            " a shell opens in the task's image, as a solver gets it: what you change there is graded when you exit."
        )
        field = Text("file", hint="empty for a shell")
        await self.app.push_screen(Form("Try a patch", about, [field], "try it", submit))

    async def action_write_patch(self) -> None:
        from swestream_tui.sandbox.shell import write_patch

        task, session = self._shown_task("has no grader yet"), self.session
        file = patches.kept_at(session, task.candidate.id)
        earlier = patches.read(file) if file.exists() else b""

        def shell() -> bytes:
            start = "your last patch" if earlier else "base"
            print(plain(f"\n{task.statement.text}\n\n── /testbed is at {start}, offline. `exit` grades your changes."))
            return write_patch(session.settings.sandbox, session.workspace, task.environment.image, earlier)

        patch = await terminal.lend(self.app, shell)
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(patch)
        if not patch:
            raise InputError("Nothing was changed, so there is nothing to grade.")
        await self._grade(task.candidate.id, patch)

    async def _grade(self, name: str, patch: bytes) -> None:
        async def grade() -> None:
            self.tried[name] = tried = await patches.graded(self.session, name, patch)
            self.notify(plain(tried.summary), title=f"Your patch for {plain(name)}", markup=False, timeout=8)

        self.tried[name] = TriedPatch(patch)
        self.app.run_worker(grade(), group=f"patch {name}", exclusive=True)
        await self.done("Grading your patch in a fresh sandbox. You can go on meanwhile.")

    def _shown_task(self, otherwise: str) -> Task:
        if not (self.case and (task := self.case.task)):
            raise InputError(f"{self.chosen().id} {otherwise}.")
        return task

    async def _edit(self, task: Task, text: str, at_line: int) -> None:
        db, name = self.session.db, task.candidate.id

        async def save(new: str) -> None:
            made = await decisions.edit_statement(db, name, new, self.note)
            await self._mended(name, [made], f"Saved the statement of {name}.")

        keep, check = partial(drafts.keep, db, Draft.STATEMENT, name), partial(_checked, task)
        subject = Editable(f"Statement of {name}", "statement.md", task.statement.text, "save", check, keep, save)
        await self.app.push_screen(Editor(subject, text, at_line, *self.evidence()))

    async def _mended(self, name: str, made: Sequence[int], notice: str) -> None:
        self.session.decided([name], made)
        self.work.finish([name])
        checked = "It is being checked again" if self.session.alive else "R starts the engine, which checks it"
        await self.done(f"{notice} {checked}; u undoes it.")

    async def _decide_on_all(self, verb: str, decide: Callable[[str, str], Awaitable[int]]) -> None:
        """One that is refused stays marked, and the others go ahead."""
        made, refusals = dict[str, int](), list[InputError]()
        for name in self.targets():
            try:
                made[name] = await decide(name, await drafts.get(self.session.db, Draft.NOTE, name) or self.note)
            except InputError as refusal:
                refusals.append(refusal)
        if made:
            self.session.decided(list(made), list(made.values()))
            self.work.finish(made)
            await self.done(f"{verb} {named(list(made))}. u undoes it.")
        if refusals:
            raise InputError(str(refusals[0]) + (f" {len(refusals) - 1:,} more were refused." if refusals[1:] else ""))


def _checked(task: Task, text: str) -> list[Line]:
    from swestream_tui.checks import statement_findings

    edited = replace(task, statement=replace(task.statement, text=text, author=PERSON))
    rows = [
        line(
            ("✗ ", "bad"),
            (f"line {each.lines[0]}: " if each.part == "statement" and each.lines else "", "dim"),
            each.message,
        )
        for each in statement_findings(edited)
        if not each.passed
    ]
    return rows or [line(("✓ the checks find nothing wrong", "ok"))]
