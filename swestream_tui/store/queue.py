"""The engine's view of the candidates: who goes next, and what an attempt's end changes."""

import math

from swestream_tui.domain import lifecycle
from swestream_tui.domain.candidate import Candidate, StageName, State
from swestream_tui.domain.events import CapReached, Finished, Frozen, Interrupted, Record, RetryLimits, Started
from swestream_tui.domain.verdict import Advance, SendBack, Verdict
from swestream_tui.store import attempts, candidates, flakes, records, results
from swestream_tui.store.attempts import AttemptResult
from swestream_tui.store.database import Reader, Transaction

MOST_MISSED_TURNS = 10
"""For one lost candidate. Its time may include a night's pause."""
# INDEXED BY keeps a dispatch's cost flat, whatever indexes the screens add.
_READY = "SELECT * FROM candidates INDEXED BY {} WHERE state = 'waiting' AND rank < 6"
_AGED = _READY.format("ageing") + " AND updated_at <= ? ORDER BY updated_at LIMIT 1"
_BEST = _READY.format("ready") + " ORDER BY rank, updated_at LIMIT 1"
_DUE = "SELECT * FROM candidates INDEXED BY errors WHERE state = 'error' AND due_at <= ? ORDER BY due_at LIMIT 1"
_NEW = "SELECT * FROM candidates INDEXED BY intake WHERE state = 'waiting' AND rank = 6 ORDER BY turn"


async def next_ready(db: Reader, ageing_seconds: float) -> Candidate | None:
    """The begun candidate to go on with: one that has waited long, an error that is due, or the furthest along."""
    now = db.clock()
    row = await db.row(_AGED, (now - ageing_seconds,)) or await db.row(_DUE, (now,)) or await db.row(_BEST)
    return candidates.from_row(row) if row else None


async def next_new(db: Reader) -> Candidate | None:
    """The candidate to begin next. Repositories take turns."""
    row = await db.row(f"{_NEW} LIMIT 1")
    return candidates.from_row(row) if row else None


async def before_their_builds(db: Reader, most: int) -> list[Candidate]:
    """The begun candidates that have no image yet, and then so many of those to begin next."""
    early = "stage IN ('select', 'environment')"
    rows = [
        *await db.rows(f"SELECT * FROM candidates INDEXED BY in_flight WHERE attempt_id IS NOT NULL AND {early}"),
        *await db.rows(f"{_READY.format('ready')} AND {early} LIMIT ?", (most,)),
        *await db.rows(f"{_NEW} LIMIT ?", (most,)),
    ]
    return list({row["id"]: candidates.from_row(row) for row in rows}.values())


async def current_turn(db: Reader) -> int:
    row = await db.row(f"{_NEW} LIMIT 1")
    return int(row["turn"]) if row else 0


async def claim(tx: Transaction, seen: Candidate, cap: int) -> Candidate | None:
    """Starts an attempt, unless the candidate has changed since it was seen or its repository has enough tasks."""
    if await is_full(tx, seen.repo, cap):
        await records.apply_where(tx, "repo = ? AND state IN ('waiting', 'error')", (seen.repo,), CapReached(cap))
    if await candidates.get(tx, seen.id) != seen:
        return None
    await records.apply_where(tx, "id = ?", (seen.id,), Started(await attempts.begin(tx, seen)))
    return await candidates.get(tx, seen.id)


async def in_flight(db: Reader) -> list[Candidate]:
    rows = await db.rows("SELECT * FROM candidates INDEXED BY in_flight WHERE attempt_id IS NOT NULL")
    return [candidates.from_row(row) for row in rows]


async def set_frozen(tx: Transaction, attempt_id: int, frozen: bool) -> None:
    """Records whether an attempt has really come to a stop for a pause."""
    condition = "attempt_id = ? AND (state = 'paused') != ?"
    await records.apply_where(tx, condition, (attempt_id, frozen), Frozen(frozen))


async def finish(tx: Transaction, record: Record, verdict: Verdict, limits: RetryLimits, cap: int) -> str:
    """Ends the candidate's attempt with a stage's verdict. Returns what became of the candidate, in words."""
    candidate = record.candidate
    event = Finished(verdict, limits, cap if await is_full(tx, candidate.repo, cap) else None)
    result, detail = _ending(verdict, lifecycle.apply(record, event).candidate)
    await attempts.end(tx, candidate.attempt_id, result, detail)  # First: a trigger on candidates reads the result.
    moved = await flakes.drop_from_lists(tx, await records.apply(tx, record, event))
    await results.prune(tx, candidate.id, moved.dossier)
    if result is AttemptResult.REJECTED and candidate.stage is not StageName.SELECT:
        await _miss_turns(tx, candidate)
    if moved.candidate.state.is_final:
        return f"{moved.candidate.state}, {moved.candidate.reason or detail}"
    return f"{result}, {detail}".removesuffix(", ")


async def recover(tx: Transaction) -> int:
    """Requeues the attempts that the last engine left in flight, and makes the candidates in error due at once."""
    for candidate in await in_flight(tx):
        await attempts.end(tx, candidate.attempt_id, AttemptResult.INTERRUPTED, "the run stopped")
    await tx.run("UPDATE candidates SET due_at = 0, failures = 1 WHERE state = 'error'")
    return await records.apply_where(tx, "attempt_id IS NOT NULL", (), Interrupted())


async def fresh_errors(db: Reader, patience: int) -> int:
    """Counts the candidates in error that have failed fewer than `patience` times in a row."""
    sql = "SELECT count(*) FROM candidates INDEXED BY errors WHERE state = 'error' AND failures < ?"
    return int(await db.value(sql, (patience,)))


async def is_full(db: Reader, repo: str, cap: int) -> bool:
    return bool(
        await db.value("SELECT count(*) >= ? FROM candidates WHERE repo = ? AND state = 'accepted'", (cap, repo))
    )


async def doings(db: Reader) -> list[str]:
    """What each attempt in flight is doing, in words."""
    rows = await db.rows(
        "SELECT candidates.id, detail FROM candidates INDEXED BY in_flight JOIN attempts ON attempts.id = attempt_id"
        " WHERE attempt_id IS NOT NULL"
    )
    return [f"{row['id']} {row['detail']}" for row in rows]


async def _miss_turns(tx: Transaction, lost: Candidate) -> None:
    """Has a repository miss a turn for each begun minute that it spent in vain, so that better ones go first."""
    seconds = await tx.value("SELECT total(ended_at - started_at) FROM attempts WHERE candidate_id = ?", (lost.id,))
    missed = (min(max(math.ceil(seconds / 60), 1), MOST_MISSED_TURNS), lost.repo)
    await tx.run("UPDATE candidates SET turn = turn + ? WHERE repo = ? AND state = 'waiting' AND +rank = 6", missed)
    await tx.run("UPDATE repos SET next_turn = next_turn + ? WHERE name = ?", missed)


def _ending(verdict: Verdict, moved: Candidate) -> tuple[AttemptResult, str]:
    """How an attempt's history tells of a verdict that left the candidate as `moved`."""
    if isinstance(verdict, Advance):
        return AttemptResult.PASSED, verdict.summary
    if isinstance(verdict, SendBack) and not moved.state.is_final:
        return AttemptResult.SENT_BACK, f"to {verdict.feedback.stage}: {verdict.feedback.message}"
    return AttemptResult.HELD if moved.state is State.HELD else AttemptResult.REJECTED, moved.reason
