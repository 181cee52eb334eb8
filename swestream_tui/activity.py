"""One step in flight: what it says about itself, its deadlines, and its hold on a CPU slot.

The step's own code calls the first group of methods. The scheduler calls `hold`, `release` and `drain`.
With no scheduler, as in `swestream grade`, nothing ever parks.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from typing import Protocol

from swestream_tui.domain.resources import Limits, Usage
from swestream_tui.domain.text import one_line

PULSE_SECONDS = 1.0
STALL_SECONDS = 3.0
"""A pulse that comes this late shows that the whole process stood still, as after SIGSTOP."""


class Freezable(Protocol):
    async def freeze(self) -> bool: ...

    async def thaw(self) -> None: ...


class Activity:
    def __init__(self, wake: Callable[[], None] | None = None) -> None:
        self.now = ""
        self.usage: Usage | None = None
        self.on_usage: Callable[[Usage, Limits], None] | None = None
        self.pause_wanted = False
        self._wake = wake
        self._log: list[str] = []
        self._go = asyncio.Event()
        self._go.set()
        self._waiting = False
        self._shared = False
        self._sandboxes: list[Freezable] = []
        self._frozen: list[Freezable] = []
        self._deadlines: dict[asyncio.Timeout, float] = {}
        self._pulse: asyncio.TimerHandle | None = None

    @property
    def parked(self) -> bool:
        """Stopped, until the scheduler gives it a slot again."""
        return not self._go.is_set()

    @property
    def busy(self) -> bool:
        return not self.parked and not self._waiting

    def say(self, text: str) -> None:
        """Name the current action, on the dashboard and in the log."""
        self.now = one_line(text)
        self.log(f"── {self.now}\n")

    def log(self, text: str) -> None:
        self._log.append(text)

    async def checkpoint(self) -> None:
        if self.pause_wanted and not self._shared:
            self._park()
        await self._go.wait()

    @asynccontextmanager
    async def deadline(self, seconds: float) -> AsyncIterator[asyncio.Timeout]:
        """Like `asyncio.timeout`, but the clock stands still while the step is parked or the process is stopped."""
        async with asyncio.timeout(None if self.parked else seconds) as timeout:
            self._deadlines[timeout] = seconds
            if self._pulse is None:
                self._beat()
            try:
                yield timeout
            finally:
                del self._deadlines[timeout]
                if self._pulse and not self._deadlines:
                    self._pulse.cancel()
                    self._pulse = None

    def extend_deadlines(self, seconds: float) -> None:
        """Gives back time that was lost through no fault of the step's."""
        for timeout in self._deadlines:
            if (when := timeout.when()) is not None and not timeout.expired():
                timeout.reschedule(when + seconds)

    @asynccontextmanager
    async def waiting(self, what: str) -> AsyncIterator[None]:
        """Give up the slot while something else does the work: a model, or another step's build.

        The deadlines stand still meanwhile: a queue is no fault of the candidate's.
        """
        action, self.now, self._waiting = self.now, one_line(f"waiting for {what}"), True
        self._stop_clocks()
        self._notify()
        try:
            yield
        finally:
            self._waiting = False
            self._start_clocks()
        if self._wake:
            self.now = "waiting for a slot"
            self._park()
            await self._go.wait()
        self.now = action

    @contextmanager
    def shared(self) -> Iterator[None]:
        """Work that other steps may be waiting for, so a pause lets it finish."""
        self._shared = True
        try:
            yield
        finally:
            self._shared = False

    @contextmanager
    def running(self, sandbox: Freezable) -> Iterator[None]:
        self._sandboxes.append(sandbox)
        try:
            yield
        finally:
            self._sandboxes.remove(sandbox)
            self.usage = None

    async def hold(self) -> None:
        """Pause now if that can be done, and else at the next checkpoint."""
        self.pause_wanted = True
        if self._shared:
            return
        for sandbox in [sandbox for sandbox in self._sandboxes if sandbox not in self._frozen]:
            if await sandbox.freeze():
                self._frozen.append(sandbox)
                self._park()

    async def release(self) -> None:
        while self._frozen:
            await self._frozen.pop().thaw()
        self._start_clocks()
        self._go.set()

    def drain(self) -> str:
        text, self._log = "".join(self._log), []
        return text

    def _beat(self) -> None:
        loop = asyncio.get_running_loop()
        if self._pulse and (late := loop.time() - self._pulse.when()) > STALL_SECONDS:
            self.extend_deadlines(late)
        self._pulse = loop.call_later(PULSE_SECONDS, self._beat)

    def _park(self) -> None:
        self._stop_clocks()
        self._go.clear()
        self._notify()

    def _start_clocks(self) -> None:
        now = asyncio.get_running_loop().time()
        for timeout, left in self._deadlines.items():
            if timeout.when() is None:
                timeout.reschedule(now + left)

    def _stop_clocks(self) -> None:
        now = asyncio.get_running_loop().time()
        for timeout in self._deadlines:
            if (when := timeout.when()) is not None and not timeout.expired():
                self._deadlines[timeout] = when - now
                timeout.reschedule(None)

    def _notify(self) -> None:
        if self._wake:
            self._wake()
