"""The terminal app."""

import asyncio
import gc
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import Fatal
from swestream_tui.settings import Settings
from swestream_tui.store import candidates
from swestream_tui.store.database import open_database
from swestream_tui.store.views import overview, preferences
from swestream_tui.ui.app import SwestreamApp
from swestream_tui.ui.engine import EngineThread
from swestream_tui.ui.session import Session
from swestream_tui.workspace import Workspace

SWITCH_SECONDS = 0.001
"""How long the engine's thread may keep a key press waiting, each time that it asks for the interpreter."""
SETTLED_SECONDS = 2
"""What exists by then lasts as long as the app, and a collection that walked it all would hold up a key."""


def run_app(workspace: Workspace, settings: Settings, flags: Sequence[str], engine: bool) -> bool:
    """With `engine`, the caller holds the workspace's lock and the app runs the engine. Without, it attaches.

    Returns whether the user wants the work to go on without the app.
    """
    sys.setswitchinterval(SWITCH_SECONDS)
    return asyncio.run(_run(workspace, settings, EngineThread(workspace, flags, engine)))


async def _run(workspace: Workspace, settings: Settings, engine: EngineThread) -> bool:
    async with open_database(workspace.database) as db, open_database(workspace.database) as slow:
        session = Session(workspace, settings, db, slow, engine, await overview.pulse(db))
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
            if engine.running and session.pulse.status.busy:
                moving = "Moving the engine to the background, where its steps in flight begin again…"
                _say(moving if session.keep_running else "Stopping the engine and removing its containers…")
            await asyncio.to_thread(engine.stop)
        if app.return_code:
            raise Fatal("The app failed, as shown above. Nothing finished is lost.")
        totals = await candidates.totals(db)
        _say(", ".join(f"{total:,} {state}" for state, total in totals.items() if total) or "No candidates yet.")
        if not engine.locked and session.alive:
            _say(f"The engine goes on in process {session.pulse.status.pid}.")
        elif not session.keep_running and (totals[State.WAITING] or totals[State.PAUSED] or totals[State.ERROR]):
            _say("`swestream run` on this workspace takes the work up again.")
        if engine.failure:
            raise Fatal(engine.failure)
        return session.keep_running


def _say(text: str) -> None:
    with suppress(OSError):  # The terminal may have closed.
        print(text, flush=True)
