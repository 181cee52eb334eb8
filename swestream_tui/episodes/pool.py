"""Sandboxes that are started before their episodes are. None is ever used twice."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field

from swestream_tui.domain.errors import SwestreamError
from swestream_tui.episodes.episode import Episode

Begin = Callable[[str, AsyncExitStack], Awaitable[Episode]]
"""Starts an episode of a task, whose sandbox lasts until the stack is closed."""


@dataclass
class _Spare:
    task_id: str
    stack: AsyncExitStack
    starting: asyncio.Future[Episode]

    async def discard(self) -> None:
        self.starting.cancel()
        await asyncio.gather(self.starting, return_exceptions=True)
        await self.stack.aclose()


@dataclass
class WarmPool:
    begin: Begin
    size: int
    _spares: list[_Spare] = field(default_factory=list)

    async def add(self, task_ids: list[str]) -> None:
        """Starts as many of these as the pool holds. The oldest that were never taken make room."""
        for task_id in task_ids[: self.size]:
            stack = AsyncExitStack()
            self._spares.append(_Spare(task_id, stack, asyncio.ensure_future(self.begin(task_id, stack))))
        while len(self._spares) > self.size:
            await asyncio.shield(self._spares.pop(0).discard())

    async def take(self, task_id: str, stack: AsyncExitStack) -> Episode | None:
        """An episode that lasts until the stack is closed. None if there is no spare, or it failed or has died."""
        if not (spare := next((each for each in self._spares if each.task_id == task_id), None)):
            return None
        self._spares.remove(spare)
        stack.push_async_callback(spare.discard)
        with suppress(SwestreamError):
            episode = await spare.starting
            if (await episode.run("")).exit_code == 0:
                return episode
        return None

    async def aclose(self) -> None:
        spares, self._spares = self._spares, []
        await asyncio.gather(*(spare.discard() for spare in spares))
