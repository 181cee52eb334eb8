"""The agents, which the stages call for what their rules cannot do."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator

from swestream_tui.domain.text import digest, one_line
from swestream_tui.llm.gateway import MeteredModel
from swestream_tui.llm.loop import A, Assignment, Conversation, Ending, converse
from swestream_tui.llm.prompts import load_prompt
from swestream_tui.llm.protocol import ModelStopped
from swestream_tui.llm.tools import Shell
from swestream_tui.sandbox.protocol import Session
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages.step import Step
from swestream_tui.store.spending import Account

_TITLES = {
    AgentRole.JUDGE: "the judge",
    AgentRole.ENVIRONMENT: "the environment agent",
    AgentRole.TESTS: "the test agent",
    AgentRole.WRITER: "the writer",
    AgentRole.REVIEWER: "the reviewer",
}
_TURNS_WITHOUT_SHELL = 6
_MOST_PATHS = 300

Said = Annotated[str, AfterValidator(lambda text: one_line(text, 1000))]
"""A model's reason, fit to be shown in a list."""


class GaveUp(Exception):
    """An agent that was able to work on the candidate found no way. The message says why."""


def is_aided(step: Step) -> bool:
    return bool(step.settings.model.name)


def model_of(step: Step, role: AgentRole) -> str:
    return step.settings.model.endpoint(role).name or ""


async def consult(
    step: Step,
    role: AgentRole,
    values: Mapping[str, Any],
    answer: type[A],
    check: Callable[[A], Awaitable[str]] | None = None,
    session: Session | None = None,
    prompt_name: str = "",
) -> tuple[A, Conversation[A]]:
    """Raises `GaveUp`, or `ModelStopped` where the fault is the model's and says nothing about the candidate."""
    services, candidate, settings = step.services, step.candidate, step.settings.model
    endpoint, prompt = settings.endpoint(role), load_prompt(prompt_name or role, services.workspace.path)
    account = Account(services.db, candidate.id, candidate.stage, candidate.attempt_id)
    feedback = step.dossier.feedback
    basis = digest(role, feedback and feedback.message) if session else ""
    line = MeteredModel(services.gateway, endpoint, account, step.activity, role, prompt.hash, basis)
    job = Assignment(
        partial(prompt.render, values),
        answer,
        turns=settings.max_turns if session else min(settings.max_turns, _TURNS_WITHOUT_SHELL),
        seconds=step.settings.timeout(candidate.stage),
        tokens=settings.conversation_tokens,
        context_tokens=endpoint.context_tokens,
        shell=Shell(session, step.settings.tests.run_minutes * 60) if session else None,
        check=check,
        objections=4 if session else 3,
    )
    step.activity.say(f"asking {_TITLES[role]} ({endpoint.name}, prompt {prompt.hash})")
    conversation = await converse(line, job, step.activity)
    problem = f"{_TITLES[role]} ({endpoint.name}) {conversation.problem}"
    unable = conversation.answer is None and (
        not session or conversation.ending in (Ending.UNUSABLE, Ending.OVERFLOW, Ending.REPEATING)
    )
    await line.close(problem if unable else "")
    if conversation.answer is None:
        raise ModelStopped(problem) if unable else GaveUp(problem)
    return conversation.answer, conversation


async def may_consult(step: Step, role: AgentRole) -> None:
    """Raises `ModelStopped` before a sandbox is built for an agent that could not be asked."""
    account = Account(step.services.db, step.candidate.id, step.candidate.stage)
    await step.services.gateway.check(step.settings.model.endpoint(role), account)


@asynccontextmanager
async def alone(step: Step, what: str) -> AsyncIterator[None]:
    """One candidate of a repository at a time, so that the others can use what it learns."""
    lock = step.services.locks.setdefault((step.candidate.repo, what), asyncio.Lock())
    while lock.locked():
        async with step.activity.waiting(what), lock:  # Let go at once: it may not be held while this step is parked.
            pass
    async with lock:
        yield


def outline(paths: Sequence[str]) -> str:
    """The paths, or for a large tree the files at its top and the size of each folder."""
    for depth in (1000, 3, 2, 1):
        groups = Counter("/".join(path.split("/")[:depth]) + "/" * (path.count("/") >= depth) for path in paths)
        if len(groups) <= _MOST_PATHS:
            break
    return "\n".join(f"{name} ({total:,} files)" if name.endswith("/") else name for name, total in groups.items())


def complaint(step: Step) -> str:
    """Why the candidate was sent back to this stage, if it was."""
    feedback = step.dossier.feedback
    if feedback is None:
        return ""
    return feedback.evidence if feedback.message in feedback.evidence else f"{feedback.message}\n{feedback.evidence}"
