"""The app over a real engine and real sandboxes."""

import asyncio
import sys

import pytest

from swestream_tui.domain.candidate import StageName, State
from swestream_tui.store import attempts, candidates, commands, requests
from swestream_tui.store.views import overview
from tests.support.podman import containers, eventually, podman
from tests.support.terminal import Terminal
from tests.support.waiting import add_waiting

pytestmark = pytest.mark.sandbox

FLAGS = ("validate.pairs=1", "checks.max_hunks=0", "engine.sample_seconds=0.3")
PROJECT = {
    "pyproject.toml": '[project]\nname = "spin"\nversion = "1"\n',
    "spin.py": "def sign(number):\n    return 1\n",
    "tests/test_spin.py": "from spin import sign\n\n\ndef test_positive():\n    assert sign(2) == 1\n",
}
FIX = {
    "spin.py": "def sign(number):\n    return -1 if number < 0 else 1\n",
    "tests/test_spin.py": PROJECT["tests/test_spin.py"]
    + """

def test_negative():
    import time

    while sign(-2) != -1 and time.process_time() < 3:
        pass
    assert sign(-2) == -1
""",
}
MESSAGE = """The sign of a negative number is wrong

Calling `sign(-2)` returns 1, as it does for any negative number. It should return -1 for a number below zero, and
go on returning 1 for the others."""


def cpu_seconds(name):
    return int(podman("stats", "--no-stream", "--format={{.CPUNano}}", name, check=False).strip() or 0) / 1e9


async def test_pause_freezes_a_sandbox_resume_gets_the_task_and_leaving_removes_containers(
    opened, db, workspace, history, swestream
):
    history.commit("Start", PROJECT)
    history.commit(MESSAGE, FIX)
    await requests.add(db, [str(history.path)], 1)

    async def spinning():
        async for candidate in candidates.every(db, [State.RUNNING]):
            if "before the fix" in (await attempts.history(db, candidate.id))[-1].detail:
                return next((name for name in containers(workspace) if cpu_seconds(name) > 0.8), None)
        await asyncio.sleep(0.3)
        return None

    async with opened(*FLAGS, engine=True) as user:
        container = await eventually(spinning, 900)
        await user.press("g", "p")
        await user.sees("‖ paused", "frozen at")
        name, frozen = user.row, cpu_seconds(container)
        await asyncio.sleep(1.5)
        assert cpu_seconds(container) == frozen > 0
        assert (await overview.pulse(db)).status.busy == 0
        await user.press("r")
        await eventually(lambda: "1 accepted" in user.screen or "? held" in user.screen, 600)
        assert await user.state(name) is State.ACCEPTED
        assert {attempt.result for attempt in await attempts.history(db, name)} == {"passed"}

    command = [sys.executable, "-m", "swestream_tui", *(f"--set={flag}" for flag in FLAGS)]
    with Terminal(command, swestream.env) as terminal:
        terminal.expect("No engine runs")  # A2
        terminal.press("R", "Started the engine")
        terminal.expect("Nothing left to run")
        for key, answer in (("!", "sign is 1"), ("@", "sign is -1")):
            terminal.type(key)
            terminal.expect("/testbed#")
            terminal.type("python -c 'from spin import sign; print(\"sign is\", sign(-2))'\n")
            terminal.expect(answer)
            terminal.type("exit\n")
            terminal.expect("Stages")
        terminal.press("v", "No doubt")
        for edit, grade in (
            ("return -1", "not resolved: 1 of 1 F2P and 0 of 1"),
            ("return number // 2", "resolved: 1"),
        ):
            terminal.press("p", "empty for a shell")
            terminal.type("\r")
            terminal.expect("/testbed#")
            terminal.type(f"sed -i 's|return .*|{edit}|' spin.py; exit\n")
            terminal.expect(f"Your patch: +{grade}")
        assert "+    return number // 2" in (workspace.path / "patches" / f"{name}.diff").read_text()
        terminal.press("1", "Stages")
        await commands.retry(db, [name], StageName.TESTS)
        terminal.expect("trial: before")
        await eventually(spinning, 900)  # Between two sandboxes a pause has none to freeze.
        terminal.press("p", "frozen at")
        terminal.press("q", "1 step in")
        assert containers(workspace)
        terminal.type("\r")
        status, said = terminal.wait()
    assert status == 0 and "1 paused" in said and not containers(workspace)

    await commands.resume(db, [name])
    await commands.pause_run(db)
    with swestream.start("run", "--headless", *(f"--set={flag}" for flag in FLAGS)) as headless:
        try:
            await eventually(lambda: running(db, headless.pid))
            with Terminal(command, swestream.env) as terminal:
                terminal.expect("○ waiting")
                terminal.press("p", "paused before tests")
                terminal.type("q")
                assert f"goes on in process {headless.pid}" in terminal.wait()[1]
            assert headless.poll() is None
        finally:
            headless.terminate()


async def running(db, pid):
    return (await overview.pulse(db)).status.pid == pid


async def test_an_engine_that_stops_says_why_and_a_key_starts_it_again(opened, db, monkeypatch):
    (name,) = await add_waiting(db, "o/a", 1)
    await commands.pause(db, [name])
    with monkeypatch.context() as broken:
        broken.setenv("CONTAINER_HOST", "not a socket")
        async with opened(engine=True) as user:
            await user.sees("■ STOPPED", "R starts it again", "only a unix:// socket")
            broken.undo()
            await user.press("R")
            await eventually(lambda: running(db, user.app.session.engine.pids[-1]))
            assert await user.state(name) is State.PAUSED


@pytest.mark.optional
async def test_following_the_top_advice_wins_a_repository_back(opened, db, history):
    skip = 'import os, pytest\npytestmark = pytest.mark.skipif(not os.path.exists("table.mo"), reason="not compiled")\n'
    history.commit("Start", PROJECT | {".gitignore": "*.mo\n"})
    for value, given in ((-1, -2), (0, 0)):
        source = f"def sign(number):\n    return -1 if number < 0 else {'1' if value else 'min(number, 1)'}\n"
        test = f"{skip}from spin import sign\n\n\ndef test_sign():\n    assert sign({given}) == {value}\n"
        history.commit(f"Mend the sign of {given}", {"spin.py": source, f"tests/test_sign{-given}.py": test})
    await requests.add(db, [str(history.path)], 2)

    async def totals_are(state):
        await asyncio.sleep(0.5)
        return (await candidates.totals(db))[state] == 2

    async def all_are_lost():
        return await db.value("SELECT count(*) FROM candidates WHERE code = 'tests_broken'") == 2

    async with opened(*FLAGS, "engine.congested_cpu=1", engine=True) as user:
        await eventually(all_are_lost, 600)
        await user.press("3")
        await user.sees("the tests skip: not compiled")
        await user.press("e")
        user.app.focused.insert("touch table.mo")
        await user.press("ctrl+s")
        await eventually(lambda: totals_are(State.ACCEPTED), 600)
