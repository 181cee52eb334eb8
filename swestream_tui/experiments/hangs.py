"""Finding the tests that never end before a fix, so that an endless loop can be a task's fault."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from swestream_tui.domain.outcome import HANGS, Outcome, TestResult, TestRun

_MOST_WAITS = 24
"""The search ends after this many runs that had to be stopped."""
_GROUPS = 8
"""A run that ends costs far less than one that must be stopped, so suspects are split into many groups at once."""


def hang_limit(after: TestRun, least: float) -> float:
    """The seconds that a solution's run gets in a task whose tests hang. Unfixed, they must outlast twice that."""
    return least + 10 * after.seconds


@dataclass
class HangFinder:
    """Runs a few tests at a time before the fix, each group under a short limit."""

    run: Callable[[Sequence[str], float], Awaitable[TestRun]]
    """Runs some tests for at most some seconds."""
    after: TestRun
    """The same tests' run after the fix, which shows how long they need."""
    least: float
    _waits: int = 0

    async def find(self, suspects: Sequence[str]) -> list[str]:
        """Those of the suspects that hang, found by splitting them again and again."""
        hung: list[str] = []
        size = max(math.ceil(len(suspects) / _GROUPS), 1)
        for group in (suspects[start : start + size] for start in range(0, len(suspects), size)):
            if self._waits < _MOST_WAITS and (await self._briefly(group)).timed_out:
                self._waits += 1
                hung += group if len(group) == 1 else await self.find(group)
        return hung

    async def others(self, hung: Sequence[str], seconds: float) -> TestRun:
        """A run of all the other tests, in which the hung ones count as failed."""
        run = await self.run([test for test in self.after.outcomes if test not in hung], seconds)
        if run.timed_out:
            return run
        return replace(run, results=(*run.results, *(TestResult(test, Outcome.FAILED, HANGS) for test in hung)))

    async def again(self, hung: Sequence[str], seconds: float) -> TestRun:
        """Like `others`, for tests that hung in an earlier pair. One that now ends is run with the rest."""
        alone = {test: await self._briefly([test]) for test in hung}
        return await self.others([test for test, run in alone.items() if run.timed_out], seconds)

    async def _briefly(self, tests: Sequence[str]) -> TestRun:
        return await self.run(tests, self.least / 3 + 5 * self.after.seconds)
