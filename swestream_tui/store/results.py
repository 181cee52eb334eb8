"""Test runs, with one row for each test's result."""

import json
from dataclasses import astuple

from swestream_tui.domain.outcome import Outcome, Pair, RunIds, TestResult, TestRun, Trial
from swestream_tui.domain.task import Dossier
from swestream_tui.store.database import Database, Reader, Transaction


async def save(db: Database, candidate_id: str, trial: Trial) -> RunIds:
    """Stores the runs. Unless the candidate's dossier comes to name them, `prune` removes them again."""
    async with db.transaction() as tx:
        before, after = [await save_run(tx, candidate_id, run) for run in (trial.pair.before, trial.pair.after)]
        others = (trial.base, trial.affected, trial.later)
        return RunIds(before, after, *[await save_run(tx, candidate_id, run) if run else None for run in others])


async def load(db: Reader, ids: RunIds) -> Trial:
    pair = Pair(await load_run(db, ids.before), await load_run(db, ids.after))
    others = (ids.base, ids.affected, ids.later)
    return Trial(pair, *[None if run_id is None else await load_run(db, run_id) for run_id in others])


async def load_run(db: Reader, run_id: int) -> TestRun:
    """The run with this id. It is empty if the engine has pruned it since the id was read."""
    run = await db.row("SELECT * FROM test_runs WHERE id = ?", (run_id,))
    if run is None:
        return TestRun()
    rows = await db.rows("SELECT test, outcome, message, seconds FROM test_results WHERE run_id = ?", (run_id,))
    results = [TestResult(test, Outcome(outcome), message, seconds) for test, outcome, message, seconds in rows]
    unloaded = [result for result in results if result.outcome is Outcome.UNLOADED]
    return TestRun(
        results=tuple(result for result in results if result.outcome is not Outcome.UNLOADED),
        unloaded=tuple(result.id for result in unloaded),
        load_failures=tuple(result for result in unloaded if result.message),
        timed_out=bool(run["timed_out"]),
        output=run["output"],
        seconds=run["seconds"],
    )


async def prune(tx: Transaction, candidate_id: str, dossier: Dossier) -> None:
    """Removes the candidate's runs that its dossier does not name."""
    named = (dossier.trial, dossier.validation and dossier.validation.last)
    kept = [run_id for ids in named if ids for run_id in astuple(ids) if run_id is not None]
    sql = "DELETE FROM test_runs WHERE candidate_id = ? AND id NOT IN (SELECT value FROM json_each(?))"
    await tx.run(sql, (candidate_id, json.dumps(kept)))


async def save_run(tx: Transaction, candidate_id: str, run: TestRun) -> int:
    sql = "INSERT INTO test_runs (candidate_id, timed_out, output, seconds) VALUES (?, ?, ?, ?) RETURNING id"
    run_id = int(await tx.value(sql, (candidate_id, run.timed_out, run.output, run.seconds)))
    causes = {failure.id: failure.message for failure in run.load_failures}
    rows = [(run_id, each.id, each.outcome, each.message, each.seconds) for each in run.results]
    rows += [(run_id, prefix, Outcome.UNLOADED, causes.get(prefix, ""), 0) for prefix in run.unloaded]
    await tx.run_many("INSERT INTO test_results VALUES (?, ?, ?, ?, ?)", rows)
    return run_id
