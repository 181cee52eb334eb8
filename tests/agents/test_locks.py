"""Y4: one candidate of a repository asks an agent at a time, and a paused one holds nobody up."""

import asyncio

from swestream_tui.agents.locks import RepoLocks
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.store import candidates, commands
from tests.engine.bench import Bench
from tests.support.waiting import add_waiting


async def test_y4_pausing_the_holder_of_a_repair_lock_stops_neither_its_repository_nor_others(db, workspace):
    bench, locks, inside = Bench(db, workspace), RepoLocks(), []
    holder, *waiters = await add_waiting(db, "o/a", 8)

    async def script(candidate, dossier, activity, limits):
        if candidate.stage is StageName.ENVIRONMENT:
            async with locks.hold(candidate.repo, "a repair", activity):
                inside.append(candidate.id)
                while candidate.id == holder:
                    async with activity.waiting("the model"):
                        await asyncio.sleep(0.01)

    async with bench.running(script):
        await bench.reaches(waiters[2], State.RUNNING)  # With these waiting, the scheduler begins no new candidate.
        [other] = await add_waiting(db, "o/b", 1)
        assert inside == [holder]
        await commands.pause(db, [holder])
        for name in (other, *waiters):
            await bench.reaches(name, State.ACCEPTED)
        assert (await candidates.get(db, holder)).stage is StageName.ENVIRONMENT
