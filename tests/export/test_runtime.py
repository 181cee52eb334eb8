"""A finished task as a value: graded with no workspace, under its own limits, in the very image that was proved."""

import asyncio
import json
import subprocess
import sys
from dataclasses import replace

import pytest

from swestream_tui.activity import Activity
from swestream_tui.catalogue.images import ready_task
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.domain.recipe import Layer
from swestream_tui.experiments import confirmation
from swestream_tui.experiments.workbench import Unbuildable
from swestream_tui.export import ExportRequest, Format, export
from swestream_tui.runtime import ImageMissing
from swestream_tui.runtime.spec_file import read_spec, write_spec
from swestream_tui.services import open_services
from swestream_tui.store import candidates, records
from tests.export.tasks import DAYS, ZERO, revise, rows_of

GRADE = """
import asyncio, json, pathlib, sys
from swestream_tui.runtime import open_runtime
from swestream_tui.runtime.spec_file import read_spec

async def main(task):
    async with open_runtime() as runtime:
        return [(await runtime.grade(task, patch)).resolved for patch in ("", task.fix)]

resolved = asyncio.run(main(read_spec(pathlib.Path("task.json"))))
print(json.dumps([resolved, sorted({"sqlite3", "textual", "openai"} & set(sys.modules))]))
"""


@pytest.fixture
async def services(workspace, settings, db):
    async with open_services(workspace, settings, db) as opened:
        yield opened


@pytest.fixture
async def rebuilt(db, services, tmp_path):
    """Points a task at a name that holds no image yet, and at a recipe with one more step. Gives the name."""
    names = []

    async def point(step=":"):
        environment = (await candidates.dossier(db, ZERO)).environment
        script = f"{environment.recipe.install.script}\n{step} # {tmp_path}"
        recipe = replace(environment.recipe, install=Layer("install", script, environment.recipe.install.files))
        names.append(f"localhost/swestream/task:lost-{abs(hash(tmp_path))}")
        await revise(db, ZERO, environment=replace(environment, recipe=recipe, image=names[0]))
        return names[0]

    yield point
    await services.runtime.sandbox.settle()
    for name in names:
        await services.runtime.images.remove(name)


async def test_a_spec_in_a_file_grades_a_patch_in_a_process_with_no_workspace(db, tmp_path):
    task = (await records.task(db, ZERO)).spec
    (folder := tmp_path / "elsewhere").mkdir()
    write_spec(task, folder / "task.json")
    assert read_spec(folder / "task.json") == task
    printed = await asyncio.to_thread(subprocess.check_output, [sys.executable, "-c", GRADE], cwd=folder, text=True)
    assert json.loads(printed) == [[False, True], []]


@pytest.mark.parametrize(
    "text, cause",
    [('{"version": 99}', "version 99"), ('{"version": 1}', "id: Field required"), ('{"ver', "Invalid JSON")],
)
def test_a_spec_that_is_damaged_or_too_new_is_refused_by_name(tmp_path, text, cause):
    (tmp_path / "task.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_spec(tmp_path / "task.json")


async def test_w21_a_task_keeps_its_time_limit_when_the_setting_is_lowered(db, workspace, swestream, tmp_path):
    workspace.settings_file.write_text("[tests]\nrun_minutes = 0.0001\n")
    (tmp_path / "fix.patch").write_text((await records.task(db, ZERO)).change.fix)
    assert swestream("grade", ZERO, "--patch", tmp_path / "fix.patch").stdout.startswith("resolved")


async def test_y2_an_image_that_was_rebuilt_but_not_confirmed_is_confirmed_at_its_next_use(
    db, services, rebuilt, monkeypatch, tmp_path
):
    image, original = await rebuilt(), await records.task(db, ZERO)

    async def fails_after_the_build(bench, task):
        await bench.image(task.environment)
        raise Trouble("Podman went away")

    with monkeypatch.context() as patched, pytest.raises(Trouble, match="went away"):
        patched.setattr(confirmation, "confirm_lists", fails_after_the_build)
        await ready_task(services, ZERO, Activity())
    with pytest.raises(ImageMissing, match="not the build in which"):
        await services.runtime.grade(original.spec, original.spec.fix)

    activity = Activity()
    proved = await ready_task(services, ZERO, activity)
    assert "confirming the task: after the fix" in (log := activity.drain()) and "leak audit" in log
    assert proved.image_id == await services.runtime.images.id_of(image) != original.spec.image_id
    assert (await ready_task(services, ZERO, activity), activity.drain()) == (proved, ""), "and only once"


async def test_y9_a_rebuilt_image_that_holds_the_fix_is_not_exported(db, services, rebuilt, tmp_path):
    fix = (await records.task(db, ZERO)).change.fix
    await rebuilt(f"cp -r /testbed /opt/later && git -C /opt/later apply <<'FIX'\n{fix}FIX\n:")
    task = await records.task(db, ZERO)
    await services.workbench(task.candidate, task.validation.limits, 600, Activity()).image(task.environment)

    said, request = [], ExportRequest(Format.SWEBENCH, tmp_path / "tasks.jsonl")
    summary = await export(services.workspace, services.settings, request, said.append)
    assert [row["instance_id"] for row in rows_of(request.output)] == [DAYS]
    assert summary.left_out["whose image was not ready"] == [ZERO]
    assert "the image gives the answer away: /opt/later/timespans/__init__.py" in said[-1]
    with pytest.raises(Unbuildable, match="gives the answer away"):
        await ready_task(services, ZERO, Activity())
