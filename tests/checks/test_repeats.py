"""Which tests are run again after a trial. The runs are answered from a table."""

from dataclasses import dataclass, field
from types import SimpleNamespace

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.outcome import Outcome, Pair, TestResult, TestRun, Trial
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.task import Suite
from swestream_tui.experiments.repeats import Repeats, steady_tests
from swestream_tui.experiments.trials import SuiteRunner

OLD = [f"old{number}" for number in range(10)]
OWN = ["altered", "fixed"]
ALL = ["fixed", "altered", "unknown", *OLD]


@dataclass(frozen=True)
class Recording(SuiteRunner):
    fails_alone: str = ""
    asked: list = field(default_factory=list)

    async def run(self, exam, solution="", turn=0, seconds=None):
        self.asked.append(("after" if solution else "before", sorted(exam.only or ALL)))
        failing = {"" if solution else "fixed", self.fails_alone if exam.only else ""}
        outcomes = {test: Outcome.FAILED if test in failing else Outcome.PASSED for test in exam.only or ALL}
        return TestRun(tuple(TestResult(*each) for each in outcomes.items()))


async def repeats(neighbours, **options):
    bench = SimpleNamespace(activity=Activity(), candidate=SimpleNamespace(base_commit="0"))
    suite = Suite(TestPlan("", {}, (), touched=("fixed", "altered"), family="^.*"))
    runner = Recording(bench, SimpleNamespace(fix="fix", test_patch=""), None, suite, **options)
    trial = Trial(Pair(await runner.run(runner.exam), await runner.run(runner.exam, "fix")))
    runner.asked.clear()
    return Repeats(runner, trial, steady_tests([[*OLD, "altered", "fixed"]] * neighbours))


async def test_steady_tests_run_again_only_after_the_fix_at_the_later_date():
    made, doubtful = await repeats(4), ["altered", "fixed", "unknown"]
    assert await made.pair(1, "later", clock_offset=9) == await made.pair(2, "again") == made.trial.pair
    assert made.runner.asked == [
        ("after", sorted(ALL)),
        ("before", OWN),
        ("after", doubtful),
        ("before", OWN),
    ]


@pytest.mark.parametrize("neighbours", [0, 3])
async def test_with_too_short_a_record_every_test_is_repeated_after_the_fix(neighbours):
    made = await repeats(neighbours)
    await made.pair(2, "again")
    assert made.runner.asked == [("after", sorted(ALL)), ("before", OWN)]


async def test_a_test_that_differs_by_itself_is_noted_and_the_pair_is_run_in_full():
    made = await repeats(4, fails_alone="unknown")
    assert await made.pair(2, "again") == made.trial.pair
    assert made.unsettled == {"unknown"}
    assert made.runner.asked[1:] == [("after", sorted(ALL)), ("before", sorted(ALL))]
