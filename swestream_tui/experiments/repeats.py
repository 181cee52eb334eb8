"""Repeating a trial, with the repeats spent on the tests that are in doubt."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.domain.listing import family_of, is_own
from swestream_tui.domain.outcome import Pair, TestRun, Trial
from swestream_tui.experiments.trials import SuiteRunner

NEIGHBOURS = 4
"""A test is steady if so many of the repository's tasks, the nearest in time, list it as P2P."""


def steady_tests(p2p_of_neighbours: Sequence[Collection[str]]) -> frozenset[str]:
    """The tests that have a record of passing."""
    if len(p2p_of_neighbours) < NEIGHBOURS:
        return frozenset()
    return frozenset(p2p_of_neighbours[0]).intersection(*p2p_of_neighbours[1:])


@dataclass
class Repeats:
    """Makes the pairs after a trial. Steady tests that the change leaves alone are run again only at the later date."""

    runner: SuiteRunner
    trial: Trial
    steady: frozenset[str]
    unsettled: set[str] = field(default_factory=set)
    """The families that ended otherwise without the steady tests. They are flaky, or depend on other tests."""

    async def pair(self, turn: int, label: str, clock_offset: int = 0) -> Pair:
        """One more pair. A run of the doubtful tests that agrees with the trial is given as the trial's own run."""
        first, doubtful = self.trial.pair, self._doubtful()
        if doubtful:
            whole = replace(self.runner.exam, clock_offset=clock_offset)
            part, say = replace(whole, only=doubtful), self.runner.bench.activity.say
            say(f"{label}: after the fix")
            after = await self.runner.run(whole if clock_offset else part, self.runner.change.fix, turn)
            say(f"{label}: before the fix")
            before = TestRun(timed_out=True) if after.timed_out else await self.runner.run(part, "", turn)
            if self._agrees(before, first.before, doubtful) & self._agrees(after, first.after, doubtful):
                return Pair(first.before, after if clock_offset else first.after)
            self.steady = frozenset()
        return await self.runner.pair(turn, label, first.before.hung, clock_offset)

    def _doubtful(self) -> list[str]:
        """The listed tests that need repeating. It is empty if leaving the others out would save little."""
        lists, plan = self.runner.lists(self.trial), self.runner.suite.plan
        doubtful = [*lists.f2p, *(test for test in lists.p2p if test not in self.steady or is_own(plan, test))]
        is_worthwhile = 2 * len(doubtful) < len(lists.f2p) + len(lists.p2p) and not self.trial.pair.before.hung
        return doubtful if is_worthwhile else []

    def _agrees(self, run: TestRun, first: TestRun, tests: Sequence[str]) -> bool:
        """Notes the tests that differ. Where one has no result, the fault may be the runner's way of choosing tests."""
        differing = [test for test in tests if run.outcome(test) is not first.outcome(test)]
        self.unsettled.update(family_of(self.runner.suite.plan, test) for test in differing if test in run.outcomes)
        return not (differing or run.timed_out)
