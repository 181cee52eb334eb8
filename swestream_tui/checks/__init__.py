"""The mechanical checks: leaks, fairness, sufficiency and strength. docs/trust.md explains each."""

from dataclasses import replace

from swestream_tui.checks import fairness, sufficiency
from swestream_tui.checks.leaks import find_leaks
from swestream_tui.checks.reading import read
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.review import Finding
from swestream_tui.domain.task import Dossier, Task
from swestream_tui.domain.text import one_line
from swestream_tui.domain.verdict import Reason
from swestream_tui.experiments import audit, strength
from swestream_tui.stages.step import Step

_REASONS = {
    "image_leak": Reason.LEAK,
    "statement_leak": Reason.LEAK,
    "fairness": Reason.UNFAIR,
    "sufficiency": Reason.THIN_STATEMENT,
    "strength": Reason.WEAK_TESTS,
    "verify": Reason.NO_LONGER_HOLDS,
}


async def run_checks(step: Step, task: Task) -> tuple[list[Finding], Dossier]:
    """The findings, and the dossier with what the checks measured and without the tests that they dropped."""
    study, evidence = await read(step)
    searched = await audit.audit(step, task, study, evidence.audit)
    evidence = replace(evidence, audit=searched, strength=None if searched.leaks else evidence.strength)
    measured = []
    if not searched.leaks:
        lists, needs = await fairness.without_private(step, task, evidence.needs)
        validation = replace(task.validation, lists=lists)
        task = replace(task, validation=validation, statement=replace(task.statement, basis=validation.basis))
        evidence = replace(evidence, needs=needs, strength=await strength.measure(step, task, study, evidence.strength))
        measured.append(strength.judge(evidence.strength, step.settings.checks.min_strength))
    findings = [audit.judge(searched), *statement_findings(replace(task, evidence=evidence)), *measured]
    return findings, replace(step.dossier, validation=task.validation, statement=task.statement, evidence=evidence)


def statement_findings(task: Task) -> list[Finding]:
    """The checks of the statement alone, against the task's evidence. Quick enough to call as a person types."""
    evidence, text = task.evidence or Evidence(), task.statement.text
    if leaks := find_leaks(text, evidence.secrets, task.candidate, task.change):
        message = f"the statement holds {leaks[0].what}: {one_line(leaks[0].text, 100)}"
    else:
        message = "the statement holds no line, private name, hash or link of the fix, and no hidden test's name"
    lines = tuple(dict.fromkeys(leak.line for leak in leaks))
    return [
        Finding("statement_leak", not leaks, message, StageName.DESCRIBE, "statement", lines),
        fairness.judge(task, evidence.needs),
        sufficiency.judge(text, evidence.subjects, task.change),
    ]


def reason_for(finding: Finding) -> Reason:
    return _REASONS.get(finding.check, Reason.FAILED_REVIEW)
