"""The interface for RL trainers: start a task, run a policy's commands, and grade what it left."""

import os
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack
from pathlib import Path

from swestream_tui.domain.errors import InputError
from swestream_tui.episodes.blocking import BlockingTasks, background_loop
from swestream_tui.episodes.episode import Episode
from swestream_tui.episodes.results import CommandResult, Grade, NotGraded
from swestream_tui.episodes.tasks import Tasks, opened

__all__ = ["CommandResult", "Episode", "Grade", "InputError", "NotGraded", "Tasks", "open_tasks"]


class TasksContext:
    """Gives `Tasks` under `async with`, and `BlockingTasks` under a plain `with`."""

    def __init__(self, tasks: AbstractAsyncContextManager[Tasks]) -> None:
        self._tasks = tasks
        self._async_stack, self._stack = AsyncExitStack(), ExitStack()

    async def __aenter__(self) -> Tasks:
        return await self._async_stack.enter_async_context(self._tasks)

    async def __aexit__(self, *_: object) -> None:
        await self._async_stack.aclose()

    def __enter__(self) -> BlockingTasks:
        with ExitStack() as stack:
            loop = stack.enter_context(background_loop())
            tasks = stack.enter_context(loop.entered(self._tasks))
            self._stack = stack.pop_all()
        return BlockingTasks(tasks, loop)

    def __exit__(self, *_: object) -> None:
        self._stack.close()


def open_tasks(
    path: str | os.PathLike[str], *, concurrency: int | None = None, include_held: bool = False
) -> TasksContext:
    """Opens the tasks of a workspace or a bundle. Leaving the block removes every sandbox that was started in it.

    `concurrency` is how many sandboxes may work at once on this host. By default it follows the host's memory.
    `include_held` adds a workspace's tasks that await a person. A bundle gives all that was exported into it.
    """
    if concurrency is not None and concurrency < 1:
        raise InputError(f"concurrency must be at least 1, not {concurrency}.")
    return TasksContext(opened(Path(path).expanduser().resolve(), concurrency, include_held))
