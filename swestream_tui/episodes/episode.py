"""An episode as a trainer sees it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import InputError
from swestream_tui.episodes.results import TIMED_OUT, CommandResult, Grade, NotGraded, our_faults
from swestream_tui.runtime import episode as runtime
from swestream_tui.runtime.slots import Slots
from swestream_tui.sandbox.protocol import Command

COMMAND_SECONDS = 600.0


class Episode:
    """An offline sandbox that holds the repository before the fix, and no hidden test."""

    def __init__(
        self, inner: runtime.Episode, activity: Activity, slots: Slots, grade: Callable[[bytes], Awaitable[Grade]]
    ) -> None:
        self.id, self.statement = inner.task.id, inner.task.statement
        self._inner, self._activity, self._slots, self._grade = inner, activity, slots, grade
        self._one_at_a_time = asyncio.Lock()
        self._over: Exception | None = None
        """Why the sandbox can take no more commands. Each later call raises it again."""

    async def run(self, command: str, timeout: float = COMMAND_SECONDS) -> CommandResult:
        """Runs bash. Files, the working folder, variables and functions last until the next command; processes do not.

        Nothing that the command does raises an error. Raises `NotGraded` if the sandbox is lost.
        """
        if not timeout > 0:
            raise InputError(f"timeout must be a positive number of seconds, not {timeout}.")
        if "\0" in command:
            return CommandResult("bash: a command cannot hold a NUL character\n", 2)
        try:
            async with self._turn():
                result = await self._inner.run(Command(command, timeout))
        except runtime.Forfeit as error:
            return CommandResult(f"Nothing more can be run: {error}.\n", runtime.KILLED)
        if result.exit_code is None:
            return CommandResult(result.output, TIMED_OUT, timed_out=True)
        return CommandResult(result.output, result.exit_code)

    async def grade(self) -> Grade:
        """Grades what has changed in /testbed, in a fresh sandbox. The episode may go on afterwards.

        Raises `NotGraded` where the fault is ours.
        """
        try:
            async with self._turn():
                patch = await self._inner.patch()
        except runtime.Forfeit as error:
            return Grade.failed(error)
        return await self._grade(patch)

    def _end(self) -> None:
        self._over = InputError(f"This episode of {self.id} has ended. Use it inside its `with` block.")

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        async with self._one_at_a_time:
            if self._over:
                raise self._over
            try:
                with our_faults(self.id):
                    async with self._slots.hold(), self._noting_loss():
                        yield
            except NotGraded as error:
                self._over = error
                raise
            finally:
                self._activity.drain()  # Nobody reads this log, and it would grow with every command.

    @asynccontextmanager
    async def _noting_loss(self) -> AsyncIterator[None]:
        try:
            yield
        except runtime.SandboxWrecked as error:
            self._over = runtime.Forfeit("the sandbox was broken from inside")
            raise self._over from error
        except asyncio.CancelledError:
            self._over = NotGraded(f"{self.id} was not graded: a command was cancelled. To limit one, give `timeout`.")
            raise
