"""The commands that act on candidates, for the screens that show them."""

from textual.binding import BindingType

from swestream_tui.domain.candidate import STAGES, Candidate, StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count, plain
from swestream_tui.store import candidates, commands, decisions
from swestream_tui.ui import terminal
from swestream_tui.ui.keys import key
from swestream_tui.ui.screens import dialogs
from swestream_tui.ui.screens.base import MainScreen
from swestream_tui.ui.screens.forms import Form, Pick

WHERE_IT_IS = "current"
SHELL_KEYS: list[BindingType] = [
    key(
        "exclamation_mark", "shell(False)", "shell", "open a shell in the task's image, with the tests, before the fix"
    ),
    key("at", "shell(True)", "", "open a shell there after the fix"),
]
STEERING_KEYS: list[BindingType] = [
    key("p", "pause", "pause", "pause: freeze the sandbox, stop its deadline and free its slot"),
    key("r", "resume", "resume"),
    key("v", "review", "review", "review it, whatever its verdict"),
    key("t", "retry", "retry", "retry from a stage"),
    key("d", "discard", "", "discard: stop work on it without judging it"),
    key("o", "pause_repo", "", "pause its repository"),
    key("O", "resume_repo", "", "resume its repository"),
    key("m", "roll_out", "", "have the model try to solve it: queue a rollout"),
    *SHELL_KEYS,
]
_NEED_ONE = {"open", "pause", "resume", "review", "retry", "discard", "pause_repo", "resume_repo", "roll_out", "shell"}
_NEED_ONE |= {"accept", "reject", "send_back", "edit", "note", "drop_test", "add_example", "try_patch", "tag"}
_NEED_ONE |= {"mark", "mark_group"}


class Steering(MainScreen):
    def current(self) -> Candidate | None:
        raise NotImplementedError

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action not in _NEED_ONE or self.current() is not None

    def chosen(self) -> Candidate:
        if (candidate := self.current()) is None:
            raise InputError("There is no candidate to act on.")
        return candidate

    def targets(self) -> list[str]:
        return self.marked() or [self.chosen().id]

    async def action_pause(self) -> None:
        changed = await commands.pause(self.session.db, self.targets())
        await self.done(f"Paused {count(changed, 'candidate')}." if changed else "Only unfinished work can be paused.")

    async def action_resume(self) -> None:
        changed = await commands.resume(self.session.db, self.targets())
        whole = " The whole run is paused; R resumes it." if self.session.pulse.paused else ""
        await self.done(f"Resumed {count(changed, 'candidate')}.{whole}")

    async def action_pause_repo(self) -> None:
        repo = self.chosen().repo
        await self.done(f"Paused {repo}: {count(await commands.pause_repo(self.session.db, repo), 'candidate')}.")

    async def action_resume_repo(self) -> None:
        repo = self.chosen().repo
        await self.done(f"Resumed {repo}: {count(await commands.resume_repo(self.session.db, repo), 'candidate')}.")

    async def action_retry(self) -> None:
        ids = self.targets()

        async def submit(values: dict[str, str]) -> None:
            stage = None if values["from"] == WHERE_IT_IS else StageName(values["from"])
            await self.done(self.session.queued(await commands.retry(self.session.db, ids, stage)))

        reached = None if self.marked() else self.chosen().stage
        options = [stage.value for stage in STAGES[: reached.position + 1 if reached else None]]
        field = Pick("from", options, reached.value) if reached else Pick("from", [WHERE_IT_IS, *options])
        about = "What that stage and the later ones made is dropped and made again. This cannot be undone."
        await self.app.push_screen(Form(f"Retry {named(ids)}", about, [field], "retry", submit))

    async def action_discard(self) -> None:
        ids = self.targets()
        self.session.decided(ids, [await decisions.discard(self.session.db, each) for each in ids])
        await self.done(f"Discarded {named(ids)}. u undoes it.")

    async def action_review(self) -> None:
        await self.app.run_action(("app", "review", (self.targets(),)))

    async def action_roll_out(self) -> None:
        await self.app.push_screen(dialogs.roll_out(self.session, self.targets()))

    async def action_shell(self, fixed: bool) -> None:
        from swestream_tui.sandbox.shell import open_shell

        candidate, session = self.chosen(), self.session
        parts = await candidates.dossier(session.db, candidate.id)
        if not (parts.environment and parts.change):
            raise InputError(f"{candidate.id} has no image yet.")
        patches = [
            parts.change.test_patch,
            parts.suite.generated_patch if parts.suite else "",
            parts.change.fix if fixed else "",
        ]
        arguments = (session.settings.sandbox, session.workspace, parts.environment.image, patches)
        state = "after the fix" if fixed else "before the fix"

        def shell() -> int:
            print(plain(f"\n{candidate.id}, {state}, with its tests. Offline; nothing is kept. `exit` returns."))
            return open_shell(*arguments)

        await terminal.lend(self.app, shell)


def named(ids: list[str]) -> str:
    return ids[0] if len(ids) == 1 else count(len(ids), "candidate")
