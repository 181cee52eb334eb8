"""A rollout's conversation."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from swestream_tui.domain.rollout import Rollout
from swestream_tui.store import rollouts
from swestream_tui.store.database import Reader
from swestream_tui.ui import states
from swestream_tui.ui.documents.base import Document, DocumentLine
from swestream_tui.ui.documents.syntax import highlighted
from swestream_tui.ui.lines import line


class Trajectory(Document):
    """Its last line gives the grade."""

    follows = True
    empty = "It has not started yet."

    def __init__(self, db: Reader, rollout: Rollout) -> None:
        self.run = rollout
        self._db = db
        self._lines: list[tuple[str, str]] = []
        self._read: Rollout | None = None

    async def reload(self) -> None:
        if self.run != self._read:
            self._read = self.run
            self._lines = list(_lines(await rollouts.messages(self._db, self.run.id)))
            self.length = len(self._lines) + self.run.finished

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        entries = [
            DocumentLine(highlighted(text, "").styled(style)) for text, style in self._lines[start : start + count]
        ]
        if start <= len(self._lines) < min(start + count, self.length):
            entries.append(DocumentLine(line(self.run.detail), states.badge(self.run.state) + line("  "), "band"))
        return entries


def _lines(messages: Sequence[dict[str, Any]]) -> Iterator[tuple[str, str]]:
    def block(text: object, style: str) -> Iterator[tuple[str, str]]:
        return ((each, style) for each in str(text).rstrip().split("\n")) if text else iter(())

    turn = 0
    for message in messages:
        role = message["role"]
        turn += role == "assistant"
        if role != "tool":
            if message is not messages[0]:
                yield "", ""
            yield f"── turn {turn}" if role == "assistant" else f"── {role}", "bold accent"
        yield from block(message.get("reasoning_content"), "italic dim")
        yield from block(message.get("content"), "" if role == "assistant" else "dim")
        for call in message.get("tool_calls") or ():
            name, arguments = call["function"]["name"], call["function"]["arguments"]
            command = arguments.get("command") if isinstance(arguments, dict) else None
            yield from block(f"$ {command}" if command else f"{name} {json.dumps(arguments)}", "bold teal")
