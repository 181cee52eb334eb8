"""The mechanical checks that every task must pass. docs/trust.md explains each.

A check that is decided by reading is a module here, and one that needs a sandbox is a module in `experiments`. Either
has a name in `Check`, a reason in `REASONS`, and a place in `run_checks` or `statement_findings`.
"""

import asyncio
from dataclasses import replace

from swestream_tui.checks import fairness, leaks, sufficiency
from swestream_tui.checks.reading import parse_change, read_evidence
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.task import Task
from swestream_tui.experiments import audit, controls, strength
from swestream_tui.experiments.confirmation import confirm_image
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.settings import Settings
from swestream_tui.workers import compute

REASONS = {
    Check.IMAGE_LEAK: Reason.LEAK,
    Check.STATEMENT_LEAK: Reason.LEAK,
    Check.FAIRNESS: Reason.UNFAIR,
    Check.SUFFICIENCY: Reason.THIN_STATEMENT,
    Check.CONTROLS: Reason.WEAK_TESTS,
    Check.STRENGTH: Reason.WEAK_TESTS,
    Check.VERIFY: Reason.NO_LONGER_HOLDS,
}
"""Why a task is held or rejected when it fails each check."""


async def run_checks(bench: Workbench, task: Task, before: TestRun, settings: Settings) -> tuple[list[Finding], Task]:
    """Returns the findings, and the task as the checks leave it.

    They add what they measured, and may drop tests and protect files. `before` is the last run before the fix.
    """
    task = await confirm_image(bench, task)
    parsed = await asyncio.to_thread(parse_change, bench.mirror, task)
    evidence = await compute(read_evidence, parsed, task, before, task.evidence)
    searched = await audit.audit(bench, task, parsed, evidence.audit)
    evidence = replace(evidence, audit=searched)
    if searched.leaks:  # Nothing can save the task, so no more is spent on it.
        task = replace(task, evidence=replace(evidence, strength=None))
        return [audit.judge(searched), *statement_findings(task)], task

    lists, needs = await fairness.without_private(bench, task, evidence.needs)
    task = task.with_lists(lists)
    evidence = replace(evidence, needs=needs)
    task, tried = await controls.run_controls(bench, task, parsed, before)
    controlled, measured = controls.judge(tried), None
    if not controlled.fatal:
        seconds = settings.review.timeout_minutes * 60
        measured = await strength.measure(bench, task, parsed, before, settings.checks, seconds)
    task = replace(task, evidence=replace(evidence, controls=tried, strength=measured))
    findings = [
        audit.judge(searched),
        *statement_findings(task),
        controlled,
        strength.judge(measured, settings.checks.min_strength),
    ]
    return findings, task


def statement_findings(task: Task) -> list[Finding]:
    """The checks of the statement alone, against the task's evidence. They are quick enough to run on each key."""
    evidence = task.evidence or Evidence()
    return [
        leaks.judge(task, evidence.secrets),
        fairness.judge(task, evidence.needs),
        sufficiency.judge(task.statement.text, evidence.subjects, task.change, task.statement.behaviours),
    ]
