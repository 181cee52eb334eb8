"""A model as the solver in an episode."""

from dataclasses import dataclass
from functools import partial
from typing import Never

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Trouble
from swestream_tui.llm.loop import Assignment, Ending, converse
from swestream_tui.llm.prompts import Prompt
from swestream_tui.llm.protocol import Message, Model
from swestream_tui.llm.tools import EPISODE_BASH, Shell
from swestream_tui.runtime.episode import Episode, Forfeit
from swestream_tui.settings.rollout import RolloutSettings


@dataclass(frozen=True)
class Solution:
    messages: list[Message]
    ending: str
    patch: bytes


async def solve(
    episode: Episode, model: Model, prompt: Prompt, limits: RolloutSettings, context_tokens: int, activity: Activity
) -> Solution:
    """Lets the model work until it says that it is done or reaches a limit."""
    assignment: Assignment[Never] = Assignment(
        opening=partial(prompt.render, {"repo": episode.task.repo, "statement": episode.task.statement}),
        answer=None,
        turns=limits.max_turns,
        seconds=limits.timeout_minutes * 60,
        shell=Shell(episode, limits.command_minutes * 60, tool=EPISODE_BASH),
        context_tokens=context_tokens,
        trim=False,
        sampling={"temperature": limits.temperature, "top_p": limits.top_p},
    )
    talk = await converse(model, assignment, activity)
    if talk.ending is Ending.TIME:  # A command is still running, so the files cannot be read.
        raise Forfeit(f"the agent {talk.problem}")
    if not talk.turns:  # That says nothing of the model's skill, so it uses no attempt.
        raise Trouble(f"the agent {talk.problem}")
    return Solution(talk.messages, str(talk.ending), await episode.patch())
