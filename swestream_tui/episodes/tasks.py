"""The tasks that a trainer has opened."""

import asyncio
import difflib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import psutil

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.text import size
from swestream_tui.episodes.episode import Episode
from swestream_tui.episodes.pool import WarmPool
from swestream_tui.episodes.results import Grade, our_faults
from swestream_tui.episodes.sources import Source, open_source
from swestream_tui.grading import NotApplied
from swestream_tui.grading.grade import Grade as TestGrade
from swestream_tui.runtime import Runtime, open_runtime
from swestream_tui.runtime.slots import Slots
from swestream_tui.sandbox.images import only_builder

T = TypeVar("T")
LARGEST_PATCH = 64 * 2**20
MEMORY_AN_EPISODE = 64 * 2**20
"""An ample share for a sandbox between two commands, when only its shell is running."""
MOST_EPISODES = 1024
"""Podman has locks for 2,048 containers and volumes in all."""


class Tasks:
    """The tasks of a workspace or a bundle. Any number of coroutines may use it at once."""

    def __init__(self, source: Source, concurrency: int | None) -> None:
        self.ids: list[str] = list(source.ids)
        self._source, self._known = source, frozenset(source.ids)
        self._slots = Slots(concurrency)
        room = min(MOST_EPISODES, psutil.virtual_memory().total // MEMORY_AN_EPISODE)
        self._room = asyncio.Semaphore(room)
        self._warm = WarmPool(self._begin, room // 4)
        self._runtime: Runtime | None = None
        self._connecting = asyncio.Lock()
        self._connection = AsyncExitStack()
        self._episodes: set[AsyncExitStack] = set()
        self._closed = False

    def spec(self, task_id: str) -> TaskSpec:
        """The task's statement, repository, fix, test lists and limits. Only the statement is for the policy."""
        return self._source.spec(self._checked(task_id))

    def about(self, task_id: str) -> dict[str, Any]:
        """The fields that describe the task in every export, such as `language`, `split` and `pass_counts`."""
        return self._source.about(self._checked(task_id))

    async def prepare(self, ids: Iterable[str] | None = None) -> None:
        """Gets these tasks' images now, or all of them, so that no episode has to wait for one."""
        for task_id in self.ids if ids is None else ids:
            await self._with_image(self.spec(task_id), lambda *_: asyncio.sleep(0))

    async def warm(self, ids: Iterable[str]) -> None:
        """Has a sandbox started in the background for each of these ids, so that a later `start` need not wait.

        Give an id once for each episode that is to come. It returns at once, even if an image has to be fetched first.
        """
        self._require_open()
        await self._warm.add([self._checked(task_id) for task_id in ids])

    @asynccontextmanager
    async def start(self, task_id: str) -> AsyncIterator[Episode]:
        """Opens a sandbox for one attempt at the task. Raises `NotGraded` if none can be started."""
        self._checked(task_id)
        async with self._room, AsyncExitStack() as stack:
            self._episodes.add(stack)
            stack.callback(self._episodes.discard, stack)
            stack.push_async_callback(self._settle)
            episode = await self._warm.take(task_id, stack) or await self._begin(task_id, stack)
            stack.callback(episode._end)
            yield episode

    async def grade(self, task_id: str, patch: str | bytes) -> Grade:
        """Grades a diff against the task's base, in a fresh sandbox. Raises `NotGraded` where the fault is ours."""
        task = self.spec(task_id)
        if len(patch) > LARGEST_PATCH:
            raise InputError(f"The patch has {size(len(patch))}, and may have at most {size(LARGEST_PATCH)}.")
        return await self._grade(task, patch.encode(errors="surrogateescape") if isinstance(patch, str) else patch)

    async def aclose(self) -> None:
        """Ends the episodes that are still open, and removes all sandboxes."""
        self._closed = True
        async with self._connection:
            await self._warm.aclose()
            for episode in list(self._episodes):
                await episode.aclose()

    async def _begin(self, task_id: str, stack: AsyncExitStack) -> Episode:
        task, activity = self.spec(task_id), Activity()

        async def begin(runtime: Runtime, pinned: TaskSpec) -> Episode:
            inner = await stack.enter_async_context(runtime.start(pinned, activity))
            return Episode(inner, activity, self._slots, partial(self._grade, task))

        return await self._with_image(task, begin)

    async def _grade(self, task: TaskSpec, patch: bytes) -> Grade:
        try:
            return Grade.of(await self._with_image(task, partial(_grade_fairly, patch)), patch)
        except NotApplied as error:
            return Grade.failed(error, patch)

    async def _with_image(self, task: TaskSpec, work: Callable[[Runtime, TaskSpec], Awaitable[T]]) -> T:
        """Does some work in a slot, with the task's image. The work starts from nothing, so it may be tried twice."""

        async def attempt() -> T:
            runtime = await self._connect()
            pinned = await self._pinned(runtime, task)
            async with self._slots.hold():
                return await work(runtime, pinned)

        with our_faults(task.id):
            try:
                return await attempt()
            except Trouble:
                return await attempt()

    async def _pinned(self, runtime: Runtime, task: TaskSpec) -> TaskSpec:
        """The task with its image named by digest, since a name may come to mean another build."""
        digest = self._source.spec(task.id).image_id
        if not (digest and await runtime.images.exists(digest)):
            async with only_builder(f"image of {task.id}", "its image", Activity()):
                digest = await self._source.fetch_image(runtime, task.id)
        return replace(task, image=digest, image_id=digest)

    async def _connect(self) -> Runtime:
        async with self._connecting:
            self._require_open()
            if self._runtime is None:
                runtime = await self._connection.enter_async_context(open_runtime(owner="episodes"))
                self._runtime = runtime
                await runtime.sandbox.sweep()  # A trainer that was killed leaves stopped containers.
            elif self._runtime.sandbox.untidy:
                await self._runtime.sandbox.sweep()
            return self._runtime

    async def _settle(self) -> None:
        if self._runtime:
            await asyncio.shield(self._runtime.sandbox.settle())

    def _require_open(self) -> None:
        if self._closed:
            raise InputError("These tasks have been closed. Use them inside their `with` block.")

    def _checked(self, task_id: str) -> str:
        if task_id not in self._known:
            close = difflib.get_close_matches(str(task_id), self.ids, n=1)
            hint = f"Did you mean {close[0]}?" if close else "`tasks.ids` lists them."
            raise InputError(f"{self._source.path} has no task with the id {task_id!r}. {hint}")
        return task_id


async def _grade_fairly(patch: bytes, runtime: Runtime, task: TaskSpec) -> TestGrade:
    """A busy host can exhaust a limit too. So a patch is blamed only if it does so twice, and the true fix does not."""
    graded = await runtime.grade(task, patch)
    if _met_a_limit(graded):
        graded = await runtime.grade(task, patch)
    if _met_a_limit(graded) and not (control := await runtime.grade(task, task.fix)).resolved:
        raise Trouble(f"on this host, now, even the task's own fix is {control.summary}")
    return graded


def _met_a_limit(graded: TestGrade) -> bool:
    return bool(graded.stopped) and not graded.tampered


@asynccontextmanager
async def opened(path: Path, concurrency: int | None, include_held: bool) -> AsyncIterator[Tasks]:
    async with aclosing(Tasks(await open_source(path, include_held), concurrency)) as tasks:
        yield tasks
