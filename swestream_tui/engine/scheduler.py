"""Keeps the slots full. It dispatches when a job ends or gives up its slot, never on a tick."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

from swestream_tui.activity import Activity
from swestream_tui.engine.admission import Admission
from swestream_tui.engine.jobs import Instruction, Job, Lane
from swestream_tui.store import runs
from swestream_tui.store.database import Database

POLL_SECONDS = 0.25
"""How soon a command from another process is seen."""


class Scheduler:
    def __init__(self, db: Database, lanes: Sequence[Lane], admission: Admission, most_waiting: int) -> None:
        """No new work starts while `most_waiting` jobs wait for a model or a shared build."""
        self.jobs: dict[asyncio.Task[None], Job] = {}
        self.paused = False
        self._db, self._lanes, self._admission, self._most_waiting = db, list(lanes), admission, most_waiting
        self._woken = asyncio.Event()
        self._obey_at = 0.0

    @property
    def busy(self) -> int:
        return sum(job.activity.busy for job in self.jobs.values())

    def wake(self) -> None:
        self._woken.set()

    async def run(self, may_end: Callable[[], bool] = lambda: False) -> None:
        """Until cancelled, or until there is nothing to do and `may_end` agrees."""
        await self._recover()
        try:
            while True:
                self._woken.clear()
                ending = may_end()  # Asked first, so that work added just before it turned true is seen below.
                self._reap()
                await self._obey()
                if not self.paused:
                    await self._fill()
                if ending and not await self._unfinished():
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._woken.wait()
        finally:
            await self._stop()

    async def _recover(self) -> None:
        async with self._db.transaction() as tx:
            for lane in self._lanes:
                await lane.recover(tx)

    async def _stop(self) -> None:
        for task in self.jobs:
            task.cancel()
        await asyncio.gather(*self.jobs, return_exceptions=True)
        async with self._db.transaction() as tx:
            for job in self.jobs.values():
                await job.report(tx)
        self.jobs.clear()
        await self._recover()

    def _reap(self) -> None:
        for task in [task for task in self.jobs if task.done()]:
            del self.jobs[task]
            if not task.cancelled():
                task.result()

    async def _obey(self) -> None:
        now = asyncio.get_running_loop().time()
        if now < self._obey_at:  # Asking every job at every dispatch would cost the square of their number.
            return
        self._obey_at = now + POLL_SECONDS / 2
        self.paused = await runs.is_paused(self._db)
        for task, job in self.jobs.items():
            instruction = await job.instruction()
            if instruction is Instruction.CANCEL:
                task.cancel()
            elif instruction is Instruction.PAUSE or self.paused:
                await job.activity.hold()
            else:
                job.activity.pause_wanted = False

    async def _fill(self) -> None:
        while self.busy < self._admission.slots:
            activities = [job.activity for job in self.jobs.values() if not job.activity.pause_wanted]
            if parked := next((activity for activity in activities if activity.parked), None):
                await parked.release()
                continue
            waiting = sum(not activity.busy for activity in activities)
            job = await self._claim(self._admission.admits(self.busy) and waiting < self._most_waiting)
            if job is None:
                return
            task = asyncio.create_task(job.run())
            task.add_done_callback(lambda _: self.wake())
            self.jobs[task] = job

    async def _claim(self, intake_open: bool) -> Job | None:
        activity = Activity(self.wake)
        for lane in self._lanes:
            if job := await lane.next_ready(activity):
                return job
        for lane in self._lanes if intake_open else ():
            if job := await lane.next_new(activity):
                self._admission.admitted()
                self._lanes = [*(other for other in self._lanes if other is not lane), lane]  # They take turns.
                return job
        return None

    async def _unfinished(self) -> bool:
        return bool(self.jobs) or any([await lane.unfinished() for lane in self._lanes])
