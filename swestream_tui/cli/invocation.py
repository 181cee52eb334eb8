"""What a command works with, and how it runs asynchronous work so that a signal stops it cleanly."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import typer

from swestream_tui.settings import Settings, load_settings
from swestream_tui.store.database import Database, open_database
from swestream_tui.workspace import Workspace

T = TypeVar("T")


@dataclass(frozen=True)
class Invocation:
    """The workspace and settings that a command works with."""

    workspace: Workspace
    settings: Settings
    flags: tuple[str, ...]
    """The values of `--set`."""

    @classmethod
    def of(cls, context: typer.Context, workspace: Path | None, flags: list[str] | None = None) -> "Invocation":
        """The options may stand before or after the command's name."""
        outer_workspace, outer_flags = context.obj
        chosen = Workspace.at(workspace or outer_workspace)
        given = (*outer_flags, *(flags or ()))
        return cls(chosen, load_settings(chosen.settings_file, given), given)

    def with_database(self, work: Callable[[Database], Awaitable[T]], create: bool = False) -> T:
        if create:
            self.workspace.create()
        else:
            self.workspace.require_run()

        async def opened() -> T:
            async with open_database(self.workspace.database) as db:
                return await work(db)

        return interruptible(opened())


def interruptible(work: Awaitable[T]) -> T:
    """Runs `work` on a new loop. A signal cancels it, so it can still remove its containers."""
    received: list[signal.Signals] = []

    async def main() -> T:
        task = asyncio.ensure_future(work)

        def stop(number: signal.Signals) -> None:
            if not received:
                received.append(number)
                task.cancel()

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:  # As under nohup.
                asyncio.get_running_loop().add_signal_handler(number, stop, number)
        return await task

    try:
        return asyncio.run(main())
    except asyncio.CancelledError:
        with suppress(OSError):
            print(f"swestream: stopped by {received[0].name}. Nothing finished is lost.", file=sys.stderr)
        sys.exit(128 + received[0])
