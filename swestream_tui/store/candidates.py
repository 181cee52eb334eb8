"""Candidates and their dossiers."""

import json
import sqlite3
from collections.abc import AsyncIterator, Iterable
from dataclasses import fields
from functools import cache
from typing import Any, get_type_hints

from pydantic import TypeAdapter

from swestream_tui.domain.candidate import Candidate, StageName, State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Dossier
from swestream_tui.store.database import Reader, Transaction

COLUMNS = tuple(field.name for field in fields(Candidate))
PARTS = tuple(field.name for field in fields(Dossier))
_UPDATED = ", ".join(f"{name} = :{name}" for name in COLUMNS if name not in ("id", "repo", "merge_commit"))
_EMPTY = Dossier()


def from_row(row: sqlite3.Row) -> Candidate:
    values = {name: row[name] for name in COLUMNS}
    values.update(
        stage=StageName(row["stage"]),
        state=State(row["state"]),
        code=Reason(row["code"]),
        validated=bool(row["validated"]),
        paused=bool(row["paused"]),
        returns={StageName(stage): times for stage, times in json.loads(row["returns"]).items()},
    )
    return Candidate(**values)


def to_row(candidate: Candidate) -> dict[str, Any]:
    return {**vars(candidate), "returns": json.dumps(candidate.returns)}


async def get(db: Reader, candidate_id: str) -> Candidate:
    row = await db.row("SELECT * FROM candidates WHERE id = ?", (candidate_id,))
    if row is None:
        raise InputError(f"No candidate has the id {candidate_id!r}. `swestream list` shows the ids.")
    return from_row(row)


async def every(db: Reader, states: Iterable[State] = State) -> AsyncIterator[Candidate]:
    """In the order that they were found, a page in memory at a time."""
    last, wanted = 0, json.dumps(list(states))
    sql = "SELECT * FROM candidates WHERE seq > ? AND +state IN (SELECT value FROM json_each(?)) ORDER BY seq LIMIT 500"
    while rows := await db.rows(sql, (last, wanted)):
        for row in rows:
            yield from_row(row)
        last = rows[-1]["seq"]


async def tallies(db: Reader) -> dict[tuple[StageName, State], int]:
    rows = await db.rows("SELECT * FROM tallies WHERE total > 0")
    return {(StageName(row["stage"]), State(row["state"])): row["total"] for row in rows}


async def totals(db: Reader) -> dict[State, int]:
    counted = await tallies(db)
    return {wanted: sum(total for (_, state), total in counted.items() if state is wanted) for wanted in State}


async def save(tx: Transaction, changed: Iterable[Candidate], due_at: float | None = None) -> None:
    """Writes the candidates' rows. Their `updated_at` is when they last changed stage or state."""
    await tx.run_many(
        f"UPDATE candidates SET {_UPDATED}, due_at = coalesce(:due_at, due_at),"
        " updated_at = iif((stage, state) = (:stage, :state), updated_at, :now) WHERE id = :id",
        [{**to_row(candidate), "now": tx.clock(), "due_at": due_at} for candidate in changed],
    )


async def dossier(db: Reader, candidate_id: str) -> Dossier:
    rows = await db.rows("SELECT name, value FROM parts WHERE candidate_id = ?", (candidate_id,))
    return Dossier(**{row["name"]: adapter(row["name"]).validate_json(row["value"]) for row in rows})


async def save_dossier(tx: Transaction, candidate_id: str, new: Dossier, old: Dossier = _EMPTY) -> None:
    """Writes the parts that differ."""
    for name in PARTS:
        part = getattr(new, name)
        if part == getattr(old, name):
            continue
        if part:
            value = adapter(name).dump_json(part).decode()
            await tx.run("INSERT OR REPLACE INTO parts VALUES (?, ?, ?)", (candidate_id, name, value))
        else:
            await tx.run("DELETE FROM parts WHERE candidate_id = ? AND name = ?", (candidate_id, name))


@cache
def adapter(part: str) -> TypeAdapter[Any]:
    return TypeAdapter(get_type_hints(Dossier)[part])
