"""Test outcomes, and the rule that turns runs into F2P and P2P lists."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from swestream_tui.domain.recipe import TestPlan


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    SKIPPED = "skipped"
    """Expected failures too."""
    UNLOADED = "unloaded"
    """Its file did not load or compile. A reader reports this for an id prefix."""
    MISSING = "missing"


@dataclass(frozen=True)
class TestResult:
    """What the runner reported of one test."""

    id: str
    outcome: Outcome
    message: str = ""
    """Why it failed or was skipped, in the runner's words."""
    seconds: float = 0


@dataclass(frozen=True)
class TestRun:
    """One run of the tests in one sandbox."""

    results: tuple[TestResult, ...] = ()
    unloaded: tuple[str, ...] = ()
    """Prefixes of the ids that had no chance to run."""
    timed_out: bool = False
    output: str = ""
    """The end of the console text, as evidence. Nothing is decided from it."""
    seconds: float = 0
    load_failures: tuple[TestResult, ...] = ()
    """Why files did not load. Each has a prefix in `unloaded` as its id, and the outcome UNLOADED."""
    tampered: str = ""
    """The sign that the code under test interfered with the tests, if there was one. The run then has no results."""
    touched_protected: tuple[str, ...] = ()
    """The paths that the solution changed and the grader put back."""

    @cached_property
    def outcomes(self) -> dict[str, Outcome]:
        """The outcome of each test that ran, by id."""
        return {result.id: result.outcome for result in self.results}

    @cached_property
    def messages(self) -> dict[str, str]:
        """The message of each test that has one, by id."""
        return {result.id: result.message for result in self.results if result.message}

    def outcome(self, test: str) -> Outcome:
        """The outcome of any test, whether or not it ran."""
        return self.outcomes.get(test) or (Outcome.UNLOADED if test.startswith(self.unloaded) else Outcome.MISSING)

    def message(self, test: str) -> str:
        """Why any test failed, was skipped or did not load. It is empty if the runner gave no reason."""
        if test in self.outcomes:
            return self.messages.get(test, "")
        causes = [failure for failure in self.load_failures if test.startswith(failure.id)]
        return max(causes, key=lambda failure: len(failure.id)).message if causes else ""


@dataclass(frozen=True)
class Pair:
    """One run before the fix and one after it."""

    before: TestRun
    after: TestRun


@dataclass(frozen=True)
class Trial:
    """A pair, with a run on base if one was needed to place the tests that could not load before the fix."""

    pair: Pair
    base: TestRun | None = None


@dataclass(frozen=True)
class RunIds:
    """Where the store keeps the runs of a `Trial`. They can be large, so they are read only when they are needed."""

    before: int
    after: int
    base: int | None = None


@dataclass(frozen=True)
class TestLists:
    f2p: tuple[str, ...]
    p2p: tuple[str, ...]
    dropped: dict[str, str]
    """Tests in neither list, each with the cause."""


UNSTABLE = "its outcome or id differs between runs"


def needs_base(pair: Pair) -> bool:
    """Only a test that could not load before the fix is judged by its outcome on base."""
    return any(pair.before.outcome(test) is Outcome.UNLOADED for test in pair.after.outcomes)


def derive(plan: TestPlan, pairs: Sequence[Pair], base: TestRun | None) -> TestLists:
    tests = sorted({test for pair in pairs for run in (pair.before, pair.after) for test in run.outcomes})
    # One case that flips shows that its siblings, which run the same code, agreed by luck.
    flaky = {family_of(plan, test) for test in tests if flips(test, pairs)}
    f2p, p2p, dropped = [], [], {}
    for test in tests:
        family = family_of(plan, test)
        seen = {(pair.before.outcome(test), pair.after.outcome(test)) for pair in pairs}
        before, after = next(iter(seen))
        if len(seen) > 1 or family in flaky:
            dropped[test] = UNSTABLE
        elif after is not Outcome.PASSED:
            dropped[test] = f"{after} after the fix"
        elif before is Outcome.PASSED:
            p2p.append(test)
        elif before is Outcome.FAILED:
            f2p.append(test)
        elif before is not Outcome.UNLOADED:
            dropped[test] = f"{before} before the fix"
        elif family in plan.touched:
            f2p.append(test)
        elif base is None or not (base.results or base.unloaded):
            dropped[test] = "no result before the fix, nor on base"
        elif base.outcome(test) is Outcome.PASSED:
            p2p.append(test)
        elif base.outcome(test) is Outcome.SKIPPED:
            dropped[test] = "skipped on base"
        else:
            f2p.append(test)
    return TestLists(tuple(f2p), tuple(p2p), dropped)


def family_of(plan: TestPlan, test: str) -> str:
    found = re.match(plan.family, test)
    return found[0] if found else test


def flips(test: str, pairs: Sequence[Pair]) -> bool:
    def mixed(runs: Iterable[TestRun]) -> bool:
        return {run.outcome(test) for run in runs} >= {Outcome.PASSED, Outcome.FAILED}

    return mixed(pair.before for pair in pairs) or mixed(pair.after for pair in pairs)
