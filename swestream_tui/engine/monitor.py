"""The engine's heartbeat: it samples the host, steers intake, and tells the screens."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.status import EngineStatus, HostLoad
from swestream_tui.domain.text import count, size
from swestream_tui.engine import disk
from swestream_tui.engine.admission import RECOVERED, Admission
from swestream_tui.engine.host import Host
from swestream_tui.engine.scheduler import Scheduler
from swestream_tui.engine.stage_job import StageJob
from swestream_tui.services import Services
from swestream_tui.store import resources, runs, trends

TIDY_SECONDS = 15


class Monitor:
    def __init__(
        self, services: Services, scheduler: Scheduler, admission: Admission, host: Host, doing: Callable[[], str]
    ) -> None:
        self._services, self._db, self._settings = services, services.db, services.settings.engine
        self._scheduler, self._admission, self._host, self._doing = scheduler, admission, host, doing
        self._started_at = services.db.clock()
        self._load: HostLoad | None = None
        self._trends = trends.Recorder()

    async def beat(self) -> None:
        while True:
            self._load = load = await asyncio.to_thread(self._host.sample)
            decision = self._admission.observe(load)
            async with self._db.transaction() as tx:
                for job in list(self._scheduler.jobs.values()):
                    await job.report(tx)
                if decision:
                    await runs.record(tx, "intake", decision)
                await runs.set_status(tx, status := self._status(load))
                await self._trends.add(tx, status)
            await asyncio.sleep(self._settings.sample_seconds)

    async def tidy(self) -> None:
        """Keeps to the disk budget, and removes containers that a dead service left."""
        while True:
            await asyncio.sleep(TIDY_SECONDS)
            with suppress(Trouble):  # The candidates' errors already say that Podman is down.
                if self._services.runtime.sandbox.untidy:
                    await self._services.runtime.sandbox.sweep()
                await self._keep_budget()

    async def _keep_budget(self) -> None:
        over = await resources.image_bytes(self._db) - self._settings.disk_budget
        short = self._settings.min_free_disk / RECOVERED - self._load.disk_free if self._load else 0
        if max(over, short) <= 0:
            return
        freed = await disk.evict(self._services, max(over, short), newer_than=self._db.clock() - disk.SETTLED_SECONDS)
        if freed.images:
            cause = "engine.disk_budget" if over >= short else "engine.min_free_disk"
            async with self._db.transaction() as tx:
                await runs.record(
                    tx, "disk", f"removed {count(freed.images, 'image')}, {size(freed.bytes)}, for {cause}"
                )

    def _status(self, load: HostLoad) -> EngineStatus:
        admission = self._admission
        steps = [job for job in self._scheduler.jobs.values() if isinstance(job, StageJob)]
        return EngineStatus(
            pid=os.getpid(),
            started_at=self._started_at,
            updated_at=self._db.clock(),
            host=load,
            slots=admission.slots,
            busy=self._scheduler.busy,
            slotless={job.name: job.stage for job in steps if not (job.activity.busy or job.activity.pause_wanted)},
            intake=admission.intake,
            slowed=admission.slowed,
            doing=self._doing(),
        )
