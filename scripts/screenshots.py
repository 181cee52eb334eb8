"""Runs the sample in the app, in real sandboxes, and saves its screens in docs/screenshots.

.venv/bin/python scripts/screenshots.py
"""

import asyncio
import os
import re
import tempfile
from pathlib import Path

from swestream_tui.domain.candidate import State
from swestream_tui.store.database import open_database
from swestream_tui.store.views.overview import UNFINISHED
from swestream_tui.ui.app import SwestreamApp
from swestream_tui.ui.engine import EngineProcess
from swestream_tui.ui.session import Session
from swestream_tui.workspace import Workspace

FOLDER = Path(__file__).parents[1] / "docs" / "screenshots"
SIZE = (148, 40)
FONTS = "ui-monospace, 'DejaVu Sans Mono', Menlo, Consolas, monospace"


def save(app, name):
    """GitHub fetches no font for an image, so it names those that machines have."""
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(title="swestream"), flags=re.DOTALL)
    svg = svg.replace("Fira Code, monospace", FONTS)
    (FOLDER / f"{name}.svg").write_text(re.sub(r"\n\s+", "\n", svg), encoding="utf-8")


async def tour(pilot):
    app, session = pilot.app, pilot.app.session

    async def until(condition):
        while not condition():
            if session.engine.failure:
                raise SystemExit(session.engine.failure)
            await asyncio.sleep(0.25)
            await app.screen.update(eager=True)

    async def shoot(name, *keys):
        session.say("")
        await pilot.press(*keys)
        await pilot.pause(1.5)
        save(app, name)

    def last_is_under_way():
        row = app.dashboard.listing.current
        return (
            row and row.candidate.stage == "validate" and row.attempt.usage and not session.pulse.total(State.WAITING)
        )

    await pilot.press("S")
    await until(lambda: session.pulse.total(State.ACCEPTED) and not session.pulse.total(State.WAITING))
    await pilot.press("G")
    await app.screen.update(eager=True)
    await pilot.press("g")
    await until(lambda: last_is_under_way() or not session.pulse.total(*UNFINISHED))
    await app.screen.update(eager=True)
    await pilot.pause()
    save(app, "dashboard")
    await until(lambda: not session.pulse.total(*UNFINISHED))
    await app.dashboard.action_view("ACCEPTED")
    await shoot("candidate", "enter", "right", "right")
    await shoot("review", "2")
    await shoot("behaviour", "f", "j")
    await shoot("insights", "3")


async def main():
    os.environ.pop("NO_COLOR", None)
    FOLDER.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.at(Path(folder))
        engine = EngineProcess(workspace, ["engine.slots=1", "engine.sample_seconds=0.25", "engine.congested_cpu=1"])
        settings = engine.read_settings()
        async with open_database(workspace.database) as db:
            try:
                async with SwestreamApp(Session(workspace, settings, db, db, engine)).run_test(size=SIZE) as pilot:
                    await tour(pilot)
            finally:
                engine.stop()


if __name__ == "__main__":
    asyncio.run(main())
