"""Starts the engine, with the app or without, or attaches to the one that runs."""

import asyncio
import gc
import os
import signal
import sys
import time
from contextlib import suppress

from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import Fatal, InputError
from swestream_tui.domain.text import count, one_line
from swestream_tui.store import candidates, intake, queue, rollouts, runs
from swestream_tui.store.database import Database

QUIET_SECONDS = 20
"""After this long without a line, a headless run says what it is doing."""


def launch(call: Invocation, headless: bool, tethered: bool = False) -> None:
    """Runs the engine, or watches the one that runs. Without a terminal to draw on, the run is headless.

    A `tethered` run is the app's: it does not end when it is idle, but when its stdin does. A line there frees it.
    """
    if not headless and _has_terminal():
        _check_podman()
        _show_app(call, start=True)
        return
    with call.workspace.lock() as owner:
        call.with_database((lambda db: _Headless(call, db).run(tethered)) if owner else _refuse, create=True)


def open_app(call: Invocation) -> None:
    """Opens the app and starts no work."""
    if not _has_terminal():
        raise InputError("The app needs a terminal. `swestream run --headless` goes on with the work without one.")
    _show_app(call, start=False)


def _has_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def _show_app(call: Invocation, start: bool) -> None:
    call.workspace.create()
    os.environ.setdefault("TEXTUAL_FPS", "240")  # Read on import. At 60, a key waits 17 ms for its frame.
    gc.disable()  # Imports make no garbage, and looking for it would delay the first paint.
    from swestream_tui.ui import run_app

    gc.freeze()  # A full collection over all that is imported would show as a stutter.
    gc.enable()
    run_app(call.workspace, call.settings, call.flags, start)


def _check_podman() -> None:
    from swestream_tui.sandbox.service import Service

    Service().close()


async def _refuse(db: Database) -> None:
    pid = (await runs.status(db)).pid
    taken = " It will take up the sources that you gave." if await intake.next_request(db) else ""
    raise Fatal(
        f"An engine already runs on this workspace{f' (process {pid})' if pid else ''}.{taken} `swestream` watches it."
    )


class _Headless:
    def __init__(self, call: Invocation, db: Database) -> None:
        self._call, self._db = call, db
        self._said_at = time.monotonic()
        self._is_free = True

    async def run(self, tethered: bool) -> None:
        from swestream_tui.engine import run_engine

        if tethered:
            self._is_free = False
            asyncio.get_running_loop().add_reader(sys.stdin, self._hear_from_app)
        if await runs.is_paused(self._db):
            self._say("the run is paused; `swestream resume` lets it go on")
        call = self._call
        reporting = asyncio.create_task(self._report(await runs.last_event(self._db)))
        try:
            problems = await run_engine(call.workspace, call.settings, self._db, lambda: self._is_free, self._say)
        finally:
            reporting.cancel()
            await asyncio.wait([reporting])
        totals = await candidates.totals(self._db)
        self._say("done: " + _tally(totals))
        async for stuck in candidates.every(self._db, [State.ERROR]):
            problems.append(f"{count(totals[State.ERROR], 'candidate')} in error, such as {stuck.id}: {stuck.reason}")
            break
        if problems:
            raise Fatal("\n".join(problems))

    def _hear_from_app(self) -> None:
        asyncio.get_running_loop().remove_reader(sys.stdin)
        if sys.stdin.readline():
            self._is_free = True
        else:
            signal.raise_signal(signal.SIGTERM)

    def _say(self, line: str) -> None:
        self._said_at = time.monotonic()
        with suppress(OSError):  # A reader that has gone is no reason to stop.
            print(time.strftime("%H:%M:%S"), one_line(line, 600), flush=True)

    async def _report(self, seen: int) -> None:
        while True:
            await asyncio.sleep(1)
            for event in await runs.events(self._db, seen):
                seen = event.id
                if event.kind not in ("error", "profile") and event.message not in ("started", "stopped"):
                    self._say(event.message)
            if time.monotonic() - self._said_at >= QUIET_SECONDS:
                doing = [
                    (await runs.status(self._db)).doing,
                    *await queue.doings(self._db),
                    *await rollouts.doings(self._db),
                ]
                self._say("; ".join(filter(None, [_tally(await candidates.totals(self._db)), *doing[:4]])))


def _tally(totals: dict[State, int]) -> str:
    return ", ".join(f"{total:,} {state}" for state, total in totals.items() if total) or "no candidates"
