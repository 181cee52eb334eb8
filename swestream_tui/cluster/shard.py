"""One shard's work on one node: restore what was saved, run the engine, keep saving, and leave a bundle."""

import asyncio
import socket
import sqlite3
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from swestream_tui.bundle.layout import SavedImages
from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.cluster.checkpoint import Checkpoint
from swestream_tui.cluster.folder import ClusterFolder, Phase
from swestream_tui.domain.errors import SwestreamError
from swestream_tui.domain.text import one_line, tail
from swestream_tui.export import ExportRequest, Format, export
from swestream_tui.export.files import write_files
from swestream_tui.runtime import open_runtime
from swestream_tui.settings import Settings, load_settings
from swestream_tui.settings.cluster import ClusterSettings
from swestream_tui.sources.shards import Shard, specs_in
from swestream_tui.store import candidates, requests, runs
from swestream_tui.store.database import Database, open_database
from swestream_tui.workspace import Workspace

POLL_SECONDS = 0.1
REPORT_SECONDS = 15
STOP_SECONDS = 10
"""How long the engine may take to stop. Slurm usually kills a cancelled job after 30."""
_WITH_HELD = TaskFilters(include_held=True)
_SAVING_FAILED = (SwestreamError, OSError, sqlite3.Error)


class ShardRun:
    def __init__(self, folder: ClusterFolder, number: int, allocation: ClusterSettings, local: Path) -> None:
        self._folder, self._allocation, self._workspace = folder, allocation, Workspace(local)
        self._plan = folder.require_plan()
        self._shard = Shard(number, self._plan.shards)
        self._checkpoint = Checkpoint(self._workspace, folder.saved(number))
        self._images, self._images_as_of = SavedImages(folder.saved(number) / "images"), 0.0
        self._progress = replace(
            folder.progress(number), version=self._plan.version, node=socket.gethostname(), problem=""
        )

    async def work(self, must_stop: Callable[[], bool]) -> Phase:
        """Works until the shard's bundle is written or `must_stop`, and saves in either case."""
        self._checkpoint.restore()
        write_files(self._workspace.path, self._plan.files)
        settings = load_settings(self._workspace.settings_file, self._plan.flags)
        async with open_database(self._workspace.database) as db:
            await self._report(db, Phase.WORKING)
            await self._ask_for_sources(db, settings)
            catalogue = Catalogue(db, self._workspace, settings, _WITH_HELD)
            working = asyncio.create_task(self._finish(catalogue))
            while not (working.done() or must_stop()):
                await asyncio.wait([working], timeout=POLL_SECONDS)
            working.cancel()
            await asyncio.wait([working])
            await self._save_workspace()
            if not working.cancelled():
                problem = working.result()
                self._progress = replace(self._progress, problem=problem)
                return await self._report(db, Phase.FAILED if problem else Phase.DONE)
            await self._report(db, Phase.STOPPED)
            with suppress(TimeoutError, *_SAVING_FAILED):  # An image that was not saved is built and proved again.
                await asyncio.wait_for(self._save_images(catalogue), self._allocation.warning_seconds / 2)
            _say("saved and stopped")
            return Phase.STOPPED

    async def _ask_for_sources(self, db: Database, settings: Settings) -> None:
        """Asking again would start each finished source afresh, so that is done only for a new plan."""
        plan = self._plan
        async with db.transaction() as tx:
            await requests.retry_failed(tx)
            is_new = await runs.has_changed(tx, "cluster_plan", plan.version)
        if is_new:
            specs = specs_in(self._shard, plan.specs, settings.github, self._folder.saved(self._shard.number) / "rows")
            await requests.add(db, specs, plan.limit, plan.filters)

    async def _finish(self, catalogue: Catalogue) -> str:
        """Returns why any work was left undone. The tasks that were made get their bundle all the same."""
        chores = [asyncio.create_task(each) for each in (self._keep_saving(catalogue), self._keep_reporting(catalogue))]
        try:
            problem = await self._run_engine([*self._plan.flags, *self._limits(catalogue.settings)])
        finally:
            for chore in chores:
                chore.cancel()
            await asyncio.wait(chores)
        await self._save_workspace()
        await self._report(catalogue.db, Phase.EXPORTING)
        bundle = self._folder.bundle(self._shard.number)
        request = ExportRequest(Format.BUNDLE, bundle, _WITH_HELD, saved_images=self._images.folder)
        summary = await export(self._workspace, catalogue.settings, request, _say)
        for line in summary.lines():
            _say(line)
        imageless = summary.left_out.get("whose image was not ready")
        return problem or (f"the image of {imageless[0]} could not be built again" if imageless else "")

    def _limits(self, settings: Settings) -> list[str]:
        """The job's cores are its own, however busy the node is. A cap on spending is for all the shards together."""
        limits = [f"engine.memory={int(self._allocation.memory)}", "engine.congested_cpu=1"]
        if settings.model.cost_cap is not None:
            limits.append(f"model.cost_cap={settings.model.cost_cap / self._shard.of}")
        if settings.model.token_cap is not None:
            limits.append(f"model.token_cap={settings.model.token_cap // self._shard.of}")
        return limits

    async def _run_engine(self, flags: list[str]) -> str:
        options = [f"--workspace={self._workspace.path}", *(f"--set={flag}" for flag in flags)]
        command = [sys.executable, "-m", "swestream_tui", "run", "--headless", *options]
        pipes = asyncio.subprocess
        engine = await asyncio.create_subprocess_exec(*command, stdin=pipes.DEVNULL, stderr=pipes.PIPE)
        try:
            errors = (await engine.communicate())[1].decode(errors="replace")
        finally:
            if engine.returncode is None:
                await _stop(engine)
        print(errors, end="", file=sys.stderr, flush=True)
        if not engine.returncode:
            return ""
        return tail(errors, 3).removeprefix("swestream: ") or f"the engine ended with status {engine.returncode}"

    async def _keep_saving(self, catalogue: Catalogue) -> None:
        while True:
            await asyncio.sleep(self._allocation.save_minutes * 60)
            try:
                await self._save_workspace()
                await self._save_images(catalogue)
            except _SAVING_FAILED as error:
                self._progress = replace(self._progress, problem=f"it cannot save: {error}")
                _say(self._progress.problem)
            else:
                self._progress = replace(self._progress, problem="")

    async def _keep_reporting(self, catalogue: Catalogue) -> None:
        while True:
            await asyncio.sleep(min(REPORT_SECONDS, self._allocation.save_minutes * 60))
            with suppress(SwestreamError):
                await self._report(catalogue.db, Phase.WORKING)

    async def _save_workspace(self) -> None:
        started = time.time()
        await asyncio.to_thread(self._checkpoint.save)
        self._progress = replace(self._progress, saved_at=started)

    async def _save_images(self, catalogue: Catalogue) -> None:
        """Only finished tasks' images are kept, since only they have been proved. They never return to a node."""
        started = time.time()
        wanted = {task.spec.image_id async for task in catalogue.tasks(self._images_as_of)}
        if unsaved := sorted(image for image in wanted if not self._images.has(image)):
            async with open_runtime() as runtime:
                for image in unsaved:
                    if await runtime.images.exists(image):
                        await self._images.add(image)
        self._images_as_of = started - 60  # A task's time is taken before its transaction ends.

    async def _report(self, db: Database, phase: Phase) -> Phase:
        totals = {str(state): total for state, total in (await candidates.totals(db)).items() if total}
        self._progress = replace(self._progress, phase=phase, candidates=totals)
        self._folder.set_progress(self._shard.number, self._progress)
        return phase


async def _stop(engine: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        engine.terminate()
        try:
            await asyncio.wait_for(engine.wait(), STOP_SECONDS)
        except TimeoutError:
            engine.kill()
    await engine.wait()


def _say(line: str) -> None:
    print(time.strftime("%H:%M:%S"), one_line(line, 600), flush=True)
