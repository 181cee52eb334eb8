"""Running a change's tests before and after its fix, each time in a fresh sandbox."""

import asyncio
import shlex
from dataclasses import dataclass, replace

from swestream_tui.domain.change import Change
from swestream_tui.domain.outcome import Outcome, Pair, TestLists, TestRun, Trial, derive, needs_base
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import Environment
from swestream_tui.domain.task import Suite
from swestream_tui.experiments.suites import test_files
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import Exam


@dataclass(frozen=True)
class SuiteRunner:
    """Runs one suite in one environment."""

    bench: Workbench
    change: Change
    environment: Environment
    suite: Suite

    @property
    def exam(self) -> Exam:
        patches = (self.change.test_patch, self.suite.generated_patch)
        return Exam(self.bench.candidate.base_commit, self.suite.plan, patches)

    async def after(self, turn: int = 0) -> TestRun:
        """One run with the tests and the fix. `turn` numbers the pairs, so that a runner can vary its seed."""
        return await self._run(self.exam, self.change.fix, turn)

    async def pair(self, turn: int, label: str) -> Pair:
        """One run before the fix and one after it. `label` is what the dashboard calls them."""
        self.bench.activity.say(f"{label}: before the fix")
        before = await self._run(self.exam, "", turn)
        if before.timed_out:
            return Pair(before, TestRun(output="Not run, since the run before the fix did not end."))
        self.bench.activity.say(f"{label}: after the fix")
        return Pair(before, await self.after(turn))

    async def trial(self) -> Trial:
        """The first pair, and a run on base if some tests could not load before the fix."""
        pair = await self.pair(0, "trial")
        if not needs_base(pair):
            return Trial(pair)
        self.bench.activity.say("trial: on base, without the change's tests")
        return Trial(pair, await self._run(replace(self.exam, patches=())))

    def lists(self, trial: Trial) -> TestLists:
        return derive(self.suite.plan, [trial.pair], trial.base)

    async def false_passes(self, lists: TestLists) -> str:
        """Catches an agent's or a user's runner that makes results up: with the test files gone, no F2P test can pass.

        Returns what is wrong, or an empty string.
        """
        if not (self.suite.runner and lists.f2p):
            return ""
        self.bench.activity.say("trial: without any test file")
        paths = await asyncio.to_thread(test_files, self.bench.in_repo(self.change))
        paths += [file.path for file in files_of(self.suite.generated_patch)]
        command = "".join(f"rm -f -- {shlex.quote(path)}\n" for path in paths) + self.suite.plan.command
        run = await self._run(replace(self.exam, plan=replace(self.suite.plan, command=command)), self.change.fix)
        if passed := [test for test in lists.f2p if run.outcome(test) is Outcome.PASSED]:
            return f"the test command reports {passed[0]} as passed even when every test file is removed"
        return ""

    async def _run(self, exam: Exam, solution: str = "", turn: int = 0) -> TestRun:
        return await (await self.bench.grader(self.environment)).run(exam, solution, turn)
