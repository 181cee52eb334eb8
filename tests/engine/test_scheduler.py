"""The scheduler on a real store, with stages that a test scripts."""

import asyncio

import pytest

from swestream_tui.domain.candidate import STAGES, StageName, State
from swestream_tui.domain.errors import Fatal, OutOfMemory, Trouble
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Feedback
from swestream_tui.domain.verdict import Reject, SendBack
from swestream_tui.store import advice_trials, attempts, candidates, commands, decisions, queue
from swestream_tui.store.views import advice
from tests.engine.bench import Bench
from tests.support.waiting import add_waiting

MIB = 2**20


@pytest.fixture
def bench(db, workspace):
    return Bench(db, workspace)


async def test_begun_work_goes_before_intake_and_repositories_take_turns(bench, db):
    await add_waiting(db, "o/big", 4)
    await add_waiting(db, "o/small", 2)
    await bench.run()
    order = ["big-0", "big-1", "small-0", "big-2", "small-1", "big-3"]
    assert bench.steps == [(name, stage) for name in order for stage in STAGES]


@pytest.mark.parametrize(("seconds", "missed"), [(1, 1), (150, 3), (86400, 10)])
async def test_a_repository_misses_turns_for_the_time_that_it_spends_in_vain(bench, db, seconds, missed):
    lost, _ = await add_waiting(db, "o/poor", 2)
    await add_waiting(db, "o/rich", 13)

    async def script(candidate, dossier, *_):
        if candidate.id == lost and candidate.stage is StageName.TESTS:
            async with db.transaction() as tx:
                await tx.run("UPDATE attempts SET started_at = started_at - ? WHERE ended_at IS NULL", (seconds,))
            return Reject(dossier, Reason.NO_F2P, "no test fails before the fix")
        return None

    await bench.run(script)
    begun = list(dict.fromkeys(name for name, _ in bench.steps))
    assert begun.index("poor-1") == 1 + missed


async def test_a_slow_candidate_is_no_barrier(bench, db):
    slow, quick = await add_waiting(db, "o/a", 2)

    async def script(candidate, *_):
        if candidate.id == slow:
            await bench.reaches(quick, State.ACCEPTED)

    await bench.run(script, slots=2)
    assert await bench.state(slow) is State.ACCEPTED


async def test_waiting_for_a_model_holds_no_slot(bench, db):
    asking, other = await add_waiting(db, "o/a", 2)

    async def script(candidate, dossier, activity, limits):
        if candidate.id == asking:
            async with activity.waiting("the model"):
                await bench.reaches(other, State.ACCEPTED)

    await bench.run(script, slots=1)
    assert await bench.state(asking) is State.ACCEPTED


async def test_later_stages_go_first_unless_something_has_aged(db):
    early, late = await add_waiting(db, "o/a", 2)
    now = db.clock()
    async with db.transaction() as tx:
        for name, stage, waited in ((early, "environment", 300), (late, "review", 1)):
            await tx.run("UPDATE candidates SET stage = ?, updated_at = ? WHERE id = ?", (stage, now - waited, name))
    assert (await queue.next_ready(db, 3000)).id == late
    assert (await queue.next_ready(db, 200)).id == early


async def test_nothing_starts_for_a_repository_at_its_cap(bench, db):
    first, *rest = await add_waiting(db, "o/a", 3)
    await bench.run(None, "select.max_per_repo=1")
    assert {name for name, _ in bench.steps} == {first}
    assert [(await candidates.get(db, name)).code for name in rest] == [Reason.CAP_REACHED] * 2


async def test_candidates_in_flight_cannot_pass_the_cap_together(bench, db):
    await add_waiting(db, "o/a", 4)
    await bench.run(None, "select.max_per_repo=2", slots=4)
    assert (await candidates.totals(db))[State.ACCEPTED] == 2


async def test_trouble_is_an_error_that_uses_no_attempt_and_passes_by_itself(bench, db):
    [name], troubles = await add_waiting(db, "o/a", 1), [Trouble("Podman is gone"), KeyError("a bug"), Trouble("again")]

    async def script(*_):
        if troubles:
            raise troubles.pop()

    await bench.run(script, "limits.attempts=1")
    assert await bench.results(name) == ["error"] * 3 + ["passed"] * 6
    assert {attempt.number for attempt in await attempts.history(db, name)} == {1}


async def test_lasting_trouble_ends_a_headless_run_with_errors_and_no_rejection(bench, db):
    await add_waiting(db, "o/a", 3)

    async def script(*_):
        raise Trouble("the disk is full")

    await bench.run(script)
    assert [(each.state, each.reason) async for each in candidates.every(db)] == [(State.ERROR, "the disk is full")] * 3
    await bench.run()
    assert (await candidates.totals(db))[State.ACCEPTED] == 3


async def test_a_fatal_error_stops_the_run_and_leaves_the_step_waiting(bench, db):
    [name] = await add_waiting(db, "o/a", 1)

    async def script(*_):
        raise Fatal("no base image")

    with pytest.raises(Fatal, match="no base image"):
        await bench.run(script)
    assert await bench.state(name) is State.WAITING


async def test_sending_back_ends_at_the_attempt_limit(bench, db):
    [name] = await add_waiting(db, "o/a", 1)

    async def script(candidate, dossier, *_):
        if candidate.stage is StageName.TESTS:
            return SendBack(dossier, Feedback(StageName.ENVIRONMENT, Reason.TESTS_BROKEN, "cannot import"))
        return None

    await bench.run(script)
    assert bench.steps.count((name, StageName.ENVIRONMENT)) == 3
    assert (await candidates.get(db, name)).reason == "cannot import (after 3 attempts at environment)"


async def test_an_oom_raises_the_repositorys_memory_for_good_up_to_the_bound(bench, db):
    given = []

    async def script(candidate, dossier, activity, limits):
        if candidate.stage is StageName.TESTS:
            given.append(limits.memory // MIB)
            if limits.memory < (500 * MIB if candidate.repo == "o/a" else 2**40):
                raise OutOfMemory

    for start, repo in enumerate(("o/a", "o/a", "o/greedy")):  # Each in a run of its own.
        [name] = await add_waiting(db, repo, 1, start)
        await bench.run(script, "sandbox.memory=256MiB", "sandbox.max_memory=600MiB")
    assert given == [256, 384, 576, 576, 256, 384, 576, 600]
    assert (await candidates.totals(db))[State.ACCEPTED] == 2
    assert (await candidates.get(db, name)).code == Reason.OUT_OF_MEMORY


async def test_a_stage_that_overruns_is_rejected_with_the_setting_to_change(bench, db):
    [name] = await add_waiting(db, "o/a", 1)
    await bench.run(lambda *_: asyncio.sleep(999), "select.timeout_minutes=0.001")
    assert "select.timeout_minutes" in (await candidates.get(db, name)).reason


async def test_a_pause_frees_the_slot_and_outlives_the_run(bench, db):
    paused, other = await add_waiting(db, "o/a", 2)

    async def script(candidate, dossier, activity, limits):
        while candidate.id == paused:
            await activity.checkpoint()
            await asyncio.sleep(0.01)

    async with bench.running(script):
        await bench.reaches(paused, State.RUNNING)
        await commands.pause(db, [paused])
        await bench.reaches(other, State.ACCEPTED)
    await bench.run()
    assert await bench.state(paused) is State.PAUSED
    await commands.resume(db, [paused])
    await bench.run()
    assert await bench.results(paused) == ["interrupted"] + ["passed"] * 6


async def test_a_paused_run_starts_nothing_until_it_is_resumed(bench, db):
    [name] = await add_waiting(db, "o/a", 1)
    await commands.pause_run(db)
    async with bench.running() as run:
        await asyncio.sleep(0.6)
        assert bench.steps == []
        await commands.resume_run(db)
        await run
    assert await bench.state(name) is State.ACCEPTED


async def test_discarding_cancels_the_step_in_flight(bench, db):
    [name] = await add_waiting(db, "o/a", 1)
    async with bench.running(lambda *_: asyncio.sleep(999)) as run:
        await bench.reaches(name, State.RUNNING)
        await decisions.discard(db, name)
        await run
    assert (await bench.state(name), await bench.results(name)) == (State.REJECTED, ["cancelled"])


async def test_the_rest_are_retried_when_a_trial_of_advice_works_with_no_app_open(bench, db):
    names = await add_waiting(db, "o/a", 3)

    async def lacks_yaml(candidate, dossier, *_):
        if candidate.stage is StageName.TESTS:
            return Reject(dossier, Reason.TESTS_BROKEN, "t.py: No module named 'yaml'")
        return None

    await bench.run(lacks_yaml)
    [top] = await advice.ranked(db)
    await advice_trials.begin(db, names[0], top)
    await bench.run()
    assert [await bench.state(name) for name in names] == [State.ACCEPTED] * 3
