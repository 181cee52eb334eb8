"""Holding one agent's conversation about one candidate, within the limits and the budget that the settings give."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator

from swestream_tui.activity import Activity
from swestream_tui.agents.locks import RepoLocks
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.task import Feedback
from swestream_tui.domain.text import digest, one_line
from swestream_tui.llm.gateway import Gateway, MeteredModel
from swestream_tui.llm.loop import A, Assignment, Conversation, Ending, converse
from swestream_tui.llm.prompts import load_prompt
from swestream_tui.llm.protocol import ModelStopped
from swestream_tui.llm.tools import Shell
from swestream_tui.sandbox.protocol import Session
from swestream_tui.settings import Settings
from swestream_tui.settings.model import AgentRole
from swestream_tui.store.database import Database
from swestream_tui.store.spending import Account

_TITLES = {
    AgentRole.JUDGE: "the judge",
    AgentRole.ENVIRONMENT: "the environment agent",
    AgentRole.TESTS: "the test agent",
    AgentRole.WRITER: "the writer",
    AgentRole.REVIEWER: "the reviewer",
}
_TURNS_WITHOUT_SHELL = 6
_MODELS_FAULT = (Ending.UNUSABLE, Ending.OVERFLOW, Ending.REPEATING)

ShortText = Annotated[str, AfterValidator(lambda text: one_line(text, 1000))]
"""A model's reason, cut to one line that a list can show."""


class GaveUp(Exception):
    """An agent that was able to work on the candidate found no way. The message says why."""


@dataclass(frozen=True)
class AgentRunner:
    """Asks the agents about one candidate, and charges their calls to its stage."""

    gateway: Gateway
    db: Database
    settings: Settings
    prompt_folder: Path
    """The workspace, where a user's own prompts may lie."""
    locks: RepoLocks
    candidate: Candidate
    feedback: Feedback | None
    """Why the candidate was sent back to this stage, if it was."""
    activity: Activity

    @property
    def complaint(self) -> str:
        """The feedback as a prompt shows it, or an empty string."""
        return self.feedback.text if self.feedback else ""

    def model(self, role: AgentRole) -> str:
        """The name of the model that plays a role."""
        return self.settings.model.endpoint(role).name or ""

    def alone(self, purpose: str) -> AbstractAsyncContextManager[None]:
        """Waits until no other candidate of the repository is at work on the same purpose."""
        return self.locks.hold(self.candidate.repo, purpose, self.activity)

    async def require(self, role: AgentRole) -> None:
        """Raises `ModelStopped` if the agent could not be asked. Call it before building a sandbox for the agent."""
        await self.gateway.check(self.settings.model.endpoint(role), self._account)

    async def ask(
        self,
        role: AgentRole,
        values: Mapping[str, Any],
        answer: type[A],
        check: Callable[[A], Awaitable[str]] | None = None,
        session: Session | None = None,
        prompt_name: str = "",
    ) -> tuple[A, Conversation[A]]:
        """Fills the role's prompt with `values`, and talks with the model until it gives an answer that passes `check`.

        `check` returns an objection, or an empty string. With a `session`, the agent has a shell in it. Raises
        `GaveUp`, or `ModelStopped` where the fault is the model's and says nothing about the candidate.
        """
        limits, endpoint = self.settings.model, self.settings.model.endpoint(role)
        prompt = load_prompt(prompt_name or role, self.prompt_folder)
        basis = digest(role, self.feedback and self.feedback.message) if session else ""
        model = MeteredModel(self.gateway, endpoint, self._account, self.activity, role, prompt.hash, basis)
        assignment = Assignment(
            partial(prompt.render, values),
            answer,
            turns=limits.max_turns if session else min(limits.max_turns, _TURNS_WITHOUT_SHELL),
            seconds=self.settings.timeout(self.candidate.stage),
            tokens=limits.conversation_tokens,
            context_tokens=endpoint.context_tokens,
            shell=Shell(session, self.settings.tests.run_minutes * 60) if session else None,
            check=check,
            objections=4 if session else 3,
        )
        self.activity.say(f"asking {_TITLES[role]} ({endpoint.name}, prompt {prompt.hash})")
        conversation = await converse(model, assignment, self.activity)
        problem = f"{_TITLES[role]} ({endpoint.name}) {conversation.problem}"
        unable = conversation.answer is None and (not session or conversation.ending in _MODELS_FAULT)
        await model.close(problem if unable else "")
        if conversation.answer is None:
            raise ModelStopped(problem) if unable else GaveUp(problem)
        return conversation.answer, conversation

    @property
    def _account(self) -> Account:
        return Account(self.db, self.candidate.id, self.candidate.stage, self.candidate.attempt_id)
