"""Each repository's ledger of flaky tests. What one task learns about a test holds for all the others."""

from collections.abc import Iterable

from swestream_tui.domain.candidate import State
from swestream_tui.domain.events import FlakesKnown, Record
from swestream_tui.domain.rollout import basis_of
from swestream_tui.domain.task import Task
from swestream_tui.store import decisions, records
from swestream_tui.store.database import Database, Reader, Transaction


async def known(db: Reader, repo: str) -> frozenset[str]:
    """The families of the repository's flaky tests."""
    return frozenset(row["family"] for row in await db.rows("SELECT family FROM flaky_tests WHERE repo = ?", (repo,)))


async def add(db: Database, repo: str, families: Iterable[str]) -> None:
    if rows := [(repo, family) for family in families]:
        async with db.transaction() as tx:
            await tx.run_many("INSERT OR IGNORE INTO flaky_tests (repo, family) VALUES (?, ?)", rows)


async def drop_from_lists(tx: Transaction, finished: Record) -> Record:
    """Takes the ledger's tests out of the lists of a candidate whose attempt has just ended, and returns it.

    If the ledger has grown, the repository's other tasks lose them too. Those in flight do when their attempt ends.
    """
    repo = finished.candidate.repo
    if not (families := await known(tx, repo)):
        return finished
    if await tx.run("UPDATE flaky_tests SET applied = 1 WHERE repo = ? AND NOT applied", (repo,)):
        others = "SELECT id FROM candidates WHERE repo = ? AND validated AND attempt_id IS NULL AND id != ?"
        for row in await tx.rows(others, (repo, finished.candidate.id)):
            await _drop(tx, await records.get(tx, row["id"]), families)
    return await _drop(tx, finished, families)


async def _drop(tx: Transaction, old: Record, families: frozenset[str]) -> Record:
    new, name = await records.apply(tx, old, FlakesKnown(families)), old.candidate.id
    if old.candidate.state is State.ACCEPTED and new.candidate.state is not State.ACCEPTED:
        await decisions.supersede(tx, name)
    before, after = Task.of(old.candidate, old.dossier), Task.of(new.candidate, new.dossier)
    if new != old and before and after:  # It is still the same problem, so its rollouts still count.
        sql = "UPDATE OR IGNORE rollouts SET basis = ? WHERE candidate_id = ? AND basis = ?"
        await tx.run(sql, (basis_of(after.spec), name, basis_of(before.spec)))
    return new
