"""Running a change's tests before and after its fix, each time in a fresh sandbox."""

import asyncio
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace

from swestream_tui.domain.change import Change
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage
from swestream_tui.domain.listing import derive, is_own, needs_base
from swestream_tui.domain.outcome import Outcome, Pair, TestLists, TestRun, Trial
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import Environment
from swestream_tui.domain.task import Suite
from swestream_tui.experiments.hangs import HangFinder, hang_limit
from swestream_tui.experiments.suites import test_files
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import Exam, Grader
from swestream_tui.grading.compile_cache import CompileCache

LATER = ((3 * 365 + 171) * 24 + 7) * 3600
"""How far one pair's calendar is moved, in seconds: to another year, season, day of the week and hour."""
_MOST_CULPRITS = 3
_NOT_RUN = TestRun(output="Not run, since the run after the fix did not end.")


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

    async def after(self, seconds: float | None = None) -> TestRun:
        """One run with the tests and the fix, for at most `seconds` if that is less than the usual limit.

        It is given nothing compiled, as a grade is not, so it shows what a grade will and takes as long.
        """
        grader = await self._grader(seconds)
        cold = replace(grader, cache=grader.cache and CompileCache())
        run = await cold.run(self.exam, self.change.fix)
        if grader.cache and cold.cache:
            grader.cache.add(*cold.cache.parts)
        return run

    async def trial(self, after: TestRun | None = None) -> Trial:
        """The first pair, and a run on base if one is needed. `after` is the run after the fix, if it has been made."""
        if after is None:
            self.bench.activity.say("trial: after the fix")
            after = await self.after()
        self.bench.activity.say("trial: before the fix")
        pair = Pair(_NOT_RUN if after.timed_out else await self._first_before(after), after)
        return Trial(pair, await self._on_base(pair))

    async def wider_trial(self, after: TestRun, affected: Pair) -> Trial:
        """The trial of a suite of which the `affected` tests have had theirs.

        Its run before the fix is made at the later date, which spares validation a run of all the tests. If that shows
        anything new, the date may be the cause, and the run is made again at today's.
        """
        self.bench.activity.say("trial: before the fix, at a later date")
        before = await self._unfixed(replace(self.exam, clock_offset=LATER), 1, self._patience(after))
        if not _shows_nothing_new(Pair(before, after), affected):
            return replace(await self.trial(after), later=before)
        pair = Pair(_in_the_words_of(before, affected.before), after)
        return Trial(pair, await self._on_base(pair), affected.after)

    async def pair(self, turn: int, label: str, hung: Sequence[str] = (), clock_offset: int = 0) -> Pair:
        """One more pair. `turn` lets a runner vary its seed, and `label` is what the dashboard calls the pair.

        The tests in `hung` did not end before the fix in the trial, so they are run apart from the others.
        """
        exam = replace(self.exam, clock_offset=clock_offset)
        self.bench.activity.say(f"{label}: after the fix")
        after = await self.run(exam, self.change.fix, turn)
        if after.timed_out:
            return Pair(_NOT_RUN, after)
        self.bench.activity.say(f"{label}: before the fix")
        if hung:
            return Pair(await self._hang_finder(exam, after, turn).again(hung, self.bench.time_limit), after)
        return Pair(await self.run(exam, "", turn), after)

    async def without_bystanders(self, lists: TestLists, before: TestRun) -> TestLists:
        """Drops the F2P tests that fail before the fix only through what another failing test leaves behind."""
        failed = [test for test in lists.f2p if before.outcome(test) is Outcome.FAILED and test not in before.hung]
        own = [test for test in failed if is_own(self.suite.plan, test)]
        passed = (await self._alone([test for test in failed if test not in own]))[0]
        # Then some test leaves things behind, and the change's own may trip over them too, except the first to fail.
        for _ in range(_MOST_CULPRITS + 1 if passed else 0):
            more, still_failing = await self._alone(own)
            passed, own = passed + more, still_failing[1:]
        return lists.without(passed, "before the fix it fails only after other tests")

    async def _alone(self, tests: Sequence[str]) -> tuple[list[str], list[str]]:
        """The tests that pass before the fix when no other runs, and those that do not, in the order they ran."""
        if not tests:
            return [], []
        self.bench.activity.say("some tests that fail before the fix, by themselves")
        outcomes = (await self.run(replace(self.exam, only=tests))).outcomes
        passed = [test for test, outcome in outcomes.items() if outcome is Outcome.PASSED]
        return passed, [test for test in outcomes if test not in passed]

    def lists(self, trial: Trial) -> TestLists:
        return derive(self.suite.plan, [trial.pair], trial.base)

    async def false_passes(self, lists: TestLists) -> str:
        """Catches an agent's or a user's runner that makes results up: with the test files gone, no F2P test can pass.

        Returns what is wrong, or an empty string.
        """
        if not (self.suite.runner and self.suite.runner.command and lists.f2p):
            return ""
        self.bench.activity.say("trial: without any test file")
        paths = await asyncio.to_thread(test_files, self.bench.in_repo(self.change))
        paths += [file.path for file in files_of(self.suite.generated_patch)]
        command = "".join(f"rm -f -- {shlex.quote(path)}\n" for path in paths) + self.suite.plan.command
        run = await self.run(replace(self.exam, plan=replace(self.suite.plan, command=command)), self.change.fix)
        if passed := [test for test in lists.f2p if run.outcome(test) is Outcome.PASSED]:
            return f"the test command reports {passed[0]} as passed even when every test file is removed"
        return ""

    async def _on_base(self, pair: Pair) -> TestRun | None:
        if not needs_base(self.suite.plan, pair):
            return None
        self.bench.activity.say("trial: on base, without the change's tests")
        return await self.run(replace(self.exam, patches=()))

    def _patience(self, after: TestRun) -> float:
        return 2 * hang_limit(after, self.bench.hang_seconds)

    async def _first_before(self, after: TestRun) -> TestRun:
        """A run before the fix. If it takes far longer than `after` did, the tests that hang are set apart."""
        patience = self._patience(after)
        before = await self._unfixed(self.exam, 0, patience)
        if not before.timed_out:
            return before
        self.bench.activity.say("trial: looking for the tests that do not end before the fix")
        finder = self._hang_finder(self.exam, after)
        own = [test for test in after.outcomes if is_own(self.suite.plan, test)]
        if hung := await finder.find(own) or await finder.find(list(after.outcomes)):
            return await finder.others(hung, patience)
        return await self.run(self.exam)  # It was the machine that was slow, or the limits that are too tight.

    def _hang_finder(self, exam: Exam, after: TestRun, turn: int = 0) -> HangFinder:
        async def run(tests: Sequence[str], seconds: float) -> TestRun:
            return await self._unfixed(replace(exam, only=tests), turn, seconds)

        return HangFinder(run, after, self.bench.hang_seconds)

    async def _unfixed(self, exam: Exam, turn: int, seconds: float) -> TestRun:
        """A run without the fix, of tests that fit the limits with it. An endless loop may fill them."""
        try:
            return await self.run(exam, "", turn, seconds)
        except (OutOfMemory, OutOfStorage):
            return TestRun(timed_out=True)

    async def run(self, exam: Exam, solution: str = "", turn: int = 0, seconds: float | None = None) -> TestRun:
        """One run in a fresh sandbox, for at most `seconds` if that is less than the usual limit."""
        return await (await self._grader(seconds)).run(exam, solution, turn)

    async def _grader(self, seconds: float | None) -> Grader:
        grader = await self.bench.grader(self.environment, self.suite.plan)
        return replace(grader, seconds=min(grader.seconds, seconds or grader.seconds))


def _shows_nothing_new(pair: Pair, affected: Pair) -> bool:
    """Whether the affected tests ended as they had before the fix, and each other one as it does after it."""

    def as_expected(test: str) -> bool:
        if test in affected.after.outcomes or test in affected.before.outcomes:
            return pair.before.outcome(test) is affected.before.outcome(test)
        return pair.before.outcome(test) in (pair.after.outcome(test), Outcome.UNLOADED)

    return all(map(as_expected, {*pair.before.outcomes, *pair.after.outcomes}))


def _in_the_words_of(run: TestRun, affected: TestRun) -> TestRun:
    """Statements quote how the affected tests failed, which must not be in another year."""
    said = {result.id: result for result in (*affected.results, *affected.load_failures)}
    results, failures = (tuple(said.get(each.id, each) for each in part) for part in (run.results, run.load_failures))
    return replace(run, results=results, load_failures=failures, output=affected.output)
