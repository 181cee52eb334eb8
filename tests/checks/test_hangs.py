"""The search for the tests that hang, with runs that are told which ones do."""

import pytest

from swestream_tui.domain import outcome
from swestream_tui.experiments.hangs import HangFinder

TESTS = [f"test_{number}" for number in range(40)]


@pytest.mark.parametrize(("hanging", "most_waits"), [([], 0), (TESTS[7:8], 2), (TESTS[3:7] + TESTS[30:36], 14)])
async def test_each_test_that_hangs_is_found_in_few_waits(hanging, most_waits):
    runs = []

    async def run(tests, seconds):
        runs.append(outcome.TestRun(timed_out=not set(tests).isdisjoint(hanging)))
        return runs[-1]

    assert await HangFinder(run, outcome.TestRun(), 15).find(TESTS) == hanging
    assert sum(run.timed_out for run in runs) <= most_waits
