"""Reading sources as the engine does, without the stages."""

import asyncio
from contextlib import asynccontextmanager, suppress

from swestream_tui.domain.candidate import State
from swestream_tui.domain.reading import SourceFilters
from swestream_tui.intake import Intake
from swestream_tui.settings import load_settings
from swestream_tui.sources.arguments import specs_of
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import candidates, requests, runs

START = {"calc/__init__.py": "ZERO = 0\n", "tests/test_calc.py": "def test_nothing():\n    pass\n"}


def fix(name, value=1):
    """The files of a change that passes the selection rules."""
    return {f"calc/{name}.py": f"{name} = {value}\n", f"tests/test_{name}.py": f"assert {name} == {value}\n"}


async def until(condition):
    async with asyncio.timeout(300):
        while not await condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


class Rig:
    def __init__(self, db, workspace):
        self.db, self.workspace = db, workspace
        self.flags = []
        self.warnings = []
        self.failures = []

    @property
    def settings(self):
        return load_settings(self.workspace.settings_file, self.flags)

    async def add(self, *sources, limit=None, **filters):
        specs = specs_of(map(str, sources), self.settings.github, self.warnings.append)
        await requests.add(self.db, specs, limit, SourceFilters(**filters))

    @asynccontextmanager
    async def reading(self):
        """Yields the intake. What it raises is raised here."""
        done = asyncio.Event()
        intake = Intake(self.db, self.workspace, self.settings, lambda: intake.idle and done.set())
        self._running, self._idle = asyncio.create_task(intake.run()), done
        self._running.add_done_callback(lambda _: done.set())
        try:
            yield intake
        finally:
            self._running.cancel()
            self.failures = intake.failures
            with suppress(asyncio.CancelledError):
                await self._running

    async def read(self, *sources, **options):
        """Every candidate of the workspace by title, once nothing is left to read."""
        await self.add(*sources, **options)
        async with self.reading(), asyncio.timeout(300):
            await self._idle.wait()
        return {candidate.title: candidate for candidate in await self.all()}

    async def all(self, *states):
        return [candidate async for candidate in candidates.every(self.db, states or State)]

    async def kept(self):
        return [candidate.title for candidate in await self.all(State.WAITING)]

    async def said(self, text=""):
        return [event.message for event in await runs.events(self.db) if text in event.message]

    async def discussion(self, candidate):
        return (await candidates.dossier(self.db, candidate.id)).discussion

    def mirror(self, candidate):
        return Mirror(self.workspace.mirror(candidate.repo))

    def change(self, candidate):
        return self.mirror(candidate).change(candidate)
