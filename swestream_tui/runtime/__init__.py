"""Running a finished task: its image, a solver's episode and the grade. It takes a `TaskSpec` and knows no database."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage, Trouble
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.grading import Exam, Grader
from swestream_tui.grading.grade import Grade
from swestream_tui.runtime.episode import Episode
from swestream_tui.sandbox.images import Images, OnBuilt
from swestream_tui.sandbox.podman import Podman, connect
from swestream_tui.settings.machine import SandboxSettings

CANNOT_UNPACK = 125
"""The exit status of sandboxes/runtime/serve.sh when `tar` does not work."""


class ImageMissing(Trouble):
    """The image in which a task was proved is not on this machine."""


@dataclass(frozen=True)
class Runtime:
    """This machine's sandboxes and images."""

    sandbox: Podman
    images: Images

    async def image(self, task: TaskSpec) -> str:
        """The name of the task's image. Raises `ImageMissing` if it is gone, or has other content than was proved."""
        found = await self.images.id_of(task.image)
        if found is None:
            raise ImageMissing(f"Podman has no image {task.image}")
        if task.image_id and found != task.image_id:
            raise ImageMissing(f"{task.image} is not the build in which {task.id} was proved")
        return task.image

    async def grader(self, task: TaskSpec, activity: Activity) -> Grader:
        """Runs tests in the task's image, under the task's own limits."""
        return Grader(self.sandbox, await self.image(task), task.limits, task.time_limit, activity)

    async def grade(self, task: TaskSpec, patch: str | bytes, activity: Activity | None = None) -> Grade:
        """Grades a solution in a fresh, offline sandbox. One that exhausts a limit is not resolved.

        Raises `NotApplied` for a patch that does not apply, and `Trouble` where the fault is ours.
        """
        grader = await self.grader(task, activity or Activity())
        try:
            return Grade.of(task, await grader.run(Exam.of(task), patch))
        except (OutOfMemory, OutOfStorage) as limit:
            return Grade.of(task, TestRun(), str(limit))

    @asynccontextmanager
    async def start(self, task: TaskSpec, activity: Activity | None = None) -> AsyncIterator[Episode]:
        """Opens an offline sandbox in which a solver can work on the task."""
        async with self.sandbox.open(await self.image(task), task.limits, activity or Activity()) as container:
            wrecked = partial(self._wrecked, container.name, self.sandbox.api.service.process)
            yield await Episode.begin(task, container, wrecked)

    async def _wrecked(self, container: str, service: object) -> bool:
        """Whether a sandbox ended because it could not unpack a command that had reached it whole."""
        try:
            state = (await self.sandbox.api.call("get", f"/containers/{container}/json"))["State"]
        except Trouble:
            return False
        return state["ExitCode"] == CANNOT_UNPACK and self.sandbox.api.service.process is service


@asynccontextmanager
async def open_runtime(
    settings: SandboxSettings | None = None, owner: str = "runtime", on_built: OnBuilt | None = None
) -> AsyncIterator[Runtime]:
    """Connects to Podman. `owner` becomes part of each container's name, and `on_built` hears of each new image."""
    settings = settings or SandboxSettings()
    async with connect(settings, owner) as podman:
        yield Runtime(podman, Images(podman, settings.base_image, on_built))
