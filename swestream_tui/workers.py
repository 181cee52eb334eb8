"""Parsing in other processes, so that an engine with many slots does not queue on Python's one core.

multiprocessing is not used: its workers outlive a killed parent, and it cannot start one while the app holds stderr.
"""

import asyncio
import gc
import io
import os
import pickle
import sys
import traceback
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from functools import cache, cached_property
from typing import Any, TypeVar, TypeVarTuple

from swestream_tui.domain.errors import Trouble

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")
_LENGTH = 8


async def compute(function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
    """Like `asyncio.to_thread`, but in a worker process where there are any.

    So the function must be a module's own, and its arguments and result must be values that can be pickled.
    """
    if (pool := _POOL.get()) is None:
        return await asyncio.to_thread(function, *arguments)
    result: T
    result, error = pickle.loads(await pool.ask(_packed((function, arguments))))
    if error:
        raise error
    return result


@asynccontextmanager
async def open_workers(most: int) -> AsyncIterator[None]:
    """Gives `compute` up to this many processes, within the block and the tasks that it starts."""
    pool = _Pool(most)
    token = _POOL.set(pool if most else None)
    try:
        yield
    finally:
        _POOL.reset(token)
        await pool.close()


def collect_garbage_seldom() -> None:
    """Parsing makes many small objects that live on. By default, a sixth of the time goes to looking through them."""
    gc.set_threshold(20_000)


class _Pool:
    def __init__(self, most: int) -> None:
        self._room = asyncio.Semaphore(most)
        self._idle: list[asyncio.subprocess.Process] = []

    async def ask(self, request: bytes) -> bytes:
        async with self._room:
            worker = self._idle.pop() if self._idle else await _start()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(request)
                reply = await worker.stdout.readexactly(int.from_bytes(await worker.stdout.readexactly(_LENGTH)))
            except asyncio.IncompleteReadError as error:
                raise Trouble(f"a worker process ended with status {await worker.wait()}") from error
            except BaseException:
                await _stop(worker)
                raise
            self._idle.append(worker)
            return reply

    async def close(self) -> None:
        while self._idle:
            await _stop(self._idle.pop())


_POOL: ContextVar[_Pool | None] = ContextVar("workers", default=None)


async def _start() -> asyncio.subprocess.Process:
    pipes = asyncio.subprocess
    return await asyncio.create_subprocess_exec(
        *(sys.executable, "-Pm", "swestream_tui.workers"),
        stdin=pipes.PIPE,
        stdout=pipes.PIPE,
        stderr=pipes.DEVNULL,
        start_new_session=True,
    )


async def _stop(worker: asyncio.subprocess.Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
    await worker.communicate()


class _Pickler(pickle.Pickler):
    """Leaves out what `cached_property` has kept. Syntax trees cost more to send than to make again."""

    def reducer_override(self, value: Any) -> Any:
        kind: type = type(value)
        if not (cached := _cached_names(kind)) or "__reduce__" in vars(kind):
            return NotImplemented
        return _blank, (kind,), {name: each for name, each in vars(value).items() if name not in cached}


@cache
def _cached_names(kind: type) -> frozenset[str]:
    members = (member for base in kind.__mro__ for member in vars(base).items())
    return frozenset(name for name, member in members if isinstance(member, cached_property))


def _blank(kind: type) -> object:
    return object.__new__(kind)


def _packed(value: object) -> bytes:
    _Pickler(content := io.BytesIO()).dump(value)
    return content.tell().to_bytes(_LENGTH) + content.getvalue()


def _serve() -> None:
    """Answers requests until stdin ends, which it does with the engine."""
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    collect_garbage_seldom()
    while length := int.from_bytes(requests.read(_LENGTH)):
        try:
            function, arguments = pickle.loads(requests.read(length))
            reply = _packed((function(*arguments), None))
        except Exception as error:
            error.add_note(traceback.format_exc())
            reply = _packed((None, error))
        replies.write(reply)
        replies.flush()


if __name__ == "__main__":
    from swestream_tui import workers  # What it pickles must name this module, and not `__main__`.

    workers._serve()
