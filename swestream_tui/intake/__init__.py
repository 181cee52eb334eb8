"""Reading the sources that the user asked for, while the stages work on what has been found so far."""

import asyncio
from collections.abc import Callable

from swestream_tui.domain.reading import SourceRequest
from swestream_tui.domain.text import count
from swestream_tui.intake.preview import sweep_dry_runs
from swestream_tui.intake.reader import SourceReader
from swestream_tui.settings import Settings
from swestream_tui.store import requests
from swestream_tui.store.database import Database
from swestream_tui.workspace import Workspace

_POLL_SECONDS = 0.5
_AWAITED_RETRIES = 4
"""A run does not end before a source in an outage has been tried again this often."""


class Intake:
    """Reads two sources at a time, one local and one remote, so that no fetch or rate limit holds up a clone."""

    def __init__(self, db: Database, workspace: Workspace, settings: Settings, wake: Callable[[], None]) -> None:
        self._db = db
        self._workspace = workspace
        self._settings = settings
        self._wake = wake
        self._readers = {local: SourceReader(db, workspace, settings, wake) for local in (False, True)}
        self._lanes: dict[bool, asyncio.Task[None]] = {}
        self._watched = 0
        self.idle = False
        """Nothing is left to read, and nothing is being watched."""

    @property
    def doing(self) -> str:
        """What intake is busy with, for the status line."""
        busy = "; ".join(reader.doing for reader in self._readers.values() if reader.doing)
        return busy or (f"watching {count(self._watched, 'source')} for new changes" if self._watched else "")

    @property
    def failures(self) -> list[str]:
        return [
            failure
            for reader in self._readers.values()
            for failures in reader.failures.values()
            for failure in failures
        ]

    async def run(self) -> None:
        await asyncio.to_thread(sweep_dry_runs, self._workspace)
        await requests.renew_postponed(self._db, early=True)
        try:
            while True:
                await self._poll()
        finally:
            for lane in self._lanes.values():
                lane.cancel()
            await asyncio.gather(*self._lanes.values(), return_exceptions=True)
            for reader in self._readers.values():
                await reader.close()

    async def _poll(self) -> None:
        await requests.renew_postponed(self._db)
        self._watched = await requests.renew_watched(self._db, self._settings.source.watch_minutes * 60)
        for local, reader in self._readers.items():
            if local not in self._lanes and (request := await self._next(local)):
                self.idle = False
                self._lanes[local] = asyncio.create_task(reader.serve(request))
        was_idle = self.idle
        cap = self._settings.select.max_per_repo
        self.idle = not (
            self._lanes
            or self._watched
            or await requests.any_open(self._db, cap)
            or await requests.any_postponed(self._db, _AWAITED_RETRIES)
        )
        if self.idle and not was_idle:
            self._wake()
        if not self._lanes:
            await asyncio.sleep(_POLL_SECONDS)
            return
        await asyncio.wait(self._lanes.values(), timeout=_POLL_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        for local in [local for local, lane in self._lanes.items() if lane.done()]:
            self._lanes.pop(local).result()

    async def _next(self, local: bool) -> SourceRequest | None:
        """The source to read next. A new repository is fetched only when few have work waiting."""
        source = self._settings.source
        fresh = local or await requests.busy_repos(self._db, source.open_repos) < source.open_repos
        return await requests.next_up(self._db, local, self._settings.select.max_per_repo, source.backlog, fresh)
