"""A rollout as a row to fine-tune on, and as a file for mini-swe-agent's inspector."""

import json
from collections.abc import Iterator, Sequence

from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.domain.rollout import Rollout
from swestream_tui.export.rows import Row
from swestream_tui.llm.protocol import Message
from swestream_tui.llm.tools import BASH

_CHARACTERS_A_TOKEN = 4


def sft_row(task: FinishedTask, rollout: Rollout, messages: Sequence[Message]) -> Row:
    kept = list(_usable(messages))
    # The server's count leaves out any reasoning that was not sent back to it.
    tokens = max(rollout.length, len(json.dumps(kept, ensure_ascii=False)) // _CHARACTERS_A_TOKEN)
    return {
        "messages": kept,
        "tools": json.loads(rollout.tools) if rollout.tools else [BASH.schema],
        "instance_id": task.id,
        "repo": task.spec.repo,
        "language": task.spec.language,
        "license": task.spec.licence,
        "split": task.about.split,
        "model": rollout.model,
        "tokens": tokens,
        "reward": float(rollout.resolved),
        "ending": rollout.ending,
    }


def inspector_file(rollout: Rollout, messages: Sequence[Message], patch: bytes) -> Row:
    status = "Submitted" if rollout.ending == "answered" else "LimitsExceeded"
    submission = patch.decode(errors="replace")
    end = {"role": "exit", "content": rollout.detail, "extra": {"exit_status": status, "submission": submission}}
    return {
        "instance_id": rollout.candidate_id,
        "info": {
            "model_stats": {"instance_cost": rollout.cost, "api_calls": rollout.turns},
            "config": {"model": {"model_name": rollout.model}},
            "exit_status": status,
            "submission": submission,
            "resolved": rollout.resolved,
            "reward": float(rollout.resolved),
        },
        "messages": [*messages, end],
        "trajectory_format": "mini-swe-agent-1.1",
    }


def _usable(messages: Sequence[Message]) -> Iterator[Message]:
    """Without the replies that could not be acted on, nor the complaints about them: no model should learn those."""
    system, user, *middle, last = messages
    yield from (system, user)
    run = set()
    for message in middle:
        if calls := [_bash(call) for call in message.get("tool_calls", ()) if _is_bash(call)]:
            run |= {call["id"] for call in calls}
            yield {**message, "tool_calls": calls}
        elif message.get("tool_call_id") in run:
            yield message
    yield last


def _is_bash(call: Message) -> bool:
    command = call["function"]["arguments"].get("command")
    return call["function"]["name"] == BASH.name and isinstance(command, str) and bool(command.strip())


def _bash(call: Message) -> Message:
    return {**call, "function": {"name": BASH.name, "arguments": {"command": call["function"]["arguments"]["command"]}}}
