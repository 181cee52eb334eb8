"""What the models were asked, what that cost, and the answers kept for a restart."""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

from swestream_tui.store import runs
from swestream_tui.store.database import Database, Reader

_SUMS = "count(*) AS calls, sum(tokens_in) AS tokens_in, sum(tokens_out) AS tokens_out, sum(cost) AS cost"


@dataclass(frozen=True)
class Spending:
    calls: int = 0
    tokens_in: int = 0
    tokens_out: int = 0
    cost: float = 0
    """Dollars. Zero unless the settings give prices."""

    @property
    def tokens(self) -> int:
        return self.tokens_in + self.tokens_out

    def __add__(self, other: "Spending") -> "Spending":
        return Spending(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )


@dataclass(frozen=True)
class ModelUse:
    """One agent's work in one attempt."""

    attempt_id: int | None
    stage: str
    role: str
    model: str
    prompt: str
    spending: Spending


async def totals(db: Reader) -> dict[str, Spending]:
    """By stage, with `rollout` as one more. A stage that called no model is absent."""
    return {row["stage"]: _spending(row) for row in await db.rows("SELECT * FROM spending")}


async def of_candidate(db: Reader, candidate_id: str) -> dict[str, Spending]:
    sql = f"SELECT stage, {_SUMS} FROM model_calls WHERE candidate_id = ? GROUP BY stage ORDER BY min(id)"
    return {row["stage"]: _spending(row) for row in await db.rows(sql, (candidate_id,))}


async def uses(db: Reader, candidate_id: str) -> list[ModelUse]:
    rows = await db.rows(
        f"SELECT attempt_id, stage, role, model, prompt, {_SUMS} FROM model_calls WHERE candidate_id = ?"
        " GROUP BY 1, 2, 3, 4, 5 ORDER BY min(id)",
        (candidate_id,),
    )
    return [ModelUse(row[0], row[1], row[2], row[3], row[4], _spending(row)) for row in rows]


def overall(parts: Iterable[Spending]) -> Spending:
    return sum(parts, Spending())


def _spending(row: sqlite3.Row) -> Spending:
    return Spending(row["calls"], row["tokens_in"], row["tokens_out"], row["cost"])


@dataclass(frozen=True)
class Account:
    """The agents' ledger for one stage of one candidate."""

    db: Database
    candidate_id: str
    stage: str
    attempt_id: int | None = None

    async def spent(self) -> tuple[int, float]:
        everything = overall((await totals(self.db)).values())
        return everything.tokens, everything.cost

    async def recall(self, key: str) -> str | None:
        sql = "SELECT reply FROM answers WHERE candidate_id = ? AND stage = ? AND key = ?"
        reply: str | None = await self.db.value(sql, (self.candidate_id, self.stage, key))
        return reply

    async def record(
        self, key: str, reply: str, *, role: str, model: str, prompt: str, tokens_in: int, tokens_out: int, cost: float
    ) -> None:
        call = (self.candidate_id, self.attempt_id, self.stage, role, model, prompt, tokens_in, tokens_out, cost)
        async with self.db.transaction() as tx:
            await tx.run("INSERT INTO model_calls VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*call, tx.clock()))
            await tx.run("REPLACE INTO answers VALUES (?, ?, ?, ?)", (self.candidate_id, self.stage, key, reply))

    async def forget(self) -> None:
        async with self.db.transaction() as tx:
            await tx.run("DELETE FROM answers WHERE candidate_id = ? AND stage = ?", (self.candidate_id, self.stage))

    async def announce(self, message: str) -> None:
        async with self.db.transaction() as tx:
            await runs.record(tx, "model", message)
