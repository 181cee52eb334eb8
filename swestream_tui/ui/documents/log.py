"""An attempt's log, which holds its agent's transcript too, and the run's events."""

import re
import time
from collections.abc import Sequence

from swestream_tui.store import attempts, runs
from swestream_tui.store.attempts import Attempt
from swestream_tui.store.database import Reader
from swestream_tui.ui import states
from swestream_tui.ui.documents.base import Document, DocumentLine
from swestream_tui.ui.lines import Line, line

_LOOKS = [
    (re.compile(pattern), style)
    for pattern, style in (
        (r"── ", "bold accent"),
        (r"\$ ", "bold teal"),
        (r"\(thinking\) ", "italic dim"),
        (r"answer: ", "rest"),
        (r"\[exit 0\]$", "dim"),
        (r"refused: |unusable: |\[exit \d+\]$|\[stopped |(?i:warning)\b", "warn"),
        (r"E {3}|FAIL|--- FAIL|not ok |Traceback |\[ERROR\]|(?i:error|fatal)\b|[= ]*\d+ (failed|errors?)\b", "bad"),
        (r"PASS|--- PASS|ok |[= ]*\d+ passed\b", "ok"),
    )
]
_EVENT_STYLES = {"error": "alarm", "intake": "warn", "command": "rest", "source": "teal", "engine": "accent"}


def log_line(text: str) -> Line:
    return line((text, next((style for pattern, style in _LOOKS if pattern.match(text)), "")))


class Log(Document):
    """Its last line says why the attempt ended."""

    follows = True
    empty = "No output yet."

    def __init__(self, db: Reader, attempt: Attempt) -> None:
        self.run = attempt
        self._db, self._logged = db, 0

    async def reload(self) -> None:
        self._logged = await attempts.log_length(self._db, self.run.id)
        self.length = self._logged + bool(self.run.result)

    async def texts(self, start: int, count: int) -> Sequence[str]:
        return await attempts.log_lines(self._db, self.run.id, start, max(min(count, self._logged - start), 0))

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        entries = [DocumentLine(log_line(text)) for text in await self.texts(start, count)]
        if self.run.result and start <= self._logged < start + count:
            entries.append(DocumentLine(line(self.run.detail), states.badge(self.run.result) + line("  "), "band"))
        return entries


class Events(Document):
    follows = True
    empty = "Nothing has happened yet."

    def __init__(self, db: Reader) -> None:
        self._db = db

    async def reload(self) -> None:
        self.length = await runs.last_event(self._db)

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        return [
            DocumentLine(
                line(event.message),
                line(
                    (time.strftime("%b %d %H:%M:%S ", time.localtime(event.at)), "dim"),
                    (f"{event.kind:<9}", _EVENT_STYLES.get(event.kind, "dim")),
                ),
            )
            for event in await runs.events(self._db, start, count)
        ]
