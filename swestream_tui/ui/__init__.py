"""The terminal app."""

import asyncio
import gc
import signal
from collections.abc import Sequence
from contextlib import suppress

from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import Fatal
from swestream_tui.settings import Settings
from swestream_tui.store import candidates
from swestream_tui.store.database import open_database
from swestream_tui.store.views import overview, preferences
from swestream_tui.ui.app import SwestreamApp
from swestream_tui.ui.engine import EngineProcess
from swestream_tui.ui.session import Session
from swestream_tui.workspace import Workspace

TAKE_OVER_SECONDS = 30
SETTLED_SECONDS = 2
"""What exists by then lasts as long as the app, and a collection that walked it all would hold up a key."""


def run_app(workspace: Workspace, settings: Settings, flags: Sequence[str], start: bool) -> None:
    """With `start`, the app starts an engine unless one runs."""
    asyncio.run(_run(workspace, settings, EngineProcess(workspace, flags), start))


async def _run(workspace: Workspace, settings: Settings, engine: EngineProcess, start: bool) -> None:
    async with open_database(workspace.database) as db, open_database(workspace.database) as slow:
        session = Session(workspace, settings, db, slow, engine, await overview.pulse(db))
        session.start_by = db.clock() + TAKE_OVER_SECONDS if start else 0
        session.take_over()
        app = SwestreamApp(session, await preferences.theme(db))

        def leave() -> None:
            engine.cancel()  # First, since an app whose terminal has gone may be slow to end.
            app.exit()

        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, leave)
        asyncio.get_running_loop().call_later(SETTLED_SECONDS, gc.freeze)
        try:
            await app.run_async()
        finally:
            failure = engine.failure
            if not engine.released:
                if engine.running and session.pulse.status.busy:
                    _say("Stopping the engine and removing its containers…")
                await asyncio.to_thread(engine.stop)
        if app.return_code:
            raise Fatal("The app failed, as shown above. Nothing finished is lost.")
        totals = await candidates.totals(db)
        _say(", ".join(f"{total:,} {state}" for state, total in totals.items() if total) or "No candidates yet.")
        if engine.running:
            _say(f"The engine goes on in process {engine.pids[-1]}, writing to {workspace.engine_log}.")
        elif session.alive:
            _say(f"The engine goes on in process {session.pulse.status.pid}.")
        elif totals[State.WAITING] or totals[State.PAUSED] or totals[State.ERROR]:
            _say("`swestream run` on this workspace takes the work up again.")
        if failure:
            raise Fatal(failure)


def _say(text: str) -> None:
    with suppress(OSError):  # The terminal may have closed.
        print(text, flush=True)
