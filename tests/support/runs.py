"""Test runs, written by hand."""

from swestream_tui.domain.outcome import TestResult, TestRun


def run_of(outcomes, **more):
    return TestRun(tuple(TestResult(test, outcome) for test, outcome in outcomes.items()), **more)
