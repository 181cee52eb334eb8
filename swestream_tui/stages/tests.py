"""Stage 3: choose the tests, and try them once before and once after the fix."""

from dataclasses import replace

from swestream_tui.agents.runner import AgentRunner, GaveUp
from swestream_tui.agents.tests import EnvironmentAtFault, TestAgent
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.outcome import Trial, derive
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Dossier, Feedback, Suite
from swestream_tui.domain.verdict import Advance, Reject, SendBack, Verdict
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments.diagnosis import environment_fault, missing_list
from swestream_tui.experiments.suites import choose_suite
from swestream_tui.experiments.trials import SuiteRunner
from swestream_tui.grading import NotApplied
from swestream_tui.grading.restored import restored_note
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages.step import Step
from swestream_tui.store import results

_FOR_THE_AGENT = (Reason.NO_F2P, Reason.NO_P2P, Reason.TESTS_BROKEN)


async def run(step: Step) -> Verdict:
    feedback = step.dossier.feedback
    if step.agents and feedback and feedback.is_specific:  # Rules would only choose the same tests again.
        return await _by_agent(step, step.agents, feedback.code, feedback.text)
    try:
        verdict = await _by_rule(step)
    except NotApplied as error:
        return Reject(step.dossier, Reason.TESTS_BROKEN, str(error))
    if step.agents and isinstance(verdict, Reject) and verdict.code in _FOR_THE_AGENT:
        return await _by_agent(replace(step, dossier=verdict.dossier), step.agents, verdict.code, verdict.message)
    return verdict


async def _by_rule(step: Step) -> Verdict:
    change, environment = step.dossier.change, step.dossier.environment
    assert change and environment
    try:
        suite = await choose_suite(step.bench, change, environment.recipe, step.dossier.suite)
    except Unsupported as error:
        return Reject(step.dossier, Reason.TESTS_BROKEN, str(error))
    runner = SuiteRunner(step.bench, change, environment, suite)
    trial = await runner.trial()
    dossier, lists = await _stored(step, suite, trial), runner.lists(trial)
    if not (missing := missing_list(lists, trial.pair)):
        fault = await runner.false_passes(lists)
        return Reject(dossier, Reason.TESTS_BROKEN, fault) if fault else Advance(dossier, _summary(suite, trial))
    (code, message), after = missing, trial.pair.after
    if code is not Reason.NO_F2P:
        return Reject(dossier, code, message)
    note = restored_note(change, suite.plan)
    if fault := environment_fault(suite.plan, after):
        return SendBack(dossier, Feedback(StageName.ENVIRONMENT, Reason.TESTS_BROKEN, fault + note, after.output))
    return Reject(dossier, code, message + note)


async def _by_agent(step: Step, agents: AgentRunner, code: Reason, failure: str) -> Verdict:
    """`code` and `failure` say what is wrong with the tests so far."""
    dossier = step.dossier
    assert dossier.change and dossier.environment
    agent = TestAgent(agents, step.bench, dossier.change, dossier.environment, dossier.suite)
    earlier = await results.load(step.db, dossier.trial) if dossier.trial else None
    try:
        suite, trial = await agent.find_tests(failure, earlier)
    except EnvironmentAtFault as error:
        model = agents.model(AgentRole.TESTS)
        return SendBack(dossier, Feedback(StageName.ENVIRONMENT, Reason.TESTS_BROKEN, str(error), author=model))
    except GaveUp as error:
        first_line = failure.partition("\n")[0]
        return Reject(dossier, code, f"{first_line}; {error}")
    return Advance(await _stored(step, suite, trial), _summary(suite, trial))


async def _stored(step: Step, suite: Suite, trial: Trial) -> Dossier:
    return replace(step.dossier, suite=suite, trial=await results.save(step.db, step.candidate.id, trial))


def _summary(suite: Suite, trial: Trial) -> str:
    lists = derive(suite.plan, [trial.pair], trial.base)
    written = f", with tests by {suite.author}" if suite.generated_patch else ""
    return f"{len(lists.f2p):,} F2P and {len(lists.p2p):,} P2P in the trial{written}"
