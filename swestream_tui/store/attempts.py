"""Each run of a stage on a candidate, with its log."""

import json
import sqlite3
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice

from swestream_tui.domain.candidate import Candidate, StageName
from swestream_tui.domain.resources import Limits, Usage
from swestream_tui.domain.text import plain
from swestream_tui.store.database import Reader, Transaction

LINES_A_ROW = 500
LONGEST_LINE = 2000


class AttemptResult(StrEnum):
    PASSED = "passed"
    SENT_BACK = "sent back"
    HELD = "held"
    REJECTED = "rejected"
    ERROR = "error"
    NO_MEMORY = "no memory"
    INTERRUPTED = "interrupted"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Attempt:
    id: int
    candidate_id: str
    stage: StageName
    number: int
    started_at: float
    ended_at: float | None
    result: AttemptResult | None
    """None while it is in flight."""
    detail: str
    limits: Limits | None
    usage: Usage | None
    """The latest sample."""


async def begin(tx: Transaction, candidate: Candidate) -> int:
    sql = "INSERT INTO attempts (candidate_id, stage, number, started_at) VALUES (?, ?, ?, ?) RETURNING id"
    return int(await tx.value(sql, (candidate.id, candidate.stage, candidate.attempt, tx.clock())))


async def report(tx: Transaction, attempt_id: int, now: str, limits: Limits | None, usage: Usage | None) -> None:
    await tx.run(
        "UPDATE attempts SET detail = ?, limits = ?, usage = coalesce(?, usage) WHERE id = ? AND result IS NULL",
        (now, limits and json.dumps(vars(limits)), usage and json.dumps(vars(usage)), attempt_id),
    )


async def end(tx: Transaction, attempt_id: int | None, result: AttemptResult, detail: str = "") -> None:
    sql = "UPDATE attempts SET ended_at = ?, result = ?, detail = ? WHERE id = ? AND result IS NULL"
    await tx.run(sql, (tx.clock(), result, detail, attempt_id))


def from_row(row: sqlite3.Row) -> Attempt:
    values = dict(row)
    values.update(
        stage=StageName(row["stage"]),
        result=row["result"] and AttemptResult(row["result"]),
        limits=row["limits"] and Limits(**json.loads(row["limits"])),
        usage=row["usage"] and Usage(**json.loads(row["usage"])),
    )
    return Attempt(**values)


async def history(db: Reader, candidate_id: str) -> list[Attempt]:
    rows = await db.rows("SELECT * FROM attempts WHERE candidate_id = ? ORDER BY id", (candidate_id,))
    return [from_row(row) for row in rows]


async def append_log(tx: Transaction, attempt_id: int, text: str) -> None:
    if not text:
        return
    first = await log_length(tx, attempt_id)
    lines = (line[:LONGEST_LINE] for line in plain(text).removesuffix("\n").split("\n"))
    while run := list(islice(lines, LINES_A_ROW)):
        await tx.run("INSERT INTO logs VALUES (?, ?, ?, ?)", (attempt_id, first, len(run), "\n".join(run)))
        first += len(run)


async def log_length(db: Reader, attempt_id: int) -> int:
    sql = "SELECT first_line + lines FROM logs WHERE attempt_id = ? ORDER BY first_line DESC LIMIT 1"
    return int(await db.value(sql, (attempt_id,)) or 0)


async def log_lines(db: Reader, attempt_id: int, start: int, count: int) -> list[str]:
    rows = await db.rows(
        "SELECT first_line, text FROM logs WHERE attempt_id = ? AND first_line > ? AND first_line < ? ORDER BY 1",
        (attempt_id, start - LINES_A_ROW, start + count),
    )
    lines = [line for row in rows for line in row["text"].split("\n")]
    skip = start - rows[0]["first_line"] if rows else 0
    return lines[skip : skip + count]
