"""Saying why a trial gives no task."""

import re
from collections import Counter

from swestream_tui.domain.listing import is_own
from swestream_tui.domain.outcome import Outcome, Pair, TestLists, TestRun
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.service import kinds_named
from swestream_tui.domain.text import count, one_line

_FILE_MISSING = re.compile(r"(?i)\b(?:compil|generat)ed?\b|no such file|\bfiles?\b.*(?:missing|not found|not exist)")
_PACKAGE_MISSING = re.compile(r"(?i)import|module|install|extension")
_MOST_SYMPTOMS = 20


def environment_fault(plan: TestPlan, after: TestRun) -> str:
    """Why the change's own tests do not pass after its fix, which another environment might mend. Empty if they do."""
    if after.tampered:
        return f"the fix itself looks like tampering to the grader: {after.tampered}"
    if not after.outcomes:
        return f"no test ran after the fix: {_gist(after.output)}"
    own = {test: outcome for test, outcome in after.outcomes.items() if is_own(plan, test)}
    if failed := [test for test, outcome in own.items() if outcome is Outcome.FAILED]:
        example = f"{failed[0]}: {one_line(after.message(failed[0]), 200)}".removesuffix(": ")
        return f"after the fix, {count(len(failed), 'test')} of the change's own still failed, such as {example}"
    if unloaded := [start for start in after.unloaded if not own or any(t.startswith(start) for t in plan.touched)]:
        return f"{unloaded[0].rstrip(':') or 'the test suite'} cannot load after the fix: {_gist(after.output)}"
    if own and Outcome.PASSED not in own.values():
        first = next(iter(own))
        return f"the change's tests are skipped here, such as {first}: {one_line(after.message(first))}".rstrip(": ")
    if Outcome.PASSED not in after.outcomes.values():
        return f"no test passed after the fix: {_gist(after.output)}"
    return ""


def skipped_for_a_server(plan: TestPlan, after: TestRun) -> str:
    """Which of the change's own tests skips for want of a database. It may be the one that shows the fix."""
    for test, outcome in after.outcomes.items():
        if outcome is Outcome.SKIPPED and is_own(plan, test) and kinds_named(after.message(test)):
            return f"some of the change's tests are skipped here, such as {test}: {one_line(after.message(test))}"
    return ""


def symptoms(plan: TestPlan, after: TestRun) -> tuple[str, ...]:
    """What the runner said of the tests behind an `environment_fault`. Other tests' failures would mislead a repair."""
    own = [test for test in after.outcomes if is_own(plan, test)]
    said = [after.message(test) for test in own if after.outcomes[test] is Outcome.FAILED]
    unloaded = (each for each in after.load_failures if not own or any(t.startswith(each.id) for t in plan.touched))
    said = said or [each.message for each in unloaded]
    said = said or [after.message(test) for test in own if after.outcomes[test] is Outcome.SKIPPED]
    if not (said or Outcome.PASSED in after.outcomes.values()):
        said = list(after.messages.values())
    return tuple(dict.fromkeys(message or after.output for message in said or [""]))[:_MOST_SYMPTOMS]


def skipped_for_a_file(plan: TestPlan, after: TestRun) -> bool:
    """Whether the change's own tests all skip for a missing generated file. No recipe of the rules would make it."""
    own = [test for test in after.outcomes if is_own(plan, test)]
    if not own or any(after.outcomes[test] is not Outcome.SKIPPED for test in own):
        return False
    return all(_FILE_MISSING.search(said) and not _PACKAGE_MISSING.search(said) for said in map(after.message, own))


def only_incidental(plan: TestPlan, lists: TestLists, after: TestRun) -> bool:
    """Whether some of the change's own tests do not pass after its fix, while none of them is F2P.

    Whatever else flips then says nothing of what the change is for.
    """
    broken = (test for test, outcome in after.outcomes.items() if outcome is not Outcome.PASSED)
    return any(is_own(plan, test) for test in broken) and not any(is_own(plan, test) for test in lists.f2p)


def missing_list(lists: TestLists, pair: Pair) -> tuple[Reason, str] | None:
    """Why the F2P or the P2P list is empty, or None if both have tests."""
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
    """The last line of a runner's output that names an error, or else its last line."""
    lines = [line for line in output.split("\n") if line.strip()]
    marked = [line for line in lines if "error:" in line.lower()]
    return one_line((marked or lines or ["it printed nothing"])[-1], 200)
