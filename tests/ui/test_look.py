"""Snapshots of the screens' text. `pytest tests/ui/test_look.py --snapshot-update` takes them again."""

import pytest

from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.status import EngineStatus, HostLoad
from swestream_tui.store import runs
from swestream_tui.store.database import open_database
from tests.support.waiting import add_waiting
from tests.ui import made

GIB = 2**30


@pytest.fixture
async def db(workspace):
    """A busy run, on a clock that stands still once it is written."""
    now, step = [1_750_000_000], 3

    def clock():
        now[0] += step
        return now[0]

    async with open_database(workspace.database, clock) as database:
        for number in range(1, 4):
            await made.add(database, f"made__spans-{number}", State.ACCEPTED)
        await made.add(database, "made__spans-4")
        await made.add(
            database, "made__spans-5", State.REJECTED, stage=StageName.TESTS, code="no_f2p", reason="no test fails"
        )
        await made.add(database, "made__spans-6", State.ERROR, stage=StageName.ENVIRONMENT, reason="Podman is down")
        await made.add(database, "made__spans-7", State.RUNNING, stage=StageName.VALIDATE)
        await add_waiting(database, "made/clocks", 2)
        step, host = 0, HostLoad(0.71, 0, 0.88, 0.1, 0.4, 12e6, 300 * GIB, 8, 32 * GIB, 500 * GIB)
        async with database.transaction() as tx:
            await runs.set_status(tx, EngineStatus(42, now[0] - 900, now[0], host, 8, 1, 4, "memory is above 85%"))
        yield database


@pytest.mark.parametrize("size", [(80, 24), (140, 36)], ids=["small", "large"])
async def test_screens(opened, snapshot, size):
    async with opened(size=size) as user:
        for name, keys, sign in (
            ("dashboard", "", "tasks to come"),
            ("candidate", "enter", "3 passed"),
            ("review", "2", "To mend it"),
            ("insights", "3", "no test fails"),
        ):
            await user.press(*keys.split())
            await user.sees(sign)
            await user.refreshes()
            await user.pilot.pause()
            assert user.screen == snapshot(name=name)
