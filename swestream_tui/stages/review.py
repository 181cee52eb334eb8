"""Accepts a task that passes every check. One that fails goes back to an agent that could mend it, or to a person."""

from dataclasses import replace

from swestream_tui.agents import is_aided, model_of, reviewer
from swestream_tui.checks import reason_for, run_checks
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.recipe import PERSON, RULES
from swestream_tui.domain.review import Finding, Review
from swestream_tui.domain.task import Dossier, Feedback, Task
from swestream_tui.domain.text import count
from swestream_tui.domain.verdict import Advance, Hold, Reason, Reject, SendBack, Verdict
from swestream_tui.llm.protocol import ModelStopped
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages.step import Step

_WITH_AN_AGENT = (StageName.SELECT, StageName.ENVIRONMENT, StageName.TESTS, StageName.DESCRIBE)


async def run(step: Step) -> Verdict:
    task = Task.of(step.candidate, step.dossier)
    assert task
    findings, dossier = await run_checks(step, task)
    review, summary = Review(tuple(findings)), f"passed {count(len(findings), 'mechanical check')}"
    if is_aided(step) and not review.failed:
        task = Task.of(step.candidate, dossier) or task
        try:
            review = Review((*findings, *await reviewer.review(step, task)), model_of(step, AgentRole.REVIEWER))
        except ModelStopped as stopped:
            return Hold(replace(dossier, review=review), Reason.AWAITS_MODEL, str(stopped))
        summary += f" and the review of {review.author}"
    dossier = replace(dossier, review=review)
    if review.failed:
        return _failed(step, task, dossier, review.failed)
    if step.settings.review.hold_all:
        return Hold(dossier, Reason.AWAITS_PERSON, "review.hold_all asks a person to decide on every task")
    return Advance(dossier, summary)


def _failed(step: Step, task: Task, dossier: Dossier, failed: list[Finding]) -> Verdict:
    if fatal := [finding for finding in failed if finding.fatal]:
        return Reject(dossier, _reason(fatal[0]), fatal[0].message)
    # No model rewrites what a person wrote.
    able = [stage for stage in _WITH_AN_AGENT if stage is not StageName.DESCRIBE or task.statement.author != PERSON]
    for stage in able if is_aided(step) else ():
        if faults := [finding for finding in failed if finding.stage is stage]:
            first, evidence = faults[0], "\n".join(_evidence(finding, task) for finding in faults)
            return SendBack(dossier, Feedback(stage, _reason(first), first.message, evidence, first.author))
    return Hold(dossier, _reason(failed[0]), failed[0].message)


def _reason(finding: Finding) -> Reason:
    if finding.author == RULES:
        return reason_for(finding)
    return Reason.FAILED_REVIEW if finding.stage else Reason.UNSURE


def _evidence(finding: Finding, task: Task) -> str:
    text = {"statement": task.statement.text, "fix": task.change.fix, "tests": task.test_patch}.get(finding.part, "")
    quoted = (f"\n  > {line}" for number, line in enumerate(text.split("\n"), 1) if number in finding.lines)
    return f"- {finding.message}{''.join(quoted)}"
