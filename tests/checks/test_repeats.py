"""Which tests are run again after a trial. The runs are answered from a table."""

from dataclasses import dataclass, field, replace
from types import SimpleNamespace

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.listing import derive, wavering_families
from swestream_tui.domain.outcome import Outcome, Pair, TestResult, TestRun, Trial
from swestream_tui.domain.patch import diff_of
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
    fails_later: str = ""
    asked: list = field(default_factory=list)

    async def run(self, exam, solution="", turn=0, seconds=None):
        self.asked.append(("after" if solution else "before", sorted(exam.only or ALL)))
        failing = {"" if solution else "fixed", self.fails_alone if exam.only else ""}
        failing.add(self.fails_later if exam.clock_offset else "")
        outcomes = {test: Outcome.FAILED if test in failing else Outcome.PASSED for test in exam.only or ALL}
        return TestRun(tuple(TestResult(*each) for each in outcomes.items()))


async def repeats(neighbours, **options):
    bench = SimpleNamespace(activity=Activity(), hang_seconds=1, candidate=SimpleNamespace(base_commit="0"))
    suite = Suite(TestPlan("", {}, (), touched=("fixed", "altered"), family="^.*"))
    runner = Recording(bench, SimpleNamespace(fix="fix", test_patch=""), None, suite, **options)
    trial = Trial(Pair(await runner.run(runner.exam), await runner.run(runner.exam, "fix")))
    runner.asked.clear()
    return Repeats(runner, trial, steady_tests([[*OLD, "altered", "fixed"]] * neighbours))


async def widened(**options):
    """The repeats after a trial that began with the change's own tests and one old one."""
    made = await repeats(4, **options)
    runner, exam = made.runner, replace(made.runner.exam, only=[*OWN, "old0"])
    affected = Pair(await runner.run(exam), await runner.run(exam, "fix"))
    runner.asked.clear()
    return replace(made, trial=await runner.wider_trial(made.trial.pair.after, affected))


async def test_steady_tests_that_the_change_does_not_affect_run_once_on_each_side():
    made = await widened()
    assert await made.pair(1, "later", clock_offset=9) == made.trial.pair
    assert made.runner.asked == [("before", sorted(ALL)), ("after", ["altered", "fixed", "old0", "unknown"])]


async def test_a_steady_test_that_fails_at_the_later_date_is_in_neither_list():
    made = await widened(fails_later="old5")
    pairs = [made.trial.pair, await made.pair(1, "later", clock_offset=9)]
    lists = derive(made.runner.suite.plan, pairs, None)
    assert (lists.f2p, list(lists.dropped)) == (("fixed",), ["old5"])
    assert wavering_families(made.runner.suite.plan, made.trial) == {"old5"}


async def test_a_fix_that_reads_the_clock_has_every_test_run_after_it_at_the_later_date():
    made = await widened()
    made.runner.change.fix = diff_of("a.py", "limit = 1\n", "limit = now().year\n")
    await made.pair(1, "later", clock_offset=9)
    assert made.runner.asked[-1] == ("after", sorted(ALL))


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
