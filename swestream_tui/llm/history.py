"""A conversation's messages, and the part of them that fits the model's context."""

import json
from collections.abc import Callable, Sequence

from swestream_tui.llm.prompts import Opening, shorten
from swestream_tui.llm.protocol import Message, Reply

_OLD_OUTPUT = 300
_SHRINK = 0.6


class History:
    def __init__(self, opening: Callable[[int], Opening], room: int, opening_share: float) -> None:
        self._render = opening
        self._room = room
        self._share = opening_share
        self._turns: list[list[Message]] = []
        self._originals: list[Message] = []
        self.opening = opening(int(room * opening_share))

    @property
    def whole(self) -> list[Message]:
        return self._with(self._turns)

    def add(self, reply: Reply, results: Sequence[str]) -> None:
        """Adds a usable reply, and one result for each of its calls."""
        message: Message = {"role": "assistant", "content": reply.text}
        if reply.reasoning:
            message["reasoning_content"] = reply.reasoning
        # Trajectories get ids of ours, since servers repeat theirs or give none. Some take only nine characters.
        ids = [f"c{len(self._turns):04}n{index:03}" for index in range(len(reply.calls))]
        if reply.calls:
            message["tool_calls"] = [
                {"id": call_id, "type": "function", "function": vars(call)}
                for call_id, call in zip(ids, reply.calls, strict=True)
            ]
        answers = [{"role": "tool", "tool_call_id": i, "content": text} for i, text in zip(ids, results, strict=True)]
        self._turns.append([message, *answers])
        self._originals.append(reply.original)

    def add_unusable(self, reply: Reply, complaint: str) -> None:
        """Adds a reply and what was wrong with it. A broken call is left out, since some servers refuse those."""
        said = "(an unusable reply)" if reply.fault or not reply.text else shorten(reply.text, 2000)
        self._turns.append([{"role": "assistant", "content": said}, {"role": "user", "content": complaint}])
        self._originals.append(reply.original)

    def originals(self, messages: Sequence[Message]) -> list[Message]:
        """The server's own form of each reply in `messages`, which is `whole` or `fitted()`."""
        kept = sum(message["role"] == "assistant" for message in messages)
        return self._originals[len(self._originals) - kept :]

    def fitted(self) -> list[Message]:
        """The messages within the room: old output is shortened, then old turns go, then new output is shortened."""
        turns = list(self._turns)
        excess = _size(self._with(turns)) - self._room
        for index, turn in enumerate(turns[:-1]):
            if excess > 0:
                turns[index] = _shortened(turn, _OLD_OUTPUT)
                excess -= _size(turn) - _size(turns[index])
        while excess > 0 and len(turns) > 1:
            excess -= _size(turns.pop(0))
        if excess > 0 and turns:
            turns[-1] = _shortened(turns[-1], max(_OLD_OUTPUT, (_size(turns[-1]) - excess) // len(turns[-1])))
        return self._with(turns)

    def shrink(self) -> bool:
        """Reduces the room. Returns whether the next request will be smaller than the last."""
        before = _size(self.fitted())
        self._room = int(before * _SHRINK)
        self.opening = self._render(int(self._room * self._share))
        return _size(self.fitted()) < before * 0.95

    def _with(self, turns: list[list[Message]]) -> list[Message]:
        first = [{"role": "system", "content": self.opening.system}, {"role": "user", "content": self.opening.user}]
        return first + [message for turn in turns for message in turn]


def _shortened(turn: list[Message], most: int) -> list[Message]:
    return [turn[0], *({**message, "content": shorten(message["content"], most)} for message in turn[1:])]


def _size(messages: Sequence[Message]) -> int:
    return sum(
        len(message["content"])
        + len(message.get("reasoning_content", ""))
        + len(json.dumps(message.get("tool_calls", "")))
        for message in messages
    )
