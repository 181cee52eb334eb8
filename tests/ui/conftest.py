from contextlib import asynccontextmanager

import pytest

from swestream_tui.store import candidates
from swestream_tui.store.database import open_database
from swestream_tui.ui.app import SwestreamApp
from swestream_tui.ui.engine import EngineProcess
from swestream_tui.ui.session import Session
from tests.support.podman import eventually

PATIENCE = 60


class User:
    def __init__(self, pilot):
        self.pilot, self.app, self.press = pilot, pilot.app, pilot.press
        self.listing = self.app.dashboard.listing

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def screen(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    @property
    def row(self):
        return self.listing.current.candidate.id

    async def sees(self, *texts):
        try:
            await eventually(lambda: all(text in self.screen for text in texts), PATIENCE)
        except TimeoutError:
            pytest.fail(f"{texts} did not appear on\n{self.screen}")

    async def is_told(self, text):
        await eventually(lambda: any(text in note.message for note in self.app._notifications), PATIENCE)

    async def paste(self, text):
        self.app.focused.insert_text_at_cursor(text)
        await self.pilot.pause()

    async def click(self, text, times=1):
        y, row = next((y, row) for y, row in enumerate(self.screen.split("\n")) if text in row)
        await self.pilot.click(offset=(row.index(text), y), times=times)
        await self.pilot.pause()

    async def refreshes(self):
        await self.app.screen.update(eager=True)

    async def state(self, name):
        return (await candidates.get(self.app.session.db, name)).state


@pytest.fixture
def opened(workspace, db, monkeypatch):
    """Opens the app on the workspace. It runs no engine unless asked to."""
    monkeypatch.delenv("NO_COLOR", raising=False)

    @asynccontextmanager
    async def open_app(*flags, size=(140, 40), engine=False, theme=None):
        process = EngineProcess(workspace, ["sandbox.base_image=bootstrap", *flags])
        settings = process.read_settings()
        if engine:
            process.start()
        async with open_database(workspace.database, db.clock) as slow:
            try:
                async with SwestreamApp(Session(workspace, settings, db, slow, process), theme).run_test(
                    size=size
                ) as pilot:
                    user = User(pilot)
                    await user.sees("1 Dashboard")
                    await user.refreshes()
                    await pilot.pause()
                    yield user
            finally:
                process.stop()

    return open_app
