"""Named exports, the changes since one, and what an export leaves behind."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.export import ExportRequest, Format, TaskFilters, export
from swestream_tui.export.files import MANIFEST, staged, write_files
from swestream_tui.store import decisions, records
from tests.export.tasks import DAYS, ZERO, contents, record_rollouts, revise, rows_of


@pytest.fixture
def write(workspace, settings, tmp_path, without_podman):
    async def written(name="tasks.jsonl", form=Format.SWEBENCH, **options):
        return await export(workspace, settings, ExportRequest(form, tmp_path / "out" / name, **options))

    return written


async def reword(db, name):
    await revise(db, name, statement=replace((await records.task(db, name)).statement, text="Reworded."))


async def test_a_release_is_written_again_byte_for_byte_whatever_has_happened_since(db, write, tmp_path):
    await write(release="v1")
    first = contents(tmp_path / "out")
    await decisions.reject(db, DAYS)
    await reword(db, ZERO)
    await write()
    assert contents(tmp_path / "out") != first
    assert (await write(release="v1")).written == 2
    assert contents(tmp_path / "out") == first
    with pytest.raises(InputError, match="made with other options"):
        await write(release="v1", filters=TaskFilters(ids=(ZERO,)))
    with pytest.raises(InputError, match=r"No release is called 'v2'\. There are: v1"):
        await write(changed_since="v2")


async def test_a_release_that_is_a_folder_is_written_again_only_while_its_tasks_are_the_same(db, write, tmp_path):
    options = {"form": Format.BUNDLE, "no_images": True, "release": "v1"}
    first = contents((await write("bundle", **options)).output)
    assert contents((await write("bundle", **options)).output) == first
    await reword(db, ZERO)
    with pytest.raises(InputError, match="have changed since the release v1"):
        await write("bundle", **options)
    assert contents(tmp_path / "out" / "bundle") == first


async def test_the_changes_since_a_release_are_the_new_the_changed_and_the_withdrawn(db, write, tmp_path):
    async def since(earlier, **options):
        rows = rows_of((await write(changed_since=earlier, **options)).output)
        changes = rows_of(tmp_path / "out" / "tasks.changes.jsonl")
        return [row["instance_id"] for row in rows], [tuple(change.values()) for change in changes]

    await write(release="v1")
    await record_rollouts(db, ZERO, "solver", True)
    assert await since("v1", filters=TaskFilters(ids=(ZERO,))) == ([], []), "DAYS is passed over, not withdrawn"

    held = await db.value("SELECT id FROM candidates WHERE state = 'held'")
    await decisions.accept(db, held)
    await decisions.reject(db, DAYS, "unfair")
    changes = [(held, "new", ""), (DAYS, "withdrawn", "rejected: unfair")]
    assert await since("v1", release="v2") == ([held], changes)
    assert await since("v2") == ([], [])
    await reword(db, ZERO)
    assert await since("v2") == ([ZERO], [(ZERO, "changed", "statement")])


def test_u5_an_empty_database_is_refused_and_overwrites_no_export(workspace, swestream, tmp_path):
    (out := tmp_path / "tasks.jsonl").write_text("earlier")
    workspace.database.write_bytes(b"")
    assert "is empty" in swestream("export", "--output", out, code=2).stderr
    assert (out.read_text(), workspace.database.read_bytes()) == ("earlier", b"")


async def test_u5_a_read_only_workspace_is_exported_and_nothing_in_it_is_written(workspace, write, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)  # Root may write anywhere.
    before = workspace.path.stat().st_mtime_ns
    assert (await write()).written == (await write("bundle", Format.BUNDLE, no_images=True)).written == 2
    assert workspace.path.stat().st_mtime_ns == before


async def test_u5_without_its_mirror_a_task_is_exported_as_a_row_but_not_in_a_bundle(workspace, write):
    shutil.rmtree(workspace.path / "repos")
    assert (await write()).written == 2
    with pytest.raises(InputError, match="history of sample/timespans cannot be read"):
        await write("bundle", Format.BUNDLE, no_images=True)


def publish(target, files):
    with staged(target) as draft:
        write_files(draft, files)


@pytest.mark.parametrize("first_release", [False, True])
def test_u6_a_users_file_in_a_tasks_folder_is_never_deleted(tmp_path, first_release):
    files, target = {"a-1/task.toml": "", "a-1/tests/test.sh": "", "README.md": ""}, tmp_path / "harbor"
    publish(target, files)
    if first_release:
        (target / MANIFEST).write_text("README.md\na-1")
    (mine := target / "a-1/tests/mine.py").write_text("mine")
    with pytest.raises(InputError, match=r"holds a-1/tests/mine\.py"):
        publish(target, files)
    mine.unlink()
    publish(target, {"b-2/task.toml": ""})
    assert set(contents(target)) == {MANIFEST, "b-2/task.toml"}


KILLED = """
import os, pathlib, sys
from swestream_tui.export.files import staged, write_files
pathlib.Path.replace = lambda *_: os.kill(os.getpid(), 9)  # The earlier export has just been moved aside.
with staged(pathlib.Path(sys.argv[1])) as draft:
    write_files(draft, {"file": "second"})
"""


def test_u7_the_next_export_clears_up_after_one_that_was_killed_but_not_after_one_that_runs(tmp_path):
    publish(tmp_path / "tasks", {"file": "first"})
    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path / "tasks"]).returncode == -9
    with staged(tmp_path / "running") as draft:
        draft.write_text("whole")
        publish(tmp_path / "other", {"file": ""})
    assert sorted(os.listdir(tmp_path)) == ["other", "running", "tasks"]
    assert (tmp_path / "tasks/file").read_text() == "first"
