"""The rules that turn test runs into the F2P and P2P lists. docs/pipeline.md has them as a table."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from swestream_tui.domain.outcome import Outcome, Pair, TestLists, TestRun, Trial
from swestream_tui.domain.recipe import TestPlan

UNSTABLE = "its outcome or id differs between runs"
_NOT_RUN = (Outcome.UNLOADED, Outcome.SKIPPED)
"""The outcomes before the fix that do not say by themselves whether a test needs it."""
_TIMED_OUT = re.compile(r"(?i)timed? ?out")


def derive(plan: TestPlan, pairs: Sequence[Pair], base: TestRun | None, unstable: Collection[str] = ()) -> TestLists:
    """Sorts every test that ran into F2P, P2P or neither. The families in `unstable` are known not to stay put."""
    # One case that flips shows that its siblings, which run the same code, agreed by luck.
    flaky = flaky_families(plan, pairs).union(unstable)
    f2p, p2p, dropped = [], [], {}
    for test in sorted(_tests_of(pairs)):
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
        elif before not in _NOT_RUN:
            dropped[test] = f"{before} before the fix"
        elif before is Outcome.SKIPPED and any(_barely_timed_out(test, pair) for pair in pairs):
            dropped[test] = "it times out before the fix, but only just"
        elif is_own(plan, test):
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


def needs_base(plan: TestPlan, pair: Pair) -> bool:
    """Whether some test must be judged by its outcome on base: one of the old ones that did not run before the fix."""
    passed = (test for test, outcome in pair.after.outcomes.items() if outcome is Outcome.PASSED)
    return any(pair.before.outcome(test) in _NOT_RUN and not is_own(plan, test) for test in passed)


def family_of(plan: TestPlan, test: str) -> str:
    """What the ids of all the cases of this test share."""
    found = re.match(plan.family, test)
    return found[0] if found else test


def is_own(plan: TestPlan, test: str) -> bool:
    """Whether the change adds or alters this test, or the data file of this case."""
    return family_of(plan, test) in plan.touched or bool(plan.touched_cases and re.match(plan.touched_cases, test))


def flaky_families(plan: TestPlan, pairs: Sequence[Pair]) -> frozenset[str]:
    """The families with a case that both passed and failed on the same code."""

    def flips(test: str, runs: Iterable[TestRun]) -> bool:
        return {run.outcome(test) for run in runs} >= {Outcome.PASSED, Outcome.FAILED}

    sides = ([pair.before for pair in pairs], [pair.after for pair in pairs])
    return frozenset(family_of(plan, test) for test in _tests_of(pairs) if any(flips(test, runs) for runs in sides))


def wavering_families(plan: TestPlan, trial: Trial) -> frozenset[str]:
    """The families with a case that both passed and failed before the fix in the trial, by chance or by the date."""
    later = trial.later
    return flaky_families(plan, [trial.pair, replace(trial.pair, before=later)]) if later else frozenset()


def renamed_families(plan: TestPlan, today: TestRun, later: TestRun) -> frozenset[str]:
    """The families whose ids changed with the date. A case that is in both runs may well be gone in another year."""
    return frozenset(family_of(plan, test) for test in today.outcomes.keys() ^ later.outcomes.keys())


def _tests_of(pairs: Sequence[Pair]) -> set[str]:
    return {test for pair in pairs for run in (pair.before, pair.after) for test in run.outcomes}


def _barely_timed_out(test: str, pair: Pair) -> bool:
    """A reader calls a runner's own time-out a skip. Without a wide margin, a faster machine might pass the test."""
    if not _TIMED_OUT.search(pair.before.message(test)):
        return False
    before, after = (sum(each.seconds for each in run.results if each.id == test) for run in (pair.before, pair.after))
    return before <= 10 * after
