"""Checking a finished task again, from nothing but its image and its patches."""

from dataclasses import replace

from swestream_tui.activity import Activity
from swestream_tui.catalogue.images import workbench_of
from swestream_tui.checks import run_checks
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage
from swestream_tui.domain.events import Rechecked
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.recipe import RULES
from swestream_tui.domain.review import Check, Finding, Review
from swestream_tui.domain.task import Task
from swestream_tui.experiments.confirmation import confirm_lists
from swestream_tui.experiments.workbench import Unbuildable
from swestream_tui.grading import NotApplied
from swestream_tui.services import Services
from swestream_tui.store import decisions, records, results, runs

_HOLDS = "in fresh sandboxes, every F2P test failed before the fix and every listed test passed after it"


async def verify(services: Services, candidate_id: str) -> str:
    """Runs a task and its checks again, and records the result. Returns why it no longer holds, or an empty string."""
    db = services.db
    record = await records.get(db, candidate_id)
    task, review = Task.require(record.candidate, record.dossier), record.dossier.review or Review(())
    task, fresh, fault = await _check(services, task)
    # A person has overruled the findings of any other task, or has still to decide on them.
    by_rule_alone = task.candidate.state is State.ACCEPTED and not await decisions.standing(db, candidate_id)
    fault = fault or next((each.message for each in fresh if not each.passed and (by_rule_alone or each.fatal)), "")

    renewed = {Check.VERIFY, *(finding.check for finding in fresh)}
    kept = [each for each in review.findings if each.author != RULES or each.check not in renewed]
    dossier = replace(
        task.into(record.dossier),
        review=replace(review, findings=(*fresh, *kept, Finding(Check.VERIFY, not fault, fault or _HOLDS))),
        evidence=replace(task.evidence or Evidence(), verified_at=None if fault else db.clock()),
    )
    async with db.transaction() as tx:
        await records.apply(tx, await records.get(tx, candidate_id), Rechecked(task.candidate.revision, dossier, fault))
        if fault:
            await decisions.supersede(tx, candidate_id)
            await runs.record(tx, "command", f"verify flagged {candidate_id}: {fault}")
    return fault


async def _check(services: Services, task: Task) -> tuple[Task, list[Finding], str]:
    """The task as checking leaves it, the checks' findings, and how a fresh pair differs from the task's lists."""
    bench = workbench_of(services, task, Activity())
    try:
        task, fault = await confirm_lists(bench, task)
    except (Unbuildable, NotApplied, OutOfMemory, OutOfStorage) as error:
        fault = str(error)
    if fault:
        return task, [], fault
    unsearched = replace(task, evidence=replace(task.evidence or Evidence(), audit=None))
    before = await results.load_run(services.db, task.validation.last.before)
    findings, task = await run_checks(bench, unsearched, before, services.settings)
    return task, findings, ""
