"""Stage 3: choose the affected tests, try them before and after the fix, and widen them towards the whole suite."""

from dataclasses import replace

from swestream_tui.agents.runner import AgentRunner, GaveUp
from swestream_tui.agents.tests import EnvironmentAtFault, TestAgent
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.outcome import Trial
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import RULES
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Dossier, Feedback, Suite
from swestream_tui.domain.verdict import Advance, Reject, SendBack, Verdict
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.experiments.diagnosis import (
    environment_fault,
    missing_list,
    only_incidental,
    skipped_for_a_file,
    skipped_for_a_server,
    symptoms,
)
from swestream_tui.experiments.guard import likely_share, widen
from swestream_tui.experiments.suites import choose_suite
from swestream_tui.experiments.trials import SuiteRunner
from swestream_tui.grading import NotApplied
from swestream_tui.grading.restored import restored_note
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages.step import Step
from swestream_tui.store import resources, results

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
    runner, trial = await _first_trial(SuiteRunner(step.bench, change, environment, suite))
    plan, lists, after = runner.suite.plan, runner.lists(trial), trial.pair.after
    missing: tuple[Reason, str] | None
    if lists.f2p and only_incidental(plan, lists, after):
        missing = Reason.NO_F2P, f"none of the change's own tests shows its fix, and {lists.f2p[0]} is not one of them"
    else:
        if fault := await runner.false_passes(lists):
            return Reject(await _stored(step, runner.suite, trial), Reason.TESTS_BROKEN, fault)
        if lists.f2p and suite.author == RULES:  # An agent's suite is widened when the agent chooses it.
            runner, trial = await _widened(step, runner, trial, step.bench.in_repo(change))
        missing = missing_list(runner.lists(trial), trial.pair)
    if not missing:
        return await _advance(step, runner, trial)

    (code, message), dossier = missing, await _stored(step, runner.suite, trial)
    if code is not Reason.NO_F2P:
        return Reject(dossier, code, message)
    note = restored_note(change, plan)
    if fault := environment_fault(plan, after) or skipped_for_a_server(plan, after):
        if not step.agents and skipped_for_a_file(plan, after):
            return Reject(dossier, Reason.TESTS_BROKEN, f"{fault}; a recipe of your own can make what they need")
        feedback = Feedback(StageName.ENVIRONMENT, Reason.TESTS_BROKEN, fault + note, after.output)
        return SendBack(dossier, replace(feedback, symptoms=symptoms(plan, after)))
    return Reject(dossier, code, message + note)


async def _by_agent(step: Step, agents: AgentRunner, code: Reason, failure: str) -> Verdict:
    """`code` and `failure` say what is wrong with the tests so far."""
    dossier = step.dossier
    assert dossier.change and dossier.environment
    agent = TestAgent(agents, step.bench, dossier.change, dossier.environment, dossier.suite)
    earlier = await results.load(step.db, dossier.trial) if dossier.trial else None
    try:
        suite, trial, subject = await agent.find_tests(failure, earlier)
    except EnvironmentAtFault as error:
        model = agents.model(AgentRole.TESTS)
        return SendBack(dossier, Feedback(StageName.ENVIRONMENT, Reason.TESTS_BROKEN, str(error), author=model))
    except GaveUp as error:
        first_line = failure.partition("\n")[0]
        return Reject(dossier, code, f"{first_line}; {error}")
    runner = SuiteRunner(step.bench, dossier.change, dossier.environment, suite)
    if subject:
        runner, trial = await _widened(step, runner, trial, subject)
    return await _advance(step, runner, trial)


async def _first_trial(runner: SuiteRunner) -> tuple[SuiteRunner, Trial]:
    """Tests run without root's rights, unless the change's own tests pass only with them."""
    trial, plan = await runner.trial(), runner.suite.plan
    after = trial.pair.after
    if plan.unprivileged and not (after.timed_out or runner.lists(trial).f2p) and environment_fault(plan, after):
        as_root = replace(runner, suite=replace(runner.suite, plan=replace(plan, unprivileged=False)))
        if not environment_fault(plan, after := await as_root.after()):
            return as_root, await as_root.trial(after)
    return runner, trial


async def _widened(step: Step, runner: SuiteRunner, trial: Trial, subject: ChangeInRepo) -> tuple[SuiteRunner, Trial]:
    """With as many of the other tests of `subject` as `tests.suite_seconds` allows."""
    neighbour, seconds = await resources.nearest_validated(step.db, step.candidate), step.settings.tests.suite_seconds
    suite, trial = await widen(runner, subject, trial, seconds, likely_share(neighbour, seconds))
    return replace(runner, suite=suite), trial


async def _advance(step: Step, runner: SuiteRunner, trial: Trial) -> Advance:
    suite, lists = runner.suite, runner.lists(trial)
    written = f", with tests by {suite.author}" if suite.generated_patch else ""
    summary = f"{len(lists.f2p):,} F2P and {len(lists.p2p):,} P2P in the trial{written}"
    return Advance(await _stored(step, suite, trial), summary)


async def _stored(step: Step, suite: Suite, trial: Trial) -> Dossier:
    return replace(step.dossier, suite=suite, trial=await results.save(step.db, step.candidate.id, trial))
