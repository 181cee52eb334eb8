"""The solver at work, in an offline sandbox of the task's image, which holds neither the fix nor the hidden tests."""

from dataclasses import dataclass
from functools import partial
from typing import Never

from swestream_tui import shipped
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage, SwestreamError, Trouble
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import one_line, size, tail
from swestream_tui.llm.loop import Assignment, Ending, converse
from swestream_tui.llm.prompts import Prompt
from swestream_tui.llm.protocol import Message, Model
from swestream_tui.llm.tools import Shell
from swestream_tui.sandbox.protocol import Command, Result, Session
from swestream_tui.settings.rollout import RolloutSettings
from swestream_tui.stages.step import Step
from swestream_tui.stages.tasks import ensure_image

MOST_PATCH = 16 * 2**20
KILLED = 137


class Forfeit(SwestreamError):
    """The solver left nothing that can be graded."""


class SandboxLost(Trouble):
    """Ours the first time. At the same command again, it is the solver's doing."""


@dataclass(frozen=True)
class Solution:
    messages: list[Message]
    ending: str
    patch: bytes


async def solve(step: Step, task: Task, model: Model, prompt: Prompt, limits: RolloutSettings) -> Solution:
    image = await ensure_image(step)
    async with step.services.sandbox.open(image, step.limits, step.activity) as container:
        # The image's build may have changed tracked files, so the patch is taken against those and not against base.
        start = await container.run(_tree(FROM=task.candidate.base_commit))
        if start.exit_code != 0:
            raise Trouble(f"the task's work tree cannot be read: {tail(start.output, 3)}")
        session = _Tolerant(container)
        job: Assignment[Never] = Assignment(
            opening=partial(prompt.render, {"repo": task.candidate.repo, "statement": task.statement.text}),
            answer=None,
            turns=limits.max_turns,
            seconds=limits.timeout_minutes * 60,
            shell=Shell(session, limits.command_minutes * 60),
            trim=False,
            sampling={"temperature": limits.temperature, "top_p": limits.top_p},
        )
        talk = await converse(model, job, step.activity)
        if talk.ending is Ending.TIME:  # A command is still running, so the files cannot be read.
            raise Forfeit(f"the agent {talk.problem}")
        if not talk.turns:  # That says nothing of the model's skill, so it uses no attempt.
            raise Trouble(f"the agent {talk.problem}")
        end = await session.run(_tree(FROM=start.collected.decode().strip(), WITH_NEW="1"))
    if end.exit_code != 0:
        raise Forfeit(f"its patch cannot be read: {one_line(tail(end.output, 3))}")
    if len(end.collected) > MOST_PATCH:
        raise Forfeit(f"its patch is larger than {size(MOST_PATCH)}")
    return Solution(talk.messages, str(talk.ending), end.collected)


def _tree(**variables: str) -> Command:
    env = {"MOST_BYTES": str(MOST_PATCH + 1), **variables}
    return Command(shipped.read("sandboxes/rollout/tree.sh"), 600, env=env)


@dataclass
class _Tolerant:
    """A session in which a command that exhausts a limit is the solver's affair, not a fault of ours."""

    session: Session
    commands: int = 0

    async def run(self, command: Command) -> Result:
        self.commands += 1
        try:
            return await self.session.run(command)
        except OutOfMemory as error:
            return Result(KILLED, f"Killed: {error}.")
        except OutOfStorage as error:
            raise Forfeit(str(error)) from error
        except Trouble as error:
            raise SandboxLost(f"the sandbox ended during command {self.commands}") from error
