"""Checking a finished task again, from nothing but its image and its patches."""

from dataclasses import replace

from swestream_tui.checks import run_checks
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage, Trouble
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.recipe import RULES
from swestream_tui.domain.review import Finding, Review
from swestream_tui.domain.task import Task
from swestream_tui.grading import NotApplied
from swestream_tui.stages import tasks
from swestream_tui.stages.step import Step
from swestream_tui.store import decisions, verifications


async def verify(step: Step, task: Task) -> str:
    """Records the result, and returns why the task no longer holds, or an empty string."""
    db, old = step.services.db, step.dossier
    review, dossier = old.review or Review(()), old
    findings = [finding for finding in review.findings if finding.check != "verify"]
    if not (fault := await _misbehaviour(step, task)):
        unsearched = replace(old, evidence=replace(old.evidence or Evidence(), audit=None))
        fresh, dossier = await run_checks(replace(step, dossier=unsearched), task)
        renewed = {finding.check for finding in fresh}
        findings = fresh + [each for each in findings if each.author != RULES or each.check not in renewed]
        # A person has overruled the other findings, or has still to decide on them.
        strict = task.candidate.state is State.ACCEPTED and not await decisions.standing(db, task.candidate.id)
        fault = next((each.message for each in fresh if not each.passed and (strict or each.fatal)), "")
    message = fault or "in fresh sandboxes, every F2P test failed before the fix and every listed test passed after it"
    evidence = replace(dossier.evidence or Evidence(), verified_at=None if fault else db.clock())
    review = replace(review, findings=(*findings, Finding("verify", not fault, message)))
    if not await verifications.save(db, task, old, replace(dossier, evidence=evidence, review=review), fault):
        raise Trouble("it was changed while it was being checked")
    return fault


async def _misbehaviour(step: Step, task: Task) -> str:
    try:
        return await tasks.misbehaviour(await tasks.grader_for(step), task)
    except (tasks.Unbuildable, NotApplied, OutOfMemory, OutOfStorage) as error:
        return str(error)
