"""Test results, runs and lists."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

HANGS = "It does not end within many times the seconds that it takes after the fix."
"""The message of a test that had to be stopped."""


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

    @property
    def hung(self) -> tuple[str, ...]:
        """The tests that had to be stopped."""
        return tuple(result.id for result in self.results if result.message == HANGS)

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
    affected: TestRun | None = None
    """An earlier run of the affected tests alone. If it is set, the pair's run before the fix was at the later date."""
    later: TestRun | None = None
    """A run before the fix at the later date, which showed something new and so could not be the pair's."""


@dataclass(frozen=True)
class RunIds:
    """Where the store keeps the runs of a `Trial`. They can be large, so they are read only when they are needed."""

    before: int
    after: int
    base: int | None = None
    affected: int | None = None
    later: int | None = None


@dataclass(frozen=True)
class TestLists:
    f2p: tuple[str, ...]
    p2p: tuple[str, ...]
    dropped: dict[str, str]
    """Tests in neither list, each with the cause."""

    def without(self, tests: Collection[str], cause: str) -> "TestLists":
        """The lists with some tests dropped."""
        gone = set(tests).intersection(self.f2p + self.p2p)
        f2p, p2p = (tuple(test for test in listed if test not in gone) for listed in (self.f2p, self.p2p))
        return TestLists(f2p, p2p, self.dropped | dict.fromkeys(sorted(gone), cause))
