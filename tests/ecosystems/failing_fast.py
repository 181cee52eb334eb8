"""For the languages whose runs can end at the first failure. Their conformance modules import this too."""

from swestream_tui.domain.outcome import Outcome


def test_a_run_that_fails_fast_reports_the_failure_and_leaves_the_rest(case, task, rig):
    tests = [case.behaviour, *task.lists.p2p]
    whole, fast = (rig.run(task.image, task.change, only=tests, fail_fast=each) for each in (False, True))
    assert (fast.outcome(case.behaviour), fast.tampered) == (Outcome.FAILED, ""), fast.output
    assert fast.outcomes.items() < whole.outcomes.items()
