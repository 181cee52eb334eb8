"""Repeating a trial, with the repeats spent on the tests that are in doubt."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.domain.listing import family_of, is_own
from swestream_tui.domain.outcome import Outcome, Pair, TestRun, Trial
from swestream_tui.domain.patch import files_of
from swestream_tui.experiments.trials import SuiteRunner

NEIGHBOURS = 4
"""A test is steady if so many of the repository's tasks, the nearest in time, list it as P2P."""
_ABOUT_TIME = re.compile(r"Date|(?i:\bdate|_date|time|clock|calendar|year|today|expir|\bnow\b)|\b20\d\d\b")
"""A fix with such a word may make any test follow the calendar."""


def steady_tests(p2p_of_neighbours: Sequence[Collection[str]]) -> frozenset[str]:
    """The tests that have a record of passing."""
    if len(p2p_of_neighbours) < NEIGHBOURS:
        return frozenset()
    return frozenset(p2p_of_neighbours[0]).intersection(*p2p_of_neighbours[1:])


@dataclass
class Repeats:
    """Makes the pairs after a trial.

    Before the fix only the F2P tests and the change's own are run again, since no reward rests on the others there.
    After the fix, a steady test is run again only at the later date, unless it passed then in the trial.
    """

    runner: SuiteRunner
    trial: Trial
    steady: frozenset[str]
    unsettled: set[str] = field(default_factory=set)
    """The families that ended otherwise when only some tests ran. They are flaky, or depend on other tests."""
    in_full: bool = False
    """Whether a run has differed from the trial, so that every test is in doubt."""

    async def pair(self, turn: int, label: str, clock_offset: int = 0) -> Pair:
        """One more pair. A run of some tests that agrees with the trial is given as the trial's own run."""
        first, runner = self.trial.pair, self.runner
        if not (self.in_full or first.before.hung):
            lists, exam = runner.lists(self.trial), replace(runner.exam, clock_offset=clock_offset)
            listed = [*lists.f2p, *lists.p2p]
            own = [*lists.f2p, *(test for test in lists.p2p if is_own(runner.suite.plan, test))]
            settled = self.steady & self._passed_later() if clock_offset else self.steady
            doubtful = [*own, *sorted(set(lists.p2p) - settled - set(own))]

            async def again(tests: Sequence[str], solution: str, earlier: TestRun) -> TestRun | None:
                runner.bench.activity.say(f"{label}: {'after' if solution else 'before'} the fix")
                if 2 * len(tests) > len(listed):  # Leaving the others out would save little.
                    return await runner.run(exam, solution, turn)
                run = await runner.run(replace(exam, only=tests), solution, turn)
                return earlier if self._agrees(run, earlier, tests) else None

            after = await again(doubtful, runner.change.fix, first.after)
            if after and after.timed_out:
                return Pair(after, after)
            if after and clock_offset and self.trial.affected:
                return Pair(first.before, after)
            if after and (before := await again(own, "", first.before)):
                return Pair(before, after)
            self.in_full = True
        return await runner.pair(turn, label, first.before.hung, clock_offset)

    def _passed_later(self) -> set[str]:
        """The tests that the change does not affect, and that passed at the later date in the trial."""
        added = (line for file in files_of(self.runner.change.fix) for line in file.lines("+"))
        if not (affected := self.trial.affected) or any(map(_ABOUT_TIME.search, added)):
            return set()
        outcomes = self.trial.pair.before.outcomes.items()
        return {test for test, outcome in outcomes if outcome is Outcome.PASSED and test not in affected.outcomes}

    def _agrees(self, run: TestRun, first: TestRun, tests: Sequence[str]) -> bool:
        """Notes the tests that passed only once. Where one has no result, the runner may have failed to choose it."""
        differing = [test for test in tests if run.outcome(test) is not first.outcome(test)]
        flipped = (test for test in differing if Outcome.PASSED in (run.outcome(test), first.outcome(test)))
        self.unsettled.update(family_of(self.runner.suite.plan, test) for test in flipped if test in run.outcomes)
        return not (differing or run.timed_out)
