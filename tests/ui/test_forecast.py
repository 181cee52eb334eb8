"""The forecast, and the record of a run over time."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from swestream_tui.domain import forecast
from swestream_tui.domain.candidate import STAGES, StageName, State
from swestream_tui.domain.forecast import Backlog, Cost
from swestream_tui.domain.status import EngineStatus, HostLoad
from swestream_tui.store import runs, trends
from swestream_tui.store.views.forecast import Step, rates_of
from tests.support.waiting import add_waiting
from tests.ui import made

TYPICAL = forecast.typical(2, Cost())


def test_a_first_build_is_paid_once_and_steps_side_by_side_share_the_clock():
    steps, images, now = [], [(50, 1000, False)], 0
    for pair in range(10):
        for stage in STAGES:
            seconds = 100 if (pair, stage) == (0, StageName.ENVIRONMENT) else 10
            steps += [Step(f"{pair}{side}", "o/a", stage, now, now + seconds, "passed", 7, 0) for side in "ab"]
            images += [(now + seconds, 3, True)] * 2 if stage is StageName.ENVIRONMENT else []
            now += seconds
    rates = rates_of(steps, images, TYPICAL)
    assert (rates.first_build.seconds, rates.first_build.disk) == (100, 1000)
    assert rates.costs[StageName.ENVIRONMENT] == Cost(5, 3, 7)
    same, new = (forecast.forecast(rates, [Backlog({StageName.SELECT: 100}, built=it)], True) for it in (True, False))
    assert same.cost.seconds == pytest.approx(100 * 30, rel=0.03)
    assert new.cost.disk - same.cost.disk == 1000


def test_under_a_cap_only_the_layers_of_the_candidates_that_will_be_built_count():
    capped = Backlog({StageName.SELECT: 300}, room=5, ahead=[2**30, *[0] * 100, *[2**30] * 199])
    assert forecast.forecast(TYPICAL, [capped], False).cost.disk == pytest.approx(2**30, rel=0.05)


@given(st.dictionaries(st.sampled_from(STAGES), st.integers(0, 50)), st.integers(-2, 30))
def test_no_forecast_passes_the_cap_or_the_candidates_that_are_left(waiting, room):
    expected = forecast.forecast(TYPICAL, [Backlog(waiting, room)], False)
    assert 0 <= expected.tasks <= min(max(room, 0), sum(waiting.values())) + 1e-6
    assert expected.cost.seconds >= 0


async def test_the_dashboard_stats_and_a_dry_run_give_a_forecast(opened, db, swestream, history):
    history.commit("Start", {"calc.py": "x = 1\n"})
    history.commit("Raise x", {"calc.py": "x = 2\n", "tests/test_calc.py": "def test_x():\n    pass\n"})
    assert "expect about 1 task, " in (said := swestream("run", "--dry-run", history.path).stderr) and "typical" in said
    await made.add(db, "spans-1", State.ACCEPTED)
    await add_waiting(db, "made/spans", 100)
    expected = json.loads(swestream("stats", "--json").stdout)["forecast"]
    assert (expected["tasks"], expected["measured"]) == (pytest.approx(19), True)
    async with opened() as user:
        await user.sees("tasks to come", "about 19", "more disk")


async def test_a_long_run_is_recorded_in_fixed_room_and_plotted(opened, db):
    recorder = trends.Recorder()
    async with db.transaction() as tx:
        for second in range(0, 3000, 5):
            load = HostLoad(cpu=0.25 if second < 1500 else 0.75)
            await recorder.add(tx, EngineStatus(1, 0, second, load, slots=8, busy=3, intake=4))
    samples = await trends.samples(db)
    assert len(samples) < trends.MOST_SAMPLES and (samples[0].cpu, samples[-1].cpu) == (0.25, 0.75)
    async with opened(size=(80, 24)) as user:
        await user.press("4")
        await user.sees("CPU", "over 49m")
        assert "75%" not in user.screen  # That engine has stopped.
        async with db.transaction() as tx:
            await runs.set_status(tx, EngineStatus(1, 0, db.clock(), load))
        await user.sees("CPU 75%", "Slots 3/8", "Intake 4/8")
