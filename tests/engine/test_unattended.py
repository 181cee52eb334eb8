"""What happens around a run that nobody watches: it is stopped, its disk fills, its settings are edited."""

import asyncio
import time

import pytest

from swestream_tui import activity
from swestream_tui.engine import run_engine
from swestream_tui.engine.edited_settings import EditedSettings
from swestream_tui.settings import load_settings
from swestream_tui.store import runs
from tests.support.podman import eventually

RECIPE = '[recipes."o/a"]\ninstall.script = "{}"\n'


async def test_u1_time_for_which_the_process_stood_still_is_given_back(monkeypatch):
    monkeypatch.setattr(activity, "PULSE_SECONDS", 0.01)
    monkeypatch.setattr(activity, "STALL_SECONDS", 0.1)
    async with activity.Activity().deadline(1) as deadline:
        first = deadline.when()
        time.sleep(1.2)  # noqa: ASYNC251 - as SIGSTOP does, this stops the loop and not its clock
        await asyncio.sleep(0.01)
    assert not deadline.expired() and deadline.when() > first + 1


@pytest.mark.sandbox
async def test_u4_a_run_waits_while_its_disk_is_full(workspace, db):
    settings = load_settings(workspace.settings_file, ["sandbox.base_image=bootstrap", "engine.retry_seconds=0.1"])
    async with db.transaction() as tx:
        await tx.run("CREATE TABLE ballast (bytes)")
        await tx.run("CREATE TRIGGER heavy AFTER INSERT ON events BEGIN INSERT INTO ballast SELECT zeroblob(1e6); END")
        await tx.rows("PRAGMA max_page_count = 1")  # SQLite then answers as it does on a full disk.
    said = []
    engine = asyncio.create_task(run_engine(workspace, settings, db, tell=said.append))
    await eventually(lambda: said or engine.done())
    assert "is full; the run goes on" in said[0] and not engine.done()
    async with db.transaction() as tx:
        await tx.rows("PRAGMA max_page_count = 1000000")
    assert await engine == []
    assert "disk was full" in (await runs.events(db, 0))[0].message


async def test_a7_an_edited_recipe_is_used_and_other_edits_are_named(workspace, db):
    file = workspace.settings_file
    file.write_text(RECIPE.format("old"))
    edited = EditedSettings(file, load_settings(file, ["tests.run_minutes=3"]), db)

    async def after_saving(text):
        await asyncio.sleep(0.02)  # File times are coarse.
        file.write_text(text)
        settings = await edited.current()
        return (
            settings.recipes["o/a"].install.script,
            settings.tests.run_minutes,
            (await runs.events(db, 0))[-1].message,
        )

    assert await after_saving(RECIPE.format("new")) == ("new", 3, "the edited recipes are now in use")
    install, _, said = await after_saving("[recipes")
    assert install == "new" and said.startswith("the edited settings are not used: Cannot read")
    said = "the edits to [validate] in swestream.toml need a restart of the run"
    assert await after_saving(RECIPE.format("new") + "[validate]\npairs = 4\n") == ("new", 3, said)
