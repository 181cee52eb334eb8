"""The tool loop that every agent runs."""

import json
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.text import count, one_line
from swestream_tui.llm.history import History
from swestream_tui.llm.prompts import Opening
from swestream_tui.llm.protocol import (
    Call,
    ChatRequest,
    Message,
    Model,
    ModelStopped,
    Overflow,
    Reply,
    RequestRefused,
    Tool,
)
from swestream_tui.llm.replies import ANSWER, FEWEST_TOKENS_A_WORD, words_in
from swestream_tui.llm.tools import BASH, Shell, answer_tool

A = TypeVar("A", bound=BaseModel)

_CHARACTERS_A_TOKEN = 3
_MISSES = 4
"""Unusable replies in a row that end a conversation."""
_SHRINKS = 8
_WARN_AT = 3


class Ending(StrEnum):
    """Why a conversation ended."""

    ANSWERED = "answered"
    TURNS = "turns"
    TOKENS = "tokens"
    TIME = "time"
    REPEATING = "repeating"
    OBJECTIONS = "objections"
    UNUSABLE = "unusable"
    OVERFLOW = "overflow"


@dataclass(frozen=True)
class Assignment(Generic[A]):
    """What an agent is asked, the tools that it gets, and its limits."""

    opening: Callable[[int], Opening]
    """Makes the first two messages, within a number of characters."""
    answer: type[A] | None
    """With None, a reply without a tool call ends the conversation."""
    turns: int
    seconds: float
    tokens: int | None = None
    """Read and written, summed over all turns."""
    context_tokens: int = 100_000
    shell: Shell | None = None
    check: Callable[[A], Awaitable[str]] | None = None
    """Says what is wrong with an answer, or nothing. The model hears it and goes on."""
    objections: int = 3
    trim: bool = True
    """With False the model always sees every message, and an overflow ends the conversation."""
    sampling: Mapping[str, float | None] = field(default_factory=dict)

    @property
    def tools(self) -> list[Tool]:
        tools = []
        if self.shell:
            tools.append(self.shell.tool)
        if self.answer:
            tools.append(answer_tool(self.answer))
        return tools


@dataclass
class Conversation(Generic[A]):
    ending: Ending | None = None
    problem: str = ""
    """Why there is no answer, as the rest of a sentence that begins with "the agent"."""
    answer: A | None = None
    messages: list[Message] = field(default_factory=list)
    """All of them, untrimmed."""
    cut: frozenset[str] = frozenset()
    """The opening's data blocks that the model did not see whole."""
    turns: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    length: int = 0
    """The tokens of the last request and its reply."""


async def converse(model: Model, job: Assignment[A], activity: Activity) -> Conversation[A]:
    """Runs the tool loop until an answer or a limit. Raises `Trouble`, `ModelStopped` and the sandbox's errors."""
    return await _Loop(model, job, activity).run()


class _Loop(Generic[A]):
    def __init__(self, model: Model, job: Assignment[A], activity: Activity) -> None:
        self._model, self._job, self._activity = model, job, activity
        room = job.context_tokens * _CHARACTERS_A_TOKEN
        self._history = History(job.opening, room, 0.5 if job.shell else 0.9)
        self._result: Conversation[A] = Conversation()
        self._misses = self._shrinks = self._objections = 0
        self._has_called = False
        self._previous: tuple[list[Message], Reply] = [], Reply()

    async def run(self) -> Conversation[A]:
        self._activity.log(self._history.opening.user + "\n")
        try:
            async with self._activity.deadline(self._job.seconds) as deadline:
                while not self._result.ending:
                    await self._activity.checkpoint()
                    await self._turn()
                    self._check_limits()
        except TimeoutError:
            if not deadline.expired():
                raise
            self._end(Ending.TIME, f"used up its {self._job.seconds / 60:.3g} minutes")
        self._result.messages, self._result.cut = self._history.whole, self._history.opening.cut
        return self._result

    async def _turn(self) -> None:
        if not (reply := await self._ask()):
            return
        self._activity.say(f"step {self._result.turns} of at most {self._job.turns}")
        if reply.reasoning:
            self._activity.log(f"(thinking) {reply.reasoning}\n")
        if reply.text:
            self._activity.log(f"{reply.text}\n")
        if reply.calls:
            self._has_called = True
            self._history.add(reply, [await self._perform(call) + self._warning() for call in reply.calls])
        elif reply.fault or self._needs_call or not reply.text:
            names = " or ".join(tool.name for tool in self._job.tools)
            complaint = f"{reply.fault or 'Your reply had no tool call.'} Call {names}."
            self._history.add_unusable(reply, self._miss(complaint))
        else:
            self._history.add(reply, [])
            self._end(Ending.ANSWERED)

    @property
    def _needs_call(self) -> bool:
        return self._job.answer is not None or not self._has_called

    async def _ask(self) -> Reply | None:
        job, result = self._job, self._result
        messages = self._history.fitted() if job.trim else self._history.whole
        originals, fewest = self._history.originals(messages), self._fewest_tokens(messages)
        request = ChatRequest(messages, job.tools, self._needs_call, job.sampling, originals, fewest)
        try:
            reply = await self._model.complete(request)
        except Overflow as overflow:
            if isinstance(overflow, Trouble) and not job.trim:
                raise
            self._shrink(str(overflow))
            return None
        except RequestRefused as refused:
            self._refused(str(refused))
            return None
        result.tokens_in += reply.tokens_in
        result.tokens_out += reply.tokens_out
        result.length = reply.tokens_in + reply.tokens_out
        if reply.refusal:
            self._refused(one_line(reply.refusal))
            return None
        if reply.truncated:
            self._truncated(reply.tokens_in)
            return None
        self._previous = messages, reply
        result.turns += 1
        return reply

    def _fewest_tokens(self, messages: list[Message]) -> dict[str, float]:
        """A prompt that grew must count more tokens than before. It does not when Ollama drops the oldest messages."""
        old_messages, old = self._previous
        if not old.counted_by or messages[: len(old_messages)] != old_messages:
            return {}
        if messages[-1]["role"] == "user" and any("reasoning_content" in message for message in old_messages):
            return {}  # Chat templates drop the reasoning that came before a user's message.
        return {old.counted_by: old.tokens_in + FEWEST_TOKENS_A_WORD * words_in(messages[len(old_messages) :])}

    def _truncated(self, tokens_read: int) -> None:
        """A solver that meets its model's real limit has had its chance. One on a server set far lower has not."""
        most, expected = max(tokens_read, self._previous[1].tokens_in), self._job.context_tokens
        if not self._job.trim and most < expected / 2:
            raise ModelStopped(
                f"the server drops messages from a prompt of over about {most:,} tokens. Give it a context of"
                f" {expected:,}, or set context_tokens to what it has"
            )
        self._shrink(f"the server read only {tokens_read:,} tokens of it")

    def _refused(self, cause: str) -> None:
        if self._job.answer is None:  # Any ending would have the unfinished work graded.
            raise Trouble(f"the agent was refused: {cause}")
        self._end(Ending.UNUSABLE, f"was refused: {cause}")

    def _shrink(self, cause: str) -> None:
        self._shrinks += 1
        if self._job.trim and self._shrinks <= _SHRINKS and self._history.shrink():
            self._activity.say(f"shortening the prompt: {cause}")
        else:
            self._end(Ending.OVERFLOW, f"has too small a context for the prompt: {cause}")

    async def _perform(self, call: Call) -> str:
        if self._result.ending:
            return "Not run: the conversation is over."
        if call.name == BASH.name and self._job.shell:
            self._misses = 0
            return await self._job.shell.run(call.arguments, self._activity)
        if call.name != ANSWER or self._job.answer is None:
            return self._miss(f"There is no tool named {call.name[:80]!r}.")
        self._activity.log(f"answer: {json.dumps(call.arguments, indent=2, ensure_ascii=False)}\n")
        try:
            answer = self._job.answer.model_validate(call.arguments)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}" for problem in error.errors()[:6])
            return self._miss(f"The answer does not fit its schema. {'; '.join(problems)}.")
        return await self._consider(answer)

    async def _consider(self, answer: A) -> str:
        self._misses = 0
        if self._job.check and (objection := await self._job.check(answer)):
            self._objections += 1
            self._activity.log(f"refused: {objection}\n")
            if self._objections >= self._job.objections:
                first = objection.partition("\n")[0]
                self._end(Ending.OBJECTIONS, f"gave {count(self._objections, 'answer')} that failed; the last: {first}")
            return f"Your answer is refused. {objection}"
        self._result.answer = answer
        self._end(Ending.ANSWERED)
        return "Accepted."

    def _miss(self, complaint: str) -> str:
        """Counts an unusable reply, and returns the complaint for the model."""
        self._misses += 1
        self._activity.log(f"unusable: {complaint}\n")
        if self._misses >= _MISSES:
            self._end(Ending.UNUSABLE, f"gave {_MISSES} unusable replies in a row, and was last told: {complaint}")
        return complaint

    def _warning(self) -> str:
        left = self._job.turns - self._result.turns
        near = self._job.shell and self._job.answer and left <= _WARN_AT
        return f"\nYou have {count(left, 'turn')} left to call {ANSWER}." if near else ""

    def _check_limits(self) -> None:
        job, result = self._job, self._result
        if job.shell and job.shell.stuck:
            self._end(Ending.REPEATING, "kept repeating one command")
        if result.turns >= job.turns:
            self._end(Ending.TURNS, f"used up its {count(job.turns, 'turn')}")
        if job.tokens and result.tokens_in + result.tokens_out >= job.tokens:
            self._end(Ending.TOKENS, f"used up its {job.tokens:,} tokens")

    def _end(self, ending: Ending, problem: str = "") -> None:
        """Ends the conversation, unless it has ended already."""
        if not self._result.ending:
            self._result.ending, self._result.problem = ending, problem
            if problem:
                self._activity.say(f"the agent {problem}")
