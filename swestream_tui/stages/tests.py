"""Chooses the tests, and tries them once before and after the fix."""

from dataclasses import replace

from swestream_tui.agents import complaint, is_aided, tests
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.task import NO_NOTE, Dossier, Feedback
from swestream_tui.domain.verdict import Advance, Reason, Reject, SendBack, Verdict
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments import trials
from swestream_tui.grading import NotApplied
from swestream_tui.grading.restored import restored_note
from swestream_tui.stages.step import Step

_GAPS = (Reason.NO_F2P, Reason.NO_P2P, Reason.TESTS_BROKEN)


async def run(step: Step) -> Verdict:
    if is_aided(step) and (feedback := step.dossier.feedback) and feedback.message != NO_NOTE:
        verdict = await tests.find_tests(step, feedback.code, complaint(step))
    else:
        try:
            verdict = await _by_rule(step)
        except NotApplied as error:
            return Reject(step.dossier, Reason.TESTS_BROKEN, str(error))
        if is_aided(step) and isinstance(verdict, Reject) and verdict.code in _GAPS:
            verdict = await tests.find_tests(replace(step, dossier=verdict.dossier), verdict.code, verdict.message)
    return replace(verdict, summary=_summary(verdict.dossier)) if isinstance(verdict, Advance) else verdict


async def _by_rule(step: Step) -> Verdict:
    assert step.dossier.change and step.dossier.environment
    try:
        suite = await trials.suite_for(step, step.dossier.environment.recipe)
    except Unsupported as error:
        return Reject(step.dossier, Reason.TESTS_BROKEN, str(error))
    trial = await trials.try_out(step, suite)
    dossier, lists = replace(step.dossier, suite=suite, trial=trial), trials.lists_of(suite, trial)
    if not (gap := trials.gap(lists, trial.pair)):
        lie = await trials.invented(step, suite, lists)
        return Reject(dossier, Reason.TESTS_BROKEN, lie) if lie else Advance(dossier)
    (code, message), after = gap, trial.pair.after
    if code is not Reason.NO_F2P:
        return Reject(dossier, code, message)
    note = restored_note(step.dossier.change, suite.plan)
    if fault := trials.fault(suite.plan, after):
        return SendBack(dossier, Feedback(StageName.ENVIRONMENT, Reason.TESTS_BROKEN, fault + note, after.output))
    return Reject(dossier, code, message + note)


def _summary(dossier: Dossier) -> str:
    assert dossier.suite and dossier.trial
    lists = trials.lists_of(dossier.suite, dossier.trial)
    written = f", with tests by {dossier.suite.author}" if dossier.suite.generated_patch else ""
    return f"{len(lists.f2p):,} F2P and {len(lists.p2p):,} P2P in the trial{written}"
