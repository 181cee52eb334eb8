"""A scheduler on a real store, with stages that a test scripts."""

import asyncio
from contextlib import asynccontextmanager

from swestream_tui.domain.verdict import Advance
from swestream_tui.engine.admission import Admission
from swestream_tui.engine.pipeline import Pipeline
from swestream_tui.engine.profiles import Profiles
from swestream_tui.engine.scheduler import Scheduler
from swestream_tui.engine.stage_job import StageContext
from swestream_tui.settings import load_settings
from swestream_tui.store import attempts, candidates
from tests.support.podman import eventually


class Bench:
    def __init__(self, db, workspace):
        self.db, self.workspace, self.steps = db, workspace, []

    async def run(self, script=None, *flags, slots=1):
        """`script` may return a verdict. Otherwise the stage passes."""
        settings = load_settings(self.workspace.settings_file, ["engine.retry_seconds=0.01", *flags])

        async def work(candidate, dossier, activity, limits):
            self.steps.append((candidate.id, candidate.stage))
            return (script and await script(candidate, dossier, activity, limits)) or Advance(dossier)

        context = StageContext(self.db, settings, Profiles(settings.sandbox, 8, 64 * 2**30), work)
        admission = Admission(settings.engine, slots, self.db.clock)
        async with asyncio.timeout(300):
            await Scheduler(self.db, [Pipeline(context)], admission, 4).run(lambda: True)

    @asynccontextmanager
    async def running(self, *arguments, **options):
        task = asyncio.create_task(self.run(*arguments, **options))
        try:
            yield task
        finally:
            task.cancel()
            await asyncio.wait([task])

    async def state(self, name):
        return (await candidates.get(self.db, name)).state

    async def reaches(self, name, state):
        async def there():
            return await self.state(name) is state

        await eventually(there)

    async def results(self, name):
        return [attempt.result for attempt in await attempts.history(self.db, name)]
