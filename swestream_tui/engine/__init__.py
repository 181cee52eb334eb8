"""Puts the scheduler, the lanes, intake and the monitor together."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import aclosing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from swestream_tui import stages
from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.errors import DiskFull, Trouble
from swestream_tui.domain.recipe import Recipe
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.status import EngineStatus
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.text import count
from swestream_tui.domain.verdict import Verdict
from swestream_tui.engine.admission import Admission, default_slots, default_workers, most_waiting
from swestream_tui.engine.edited_settings import EditedSettings
from swestream_tui.engine.host import Host, cores
from swestream_tui.engine.jobs import Lane
from swestream_tui.engine.monitor import Monitor
from swestream_tui.engine.pipeline import Pipeline
from swestream_tui.engine.profiles import Profiles
from swestream_tui.engine.rollouts import Rollouts
from swestream_tui.engine.scheduler import Scheduler
from swestream_tui.engine.stage_job import StageContext
from swestream_tui.engine.survey import Survey
from swestream_tui.intake import Intake
from swestream_tui.services import Services, open_services
from swestream_tui.settings import Settings
from swestream_tui.stages.environment import first_recipe
from swestream_tui.stages.step import Step
from swestream_tui.store import revival, runs
from swestream_tui.store.database import Database
from swestream_tui.workers import collect_garbage_seldom, open_workers
from swestream_tui.workspace import Workspace


async def run_engine(
    workspace: Workspace,
    settings: Settings,
    db: Database,
    may_end: Callable[[], bool] = lambda: True,
    tell: Callable[[str], None] = lambda line: None,
) -> list[str]:
    """The caller holds the workspace's lock. Cancelling it stops the work and removes its containers.

    It ends once there is nothing to do and `may_end` agrees, and returns why any work could not be done.
    While the workspace's disk is full, it waits.
    """
    collect_garbage_seldom()
    edited = EditedSettings(workspace.settings_file, settings, db)
    while True:
        try:
            return await _run(workspace, settings, edited, db, may_end, tell)
        except DiskFull:
            tell(f"the disk of {workspace.path} is full; the run goes on when there is room")
            await _wait_for_room(db, settings.engine.retry_seconds)


async def _wait_for_room(db: Database, seconds: float) -> None:
    while True:
        await asyncio.sleep(seconds)
        with suppress(DiskFull):
            async with db.transaction() as tx:
                await runs.record(tx, "disk", "the workspace's disk was full, and the steps in flight begin again")
            return


async def _run(
    workspace: Workspace,
    settings: Settings,
    edited: EditedSettings,
    db: Database,
    may_end: Callable[[], bool],
    tell: Callable[[str], None],
) -> list[str]:
    async with open_services(workspace, settings, db) as services, aclosing(Rollouts(services, tell)) as rollouts:
        await _begin(services)
        slots, workers = settings.engine.slots or default_slots(cores()), settings.engine.workers
        admission = Admission(settings.engine, slots, db.clock)
        lanes: list[Lane] = [Pipeline(_stage_context(services, edited, tell)), rollouts]
        scheduler = Scheduler(db, lanes, admission, most_waiting(slots, settings))
        intake = Intake(db, workspace, settings, scheduler.wake)
        disks = [workspace.path, Path((await services.runtime.sandbox.info())["store"]["graphRoot"])]
        host = Host(disks, settings.engine.network_speed, f"swestream-{workspace.key}", settings.engine.memory)
        monitor = Monitor(services, scheduler, admission, host, lambda: intake.doing)
        survey = Survey(db, services.runtime.images, partial(_first_recipe, services))
        try:
            working = scheduler.run(lambda: may_end() and intake.idle)
            async with open_workers(default_workers(slots) if workers is None else workers):
                await _until_first(working, intake.run(), monitor.beat(), monitor.tidy(), edited.watch(), survey.run())
        finally:
            async with db.transaction() as tx:
                await runs.set_status(tx, EngineStatus())
                await runs.record(tx, "engine", "stopped")
        with suppress(Trouble):  # A killed run's service may have made one more container after the first sweep.
            await services.runtime.sandbox.sweep()
        return list(dict.fromkeys([*intake.failures, *services.gateway.stops, *await rollouts.problems()]))


async def _begin(services: Services) -> None:
    swept = await services.runtime.sandbox.sweep()
    async with services.db.transaction() as tx:
        revived = await revival.revive(tx, services.settings)
        await runs.record(tx, "engine", "started")
        if swept:
            await runs.record(tx, "engine", f"removed {count(swept, 'container')} that the last run left")
        if revived:
            await runs.record(tx, "engine", f"took up {count(revived, 'candidate')} that other settings had set aside")


def _stage_context(services: Services, edited: EditedSettings, tell: Callable[[str], None]) -> StageContext:
    async def run_stage(candidate: Candidate, dossier: Dossier, activity: Activity, limits: Limits) -> Verdict:
        current = replace(services, settings=await edited.current())
        return await stages.run_stage(Step.of(current, candidate, dossier, activity, limits))

    memory = services.settings.engine.memory or psutil.virtual_memory().total
    profiles = Profiles(services.settings.sandbox, cores(), memory)
    return StageContext(services.db, services.settings, profiles, run_stage, tell)


async def _first_recipe(services: Services, candidate: Candidate) -> Recipe | None:
    return await first_recipe(Step.of(services, candidate, Dossier(), Activity(), Limits(0, 0, 0)))


async def _until_first(*work: Coroutine[None, None, None]) -> None:
    tasks = [asyncio.create_task(each) for each in work]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in done:
        task.result()
