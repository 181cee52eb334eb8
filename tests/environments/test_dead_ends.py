"""A repository that keeps failing for one cause."""

from dataclasses import replace

import pytest

from swestream_tui.domain.advice import remedy_for
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.reason import Reason
from swestream_tui.store import candidates, dead_ends, lessons, runs
from tests.ui import made

CAUSE = "the tests need a server on port 27017 (MongoDB)"
NEW = {"stage": StageName.ENVIRONMENT}


async def failed(db, name, code=Reason.TESTS_BROKEN, reason=None):
    reason = reason or f"{CAUSE}: after the fix, test_{name} still failed"
    await made.add(db, name, State.REJECTED, stage=StageName.TESTS, code=code, reason=reason)


async def waiting(db, name):
    return await candidates.get(db, await made.add(db, name, State.WAITING, **NEW))


async def test_the_rest_are_not_tried_and_the_cause_is_shown_once(db):
    await failed(db, "a")
    first, second = await waiting(db, "x"), await waiting(db, "y")
    assert await dead_ends.meet(db, first, 2) is None
    await failed(db, "b")
    ends = [await dead_ends.meet(db, each, 2) for each in (first, second)]
    assert [remedy_for(end.code, end.reason).cause for end in ends] == [CAUSE, CAUSE]
    assert [event.message.endswith(CAUSE) for event in await runs.events(db) if event.kind == "gave up"] == [True]
    assert await dead_ends.meet(db, first, 0) is None
    assert await dead_ends.meet(db, replace(first, merged_at=first.merged_at + 2 * lessons.NEIGHBOURHOOD), 2) is None


@pytest.mark.parametrize(
    "other",
    [
        lambda db: made.add(db, "c"),
        lambda db: failed(db, "c", reason="No module named 'yaml'"),
        lambda db: failed(db, "c", Reason.NO_F2P, "no test fails before the fix"),
    ],
    ids=["a task", "another cause", "the change's own fault"],
)
async def test_a_neighbour_that_differs_keeps_the_repository_going(db, other):
    await failed(db, "a")
    await failed(db, "b")
    await other(db)
    assert await dead_ends.meet(db, await waiting(db, "x"), 3) is None


async def test_a_candidate_that_is_retried_is_really_tried(db):
    await failed(db, "a")
    await failed(db, "b")
    again = await waiting(db, "x")
    assert await dead_ends.meet(db, again, 2)
    async with db.transaction() as tx:
        await tx.run(
            "UPDATE attempts SET result = 'rejected', ended_at = ? WHERE candidate_id = ?", (tx.clock(), again.id)
        )
    assert await dead_ends.meet(db, again, 2) is None
