"""Limits how many sandboxes work at once, so that all processes of one user together stay within the host's memory."""

import asyncio
import fcntl
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO

import platformdirs
import psutil

MEMORY_A_SLOT = 2 * 2**30
"""A task's own limit is a ceiling that few runs come near, so the host is not divided by that."""
POLL_SECONDS = 0.02


class Slots:
    """Each slot is a file lock, which the kernel frees when its holder dies."""

    def __init__(self, count: int | None = None, folder: Path | None = None) -> None:
        self.count = count or max(1, psutil.virtual_memory().total // MEMORY_A_SLOT)
        # A cluster's nodes may share one home folder.
        self._folder = folder or platformdirs.user_cache_path("swestream") / "slots" / socket.gethostname()
        self._queue = asyncio.Lock()
        self._held = 0

    @asynccontextmanager
    async def hold(self) -> AsyncIterator[None]:
        """Waits for a slot. Callers are served in the order in which they came."""
        async with self._queue:
            while not (file := self._take()):  # noqa: ASYNC110 - flock has no asynchronous form
                await asyncio.sleep(POLL_SECONDS)
        self._held += 1
        try:
            yield
        finally:
            self._held -= 1
            fcntl.flock(file, fcntl.LOCK_UN)  # Closing is not enough if the trainer has forked meanwhile.
            file.close()

    def _take(self) -> IO[str] | None:
        """While memory is short, a process gets one slot and no more."""
        if self._held and psutil.virtual_memory().available < MEMORY_A_SLOT:
            return None
        self._folder.mkdir(parents=True, exist_ok=True)
        for number in range(self.count):
            file = (self._folder / str(number)).open("a")
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                file.close()
            else:
                return file
        return None
