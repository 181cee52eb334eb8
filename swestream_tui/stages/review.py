"""Stage 6: accept a task that passes every check. One that fails goes to an agent that can mend it, or to a person."""

from dataclasses import replace

from swestream_tui.agents import reviewer
from swestream_tui.checks import REASONS, run_checks
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import RULES
from swestream_tui.domain.review import Check, Finding, Review
from swestream_tui.domain.task import Dossier, Feedback, Task
from swestream_tui.domain.text import count
from swestream_tui.domain.verdict import Advance, Hold, Reject, SendBack, Verdict
from swestream_tui.llm.protocol import ModelStopped
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages.step import Step
from swestream_tui.store import results


async def run(step: Step) -> Verdict:
    task = Task.of(step.candidate, step.dossier)
    assert task
    before = await results.load_run(step.db, task.validation.last.before)
    findings, task = await run_checks(step.bench, task, before, step.settings)
    review, summary = Review(tuple(findings)), f"passed {count(len(findings), 'mechanical check')}"
    dossier = replace(task.into(step.dossier), review=review)
    if step.agents and not review.failed:
        try:
            findings += await reviewer.review(step.agents, step.bench.mirror, task, before)
        except ModelStopped as stopped:
            return Hold(dossier, Reason.AWAITS_MODEL, str(stopped))
        review = Review(tuple(findings), step.agents.model(AgentRole.REVIEWER))
        dossier, summary = replace(dossier, review=review), f"{summary} and the review of {review.author}"
    if review.failed:
        return _failed(task, dossier, review.failed, _stages_with_an_agent(task) if step.agents else [])
    if step.settings.review.hold_all:
        return Hold(dossier, Reason.AWAITS_PERSON, "review.hold_all asks a person to decide on every task")
    return Advance(dossier, summary)


def _stages_with_an_agent(task: Task) -> list[StageName]:
    """No model rewrites what a person wrote."""
    stages = [StageName.SELECT, StageName.ENVIRONMENT, StageName.TESTS]
    return stages if task.statement.by_person else [*stages, StageName.DESCRIBE]


def _failed(task: Task, dossier: Dossier, failed: list[Finding], able: list[StageName]) -> Verdict:
    """Sends the task back to the earliest stage that is `able` to mend a finding. If there is none, it is held."""
    if fatal := [finding for finding in failed if finding.fatal]:
        return Reject(dossier, _reason(fatal[0]), fatal[0].message)
    for stage in able:
        if faults := [finding for finding in failed if finding.stage is stage]:
            first, evidence = faults[0], "\n".join(_with_cited_lines(finding, task) for finding in faults)
            return SendBack(dossier, Feedback(stage, _reason(first), first.message, evidence, first.author))
    return Hold(dossier, _reason(failed[0]), failed[0].message)


def _reason(finding: Finding) -> Reason:
    if finding.check == Check.CONTROLS and finding.fatal:
        return Reason.NO_F2P
    if finding.author == RULES:
        return REASONS[Check(finding.check)]
    return Reason.FAILED_REVIEW if finding.stage else Reason.UNSURE


def _with_cited_lines(finding: Finding, task: Task) -> str:
    text = {"statement": task.statement.text, "fix": task.change.fix, "tests": task.test_patch}.get(finding.part, "")
    quoted = (f"\n  > {line}" for number, line in enumerate(text.split("\n"), 1) if number in finding.lines)
    return f"- {finding.message}{''.join(quoted)}"
