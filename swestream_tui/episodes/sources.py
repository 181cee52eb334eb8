"""Where a trainer's tasks and their images come from: a workspace or a bundle."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

from swestream_tui.activity import Activity
from swestream_tui.bundle import images
from swestream_tui.bundle.format import INDEX, MANIFEST
from swestream_tui.bundle.reader import Bundle
from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.errors import Fatal, InputError
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.runtime import Runtime
from swestream_tui.settings import Settings, load_settings
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace


class Source(Protocol):
    @property
    def path(self) -> Path: ...

    @property
    def ids(self) -> Sequence[str]: ...

    def spec(self, task_id: str) -> TaskSpec: ...

    def about(self, task_id: str) -> dict[str, Any]: ...

    async def fetch_image(self, runtime: Runtime, task_id: str) -> str:
        """Brings an image in which the task has been proved into Podman, and returns its digest."""


class BundleSource:
    """Reads a task from the bundle when it is first used."""

    def __init__(self, bundle: Bundle) -> None:
        self.path, self.ids = bundle.path, sorted(bundle.names("tasks"))
        self._bundle, self._task = bundle, lru_cache(1024)(bundle.task)

    def spec(self, task_id: str) -> TaskSpec:
        return self._task(task_id).spec

    def about(self, task_id: str) -> dict[str, Any]:
        return dict(self._task(task_id).about)

    async def fetch_image(self, runtime: Runtime, task_id: str) -> str:
        task = self._task(task_id)
        await images.load(runtime.images, self._bundle, task)
        return task.spec.image_id


@dataclass(frozen=True)
class WorkspaceSource:
    """The tasks as they were when it was opened, whatever an engine or a reviewer does meanwhile."""

    path: Path
    settings: Settings
    tasks: dict[str, FinishedTask]

    @property
    def ids(self) -> Sequence[str]:
        return list(self.tasks)

    def spec(self, task_id: str) -> TaskSpec:
        return self.tasks[task_id].spec

    def about(self, task_id: str) -> dict[str, Any]:
        return asdict(self.tasks[task_id].about)

    async def fetch_image(self, runtime: Runtime, task_id: str) -> str:
        # These load the whole pipeline, which only a rebuild needs.
        from swestream_tui.catalogue.images import ready_task
        from swestream_tui.services import open_services

        workspace, task = Workspace(self.path), self.tasks[task_id]
        async with open_database(workspace.database) as db, open_services(workspace, self.settings, db) as services:
            try:
                proved = await ready_task(services, task_id, Activity())
            except InputError as error:
                raise Fatal(f"its image is gone, and {error}") from error
        if replace(task.spec, statement=proved.statement, image_id=proved.image_id) != proved:
            raise Fatal("its image is gone, and the task has been revised since the workspace was opened")
        self.tasks[task_id] = replace(task, spec=replace(task.spec, image_id=proved.image_id))
        return proved.image_id


async def open_source(path: Path, include_held: bool) -> Source:
    workspace = Workspace(path)
    if workspace.database.is_file():
        workspace.require_run()
        settings = load_settings(workspace.settings_file)
        async with open_database(workspace.database) as db:
            catalogue = Catalogue(db, workspace, settings, TaskFilters(include_held=include_held))
            return WorkspaceSource(path, settings, {task.id: task async for task in catalogue.tasks()})
    if (path / MANIFEST).exists() or (path / INDEX).exists():
        return BundleSource(await asyncio.to_thread(Bundle, path))
    raise InputError(f"{path} is neither a workspace nor a bundle. `swestream export --format bundle` makes one.")
