"""Any mix of a person's commands, the engine's steps and restarts leaves the store consistent."""

import asyncio
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from hypothesis import given, settings
from hypothesis import strategies as st

from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.events import Record, RetryLimits
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.verdict import Advance
from swestream_tui.store import candidates, commands, decisions, queue
from swestream_tui.store.database import open_database
from tests.support.waiting import add_waiting


async def claim(db, name):
    if seen := await queue.next_ready(db, 600) or await queue.next_new(db):
        assert not seen.paused
        async with db.transaction() as tx:
            assert await queue.claim(tx, seen, 20)


async def finish(db, name):
    async with db.transaction() as tx:
        for each in await queue.in_flight(tx):
            await queue.finish(tx, Record(each, Dossier()), Advance(Dossier()), RetryLimits(), 20)


async def restart(db, name):
    async with db.transaction() as tx:
        await queue.recover(tx)


async def undo(db, name):
    await decisions.undo(db, await db.value("SELECT max(id) FROM decisions"))


ACTIONS = [
    *[claim, finish] * 3,
    restart,
    undo,
    decisions.discard,
    decisions.accept,
    lambda db, name: decisions.send_back(db, name, StageName.ENVIRONMENT),
    lambda db, name: commands.pause(db, [name]),
    lambda db, name: commands.resume(db, [name]),
    lambda db, name: commands.retry(db, [name]),
    lambda db, name: commands.pause_repo(db, "o/a"),
    lambda db, name: commands.resume_all(db),
]


async def play(path, moves):
    async with open_database(path) as db:
        ids = await add_waiting(db, "o/a", 2)
        for action, which in moves:
            with suppress(InputError):
                await action(db, ids[which])
            every = [each async for each in candidates.every(db)]
            open_attempts = {row["id"] for row in await db.rows("SELECT id FROM attempts WHERE result IS NULL")}
            assert open_attempts == {each.attempt_id for each in every} - {None}
            assert await candidates.tallies(db) == Counter((each.stage, each.state) for each in every)
            for each in every:
                assert (each.state is State.RUNNING) == bool(each.attempt_id)
                assert (each.state is State.PAUSED) == (each.paused and not each.attempt_id)
                assert each.validated or each.state is not State.ACCEPTED


@settings(max_examples=30)
@given(st.lists(st.tuples(st.sampled_from(ACTIONS), st.integers(0, 1)), min_size=10, max_size=40))
def test_states_attempts_and_tallies_agree(moves):
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(play(Path(folder) / "test.db", moves))
