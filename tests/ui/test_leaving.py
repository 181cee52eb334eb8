"""The app hands over: its terminal to an editor, and its work to an engine in the background."""

import os
import re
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
async def test_quitting_can_leave_the_engine_running(db, swestream, workspace):
    await add_waiting(db, "o/a", 1)
    await commands.pause_run(db)
    with Terminal([*COMMAND, "run", "--set=engine.slots=7"], swestream.env) as terminal:
        terminal.expect("PAUSED")
        await eventually(lambda: has_engine(db, terminal.process.pid))
        terminal.press("q", "keep running")
        terminal.type("l\r")
        status, said = terminal.wait()
    pid = int(re.search(r"goes on in process (\d+)", said)[1])
    try:
        await eventually(lambda: has_engine(db, pid))
        assert (status, (await runs.status(db)).slots) == (0, 7)
        assert "the run is paused" in workspace.background_log.read_text()
    finally:
        os.kill(pid, signal.SIGTERM)
    await eventually(lambda: has_engine(db, 0))


async def has_engine(db, pid):
    return (await runs.status(db)).pid == pid
