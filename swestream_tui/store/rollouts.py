"""Rollouts: their queue, their results and their trajectories."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import fields
from typing import Any

from swestream_tui.domain.rollout import PassCount, Rollout, RolloutState
from swestream_tui.store.database import Reader, Transaction

STAGE = "rollout"
"""What the model's calls are charged to."""
_COLUMNS = ", ".join(field.name for field in fields(Rollout))
_OPEN = "state IN ('waiting', 'running', 'error')"
_REPO_PAUSED = (
    "(SELECT repos.paused FROM candidates JOIN repos ON name = repo WHERE candidates.id = rollouts.candidate_id)"
)
_PROGRESS = ("detail", "ending", "turns", "tokens_in", "tokens_out", "length", "cost", "tools")


async def get(db: Reader, rollout_id: int) -> Rollout | None:
    return next(iter(await _where(db, "id = ?", rollout_id)), None)


async def of_candidate(db: Reader, candidate_id: str) -> list[Rollout]:
    return await _where(db, "candidate_id = ? ORDER BY model, id", candidate_id)


async def in_state(db: Reader, state: RolloutState, limit: int = 200) -> list[Rollout]:
    return await _where(db, "state = ? LIMIT ?", state, limit)


async def totals(db: Reader) -> dict[RolloutState, int]:
    return {RolloutState(state): n for state, n in await db.rows("SELECT state, count(*) FROM rollouts GROUP BY 1")}


async def doings(db: Reader) -> list[str]:
    return [f"{each.candidate_id} rollout: {each.detail}" for each in await in_state(db, RolloutState.RUNNING)]


async def messages(db: Reader, rollout_id: int) -> list[dict[str, Any]]:
    """In the chat-completions form, with a call's arguments as an object. They grow while the rollout runs."""
    rows = await db.rows("SELECT message FROM rollout_messages WHERE rollout_id = ? ORDER BY position", (rollout_id,))
    return [json.loads(row["message"]) for row in rows]


async def patch(db: Reader, rollout_id: int) -> bytes:
    return bytes(await db.value("SELECT patch FROM rollouts WHERE id = ?", (rollout_id,)) or b"")


async def plans(db: Reader) -> dict[str, str]:
    """The plans by model. A solver whose rollouts were only imported has none."""
    return {row["model"]: row["plan"] for row in await db.rows("SELECT model, plan FROM solvers WHERE plan != ''")}


async def solvers(db: Reader) -> list[str]:
    return [row["model"] for row in await db.rows("SELECT model FROM solvers")]


async def pass_counts(db: Reader, candidate_id: str, basis: str) -> dict[str, PassCount]:
    """The graded attempts at a task in one form, by model."""
    rows = await db.rows(
        "SELECT model, sum(state = 'resolved'), count(*) FROM rollouts"
        " WHERE candidate_id = ? AND basis = ? AND finished GROUP BY model ORDER BY model",
        (candidate_id, basis),
    )
    return {model: PassCount(passed, attempts) for model, passed, attempts in rows}


async def set_plan(tx: Transaction, model: str, plan: str) -> None:
    await tx.run("INSERT INTO solvers VALUES (?, ?) ON CONFLICT DO UPDATE SET plan = excluded.plan", (model, plan))


async def add(tx: Transaction, candidate_id: str, model: str, basis: str, most: int) -> int:
    """Queues the next attempt, unless one is open or resolved, or `most` are used up. Returns 1 if it did."""
    return await tx.run(
        """INSERT INTO rollouts (candidate_id, model, basis, number)
           SELECT :id, :model, :basis, last + 1 FROM (
               SELECT count(*) AS used, total(state = 'unresolved') AS missed, coalesce(max(number), 0) AS last
               FROM rollouts WHERE candidate_id = :id AND model = :model AND basis = :basis)
           WHERE used = missed AND used < :most AND (SELECT state FROM candidates WHERE id = :id) = 'accepted'""",
        {"id": candidate_id, "model": model, "basis": basis, "most": most},
    )


async def add_samples(tx: Transaction, candidate_id: str, model: str, basis: str, samples: int) -> int:
    """Queues attempts until the task has this many, whatever their results. Returns 1 if it needed any."""
    key = {"id": candidate_id, "model": model, "basis": basis}
    if await tx.value("SELECT state FROM candidates WHERE id = :id", key) != "accepted":
        return 0
    [(made, last)] = await tx.rows(
        "SELECT count(*), coalesce(max(number), 0) FROM rollouts"
        " WHERE candidate_id = :id AND model = :model AND basis = :basis",
        key,
    )
    await tx.run_many(
        "INSERT INTO rollouts (candidate_id, model, basis, number) VALUES (:id, :model, :basis, :number)",
        [key | {"number": last + more} for more in range(1, samples - made + 1)],
    )
    return int(samples > made)


async def cancel(tx: Transaction, candidate_id: str, model: str | None) -> int:
    sql = f"DELETE FROM rollouts WHERE candidate_id = ? AND model = coalesce(?, model) AND {_OPEN}"
    return await tx.run(sql, (candidate_id, model))


async def drop(tx: Transaction, rollout_id: int) -> None:
    await tx.run("DELETE FROM rollouts WHERE id = ?", (rollout_id,))


async def set_paused(tx: Transaction, candidate_id: str, paused: bool) -> bool:
    sql = f"UPDATE rollouts SET paused = :paused WHERE candidate_id = :id AND paused != :paused AND {_OPEN}"
    return bool(await tx.run(sql, {"id": candidate_id, "paused": paused}))


async def resume_all(tx: Transaction) -> None:
    await tx.run(f"UPDATE rollouts SET paused = 0 WHERE paused AND {_OPEN}")


async def is_paused(db: Reader, rollout_id: int) -> bool | None:
    """By itself or with its repository. None if it was cancelled."""
    paused = await db.value(f"SELECT paused OR {_REPO_PAUSED} FROM rollouts WHERE id = ?", (rollout_id,))
    return None if paused is None else bool(paused)


async def next_due(db: Reader, model: str, state: RolloutState) -> Rollout | None:
    where = f"state = ? AND model = ? AND due_at <= ? AND NOT paused AND NOT {_REPO_PAUSED} ORDER BY id LIMIT 1"
    return next(iter(await _where(db, where, state, model, db.clock())), None)


async def any_left(db: Reader, model: str, state: RolloutState, patience: int) -> bool:
    """Whether the model has a rollout in this state that is not paused and has failed fewer than `patience` times."""
    sql = f"SELECT 1 FROM rollouts WHERE state = ? AND model = ? AND failures < ? AND NOT paused AND NOT {_REPO_PAUSED}"
    return bool(await db.value(f"{sql} LIMIT 1", (state, model, patience)))


async def paused_ids(db: Reader) -> set[int]:
    """The unfinished rollouts that are paused, by themselves or with their repository."""
    return {row["id"] for row in await db.rows(f"SELECT id FROM rollouts WHERE {_OPEN} AND (paused OR {_REPO_PAUSED})")}


async def move(tx: Transaction, rollout: Rollout, wait: float = 0) -> bool:
    """Stores its state. False if it was cancelled."""
    sql = "UPDATE rollouts SET state = :state, detail = :detail, failures = :failures, due_at = :due WHERE id = :id"
    return bool(await tx.run(sql, {**vars(rollout), "due": tx.clock() + wait}))


async def report(tx: Transaction, rollout: Rollout, start: int, added: Sequence[dict[str, Any]]) -> None:
    """Stores its progress, and its messages from position `start` on."""
    updated = ", ".join(f"{name} = :{name}" for name in _PROGRESS)
    if await tx.run(f"UPDATE rollouts SET {updated} WHERE id = :id AND state = 'running'", vars(rollout)) and added:
        await tx.run("DELETE FROM rollout_messages WHERE rollout_id = ? AND position >= ?", (rollout.id, start))
        rows = [(rollout.id, position, json.dumps(message)) for position, message in enumerate(added, start)]
        await tx.run_many("INSERT INTO rollout_messages VALUES (?, ?, ?)", rows)


async def save_patch(tx: Transaction, rollout_id: int, solution: bytes) -> None:
    await tx.run("UPDATE rollouts SET patch = ? WHERE id = ?", (solution, rollout_id))


async def forget_answers(tx: Transaction, candidate_id: str) -> None:
    """The answers kept for a restart go once no rollout of the task could replay them."""
    await tx.run(
        "DELETE FROM answers WHERE candidate_id = :id AND stage = :stage"
        f" AND NOT EXISTS (SELECT 1 FROM rollouts WHERE candidate_id = :id AND {_OPEN})",
        {"id": candidate_id, "stage": STAGE},
    )


async def recover(tx: Transaction) -> int:
    await tx.run("UPDATE rollouts SET due_at = 0, failures = 1 WHERE state = 'error'")
    return await tx.run("UPDATE rollouts SET state = 'waiting', detail = '' WHERE state = 'running'")


async def _where(db: Reader, condition: str, *parameters: object) -> list[Rollout]:
    return list(_rollouts(await db.rows(f"SELECT {_COLUMNS} FROM rollouts WHERE {condition}", parameters)))


def _rollouts(rows: Iterable[sqlite3.Row]) -> Iterable[Rollout]:
    return (Rollout(**{**row, "state": RolloutState(row["state"]), "paused": bool(row["paused"])}) for row in rows)
