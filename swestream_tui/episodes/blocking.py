"""The same interface for a trainer that is not asynchronous. The calls run on an event loop in another thread."""

import asyncio
import threading
from collections.abc import Coroutine, Iterable, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

from swestream_tui.domain.errors import InputError
from swestream_tui.episodes.episode import COMMAND_SECONDS, Episode
from swestream_tui.episodes.results import CommandResult, Grade
from swestream_tui.episodes.tasks import Tasks

T = TypeVar("T")


@dataclass(frozen=True)
class BackgroundLoop:
    """An event loop that any thread may give work to."""

    loop: asyncio.AbstractEventLoop

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """Blocks until the work is done. Ctrl-C cancels it."""
        if self.loop.is_closed():
            work.close()
            raise InputError("These tasks have been closed. Use them inside their `with` block.")
        future = asyncio.run_coroutine_threadsafe(work, self.loop)
        try:
            return future.result()
        finally:
            future.cancel()

    @contextmanager
    def entered(self, context: AbstractAsyncContextManager[T]) -> Iterator[T]:
        stack = AsyncExitStack()
        try:
            yield self.wait(stack.enter_async_context(context))
        finally:
            if not self.loop.is_closed():  # If it is, closing the tasks has ended their episodes.
                self.wait(stack.aclose())


@contextmanager
def background_loop() -> Iterator[BackgroundLoop]:
    loop, finished = asyncio.new_event_loop(), asyncio.Event()

    def serve() -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(finished.wait())

    thread = threading.Thread(target=serve, name="swestream", daemon=True)
    thread.start()
    try:
        yield BackgroundLoop(loop)
    finally:
        loop.call_soon_threadsafe(finished.set)
        thread.join()


class BlockingEpisode:
    """An `Episode` whose methods block."""

    def __init__(self, episode: Episode, loop: BackgroundLoop) -> None:
        self.id, self.statement = episode.id, episode.statement
        self._episode, self._loop = episode, loop

    def run(self, command: str, timeout: float = COMMAND_SECONDS) -> CommandResult:
        return self._loop.wait(self._episode.run(command, timeout))

    def grade(self) -> Grade:
        return self._loop.wait(self._episode.grade())


class BlockingTasks:
    """`Tasks` whose methods block. Any number of threads may use it at once."""

    def __init__(self, tasks: Tasks, loop: BackgroundLoop) -> None:
        self.ids, self.spec, self.about = tasks.ids, tasks.spec, tasks.about
        self._tasks, self._loop = tasks, loop

    def prepare(self, ids: Iterable[str] | None = None) -> None:
        self._loop.wait(self._tasks.prepare(ids))

    def warm(self, ids: Iterable[str]) -> None:
        self._loop.wait(self._tasks.warm(ids))

    @contextmanager
    def start(self, task_id: str) -> Iterator[BlockingEpisode]:
        with self._loop.entered(self._tasks.start(task_id)) as episode:
            yield BlockingEpisode(episode, self._loop)

    def grade(self, task_id: str, patch: str | bytes) -> Grade:
        return self._loop.wait(self._tasks.grade(task_id, patch))
