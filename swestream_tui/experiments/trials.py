"""A suite's first run before and after the fix, and what it falls short of."""

import re
import shlex
from collections import Counter
from dataclasses import replace

from swestream_tui.domain.change import Role
from swestream_tui.domain.outcome import Outcome, Pair, TestLists, TestRun, derive, family_of, needs_base
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import RULES, Recipe, Runner, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Suite, Trial
from swestream_tui.domain.text import count, one_line
from swestream_tui.domain.verdict import Reason
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported
from swestream_tui.ecosystems.roles import language_of, role_of
from swestream_tui.stages import pairs, tasks
from swestream_tui.stages.step import Step


async def suite_for(step: Step, recipe: Recipe) -> Suite:
    """What the test agent chose earlier, if it did, and else what the rules choose. Raises `Unsupported`."""
    if (earlier := step.dossier.suite) and earlier.author != RULES:
        return earlier
    plan = await step.study(lambda subject: plan_for(step.ecosystem, subject, recipe.runner))
    return Suite(plan, runner=recipe.runner)


def plan_for(ecosystem: Ecosystem, subject: ChangeInRepo, runner: Runner | None) -> TestPlan:
    if runner is None:
        return ecosystem.plan(subject)
    changed = tuple(filter(language_of, subject.change.paths(Role.TEST)))
    try:
        plan = ecosystem.plan(subject)
    except Unsupported:
        if not runner.reader:
            raise
        plan = TestPlan("", {}, tuple(f"^{re.escape(path)}$" for path in test_files(subject)), files=changed)
    plan = replace(plan, command=f"TEST_FILES=({shlex.join(plan.files)})\n{runner.command}")
    if not runner.reader:
        return plan
    # The rules know nothing of the ids that another reader gives.
    return replace(plan, helpers={**plan.helpers, "reader.py": runner.reader}, touched=(), family="^.*")


def test_files(subject: ChangeInRepo) -> list[str]:
    """The repository's test code after the change."""
    paths = {path for path in subject.merged.paths if role_of(path) is Role.TEST}
    paths -= {file.path for file in subject.change.files}
    return sorted(filter(language_of, paths.union(subject.change.paths(Role.TEST))))


async def try_out(step: Step, suite: Suite) -> Trial:
    grader, exam = await tasks.grader_for(step), pairs.exam_of(step, suite)
    pair = await pairs.run_pair(step, grader, exam, 0, "trial")
    if not needs_base(pair):
        return Trial(pair)
    step.activity.say("trial: on base, without the change's tests")
    return Trial(pair, await grader.run(replace(exam, patches=())))


def lists_of(suite: Suite, trial: Trial) -> TestLists:
    return derive(suite.plan, [trial.pair], trial.base)


async def invented(step: Step, suite: Suite, lists: TestLists) -> str:
    """Catches an agent's command or reader that claims passes: with the test files gone, no F2P test can pass."""
    assert step.dossier.change
    if not (suite.runner and lists.f2p):
        return ""
    step.activity.say("trial: without any test file")
    removal = "".join(f"rm -f -- {shlex.quote(path)}\n" for path in await step.study(test_files))
    removal += "".join(f"rm -f -- {shlex.quote(file.path)}\n" for file in files_of(suite.generated_patch))
    gutted = replace(suite, plan=replace(suite.plan, command=removal + suite.plan.command))
    run = await (await tasks.grader_for(step)).run(pairs.exam_of(step, gutted), step.dossier.change.fix)
    passed = [test for test in lists.f2p if run.outcome(test) is Outcome.PASSED]
    return f"the test command reports {passed[0]} as passed even when every test file is removed" if passed else ""


def fault(plan: TestPlan, after: TestRun) -> str:
    """Why the change's own tests do not pass after its fix, which another environment might mend."""
    if not after.outcomes:
        return f"no test ran after the fix: {_gist(after.output)}"
    own = {test: outcome for test, outcome in after.outcomes.items() if family_of(plan, test) in plan.touched}
    if failed := [test for test, outcome in own.items() if outcome is Outcome.FAILED]:
        return f"after the fix, {count(len(failed), 'test')} of the change's own still failed, such as {failed[0]}"
    if unloaded := [start for start in after.unloaded if not own or any(t.startswith(start) for t in plan.touched)]:
        return f"{unloaded[0].rstrip(':') or 'the test suite'} cannot load after the fix: {_gist(after.output)}"
    if own and Outcome.PASSED not in own.values():
        return f"the change's tests are skipped here, such as {next(iter(own))}"
    if Outcome.PASSED not in after.outcomes.values():
        return f"no test passed after the fix: {_gist(after.output)}"
    return ""


def gap(lists: TestLists, pair: Pair) -> tuple[Reason, str] | None:
    if lists.f2p and lists.p2p:
        return None
    if pair.before.timed_out or pair.after.timed_out:
        when = "after" if pair.after.timed_out else "before"
        return (
            Reason.TIMED_OUT,
            f"the tests did not end {when} the fix, within tests.run_minutes or the limit on output",
        )
    if lists.f2p:
        return Reason.NO_P2P, "no test passes both before and after the fix, so nothing guards against regressions"
    if not (pair.before.outcomes or pair.before.unloaded):
        return Reason.NO_F2P, f"the runner gave no result before the fix: {_gist(pair.before.output)}"
    others = "".join(f"; {times:,} {cause}" for cause, times in Counter(lists.dropped.values()).most_common())
    return Reason.NO_F2P, f"no test fails before the fix and passes after it: {len(lists.p2p):,} pass in both{others}"


def _gist(output: str) -> str:
    lines = [line for line in output.split("\n") if line.strip()]
    marked = [line for line in lines if "error:" in line.lower()]
    return one_line((marked or lines or ["it printed nothing"])[-1], 200)
