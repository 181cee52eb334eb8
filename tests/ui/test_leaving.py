"""The app hands over: its terminal to an editor, and its work to an engine in the background."""

import os
import signal
import sys

import pytest

from swestream_tui.store import candidates, commands, runs
from tests.support.podman import eventually
from tests.support.terminal import Terminal
from tests.support.waiting import add_waiting
from tests.ui import made

COMMAND = [sys.executable, "-m", "swestream_tui"]


async def test_a_statement_is_edited_in_the_users_own_editor(db, swestream):
    name = await made.add(db, "spans-1")
    with Terminal(COMMAND, swestream.env | {"VISUAL": "sed -i '1s/^/Outside: /'"}) as terminal:
        terminal.expect("1 Dashboard")
        terminal.press("2", "To mend it")
        terminal.press("e", r"\$EDITOR")
        terminal.type("\x0f")
        terminal.expect("Outside: ")
        terminal.press("\x13", "Saved the statement")
    assert (await candidates.dossier(db, name)).statement.text.startswith("Outside: ")


@pytest.mark.sandbox
async def test_quitting_can_leave_the_very_same_engine_running(db, swestream, workspace):
    await add_waiting(db, "o/a", 1)
    await commands.pause_run(db)
    with Terminal([*COMMAND, "run", "--set=engine.slots=7"], swestream.env) as terminal:
        terminal.expect("PAUSED")
        pid = await eventually(lambda: engine_pid(db))
        terminal.press("q", "keep running")
        terminal.type("l\r")
        status, said = terminal.wait()
    try:
        assert f"goes on in process {pid}" in said
        beat = (await runs.status(db)).updated_at
        await eventually(lambda: has_beaten(db, pid, beat))
        assert (status, (await runs.status(db)).slots) == (0, 7)
        assert "the run is paused" in workspace.engine_log.read_text()
    finally:
        os.kill(pid, signal.SIGTERM)
    await eventually(lambda: has_stopped(db))


@pytest.mark.sandbox
async def test_the_engine_stops_when_the_app_is_killed(db, swestream):
    await commands.pause_run(db)
    with Terminal([*COMMAND, "run"], swestream.env) as terminal:
        await eventually(lambda: engine_pid(db))
        terminal.process.kill()
        await eventually(lambda: has_stopped(db))
    assert (await runs.events(db))[-1].message == "stopped"


async def engine_pid(db):
    return (await runs.status(db)).pid


async def has_beaten(db, pid, since):
    status = await runs.status(db)
    return status.pid == pid and status.updated_at > since


async def has_stopped(db):
    return not await engine_pid(db)
