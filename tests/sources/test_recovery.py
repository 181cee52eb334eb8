"""Odd histories, moved clones and outages, after which intake goes on."""

import os
import random
import shutil

import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.reason import Reason
from swestream_tui.sources import rules
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import requests
from swestream_tui.workspace import Workspace
from tests.sources.rig import START, fix
from tests.support.history import History


async def test_y6_a_commit_dated_in_year_56411_is_named_and_the_rest_go_on(project, rig):
    project.commit("Add a", fix("a"))
    text = project.git("cat-file", "commit", project.commit("Add b", fix("b")))
    stamp = text.split("\ncommitter ")[1].split()[2]
    late = project.git("hash-object", "-w", "-t", "commit", "--stdin", stdin=text.replace(stamp, "1718000000000"))
    project.git("reset", "-q", late)
    project.commit("Add c", fix("c"))

    await rig.read(project.path)

    assert await rig.kept() == ["Add c", "Add a"]
    assert await rig.said(f"Left out {late[:10]} of local/project: its date")


async def test_y6_a_change_whose_reading_raises_is_named_and_taken_up_later(project, rig, monkeypatch):
    def by_lines(edits, settings):
        if any(edit.path == "calc/b.py" for edit in edits):
            raise RecursionError("too deep")

    commits = [project.commit(f"Add {name}", fix(name)) for name in "abc"]
    with monkeypatch.context() as patch:
        patch.setattr(rules, "by_lines", by_lines)
        await rig.read(project.path)

    assert await rig.kept() == ["Add c", "Add a"]
    assert await rig.said(f"Left out {commits[1][:10]} of local/project: reading it failed (RecursionError")
    assert "Add b" in await rig.read(project.path)


async def test_u11_a_fork_beside_its_origin_gives_only_its_own_changes(project, rig, tmp_path):
    project.commit("Add a", fix("a"))
    original = (await rig.read(project.path))["Add a"]
    project.commit("Add b", fix("b"))
    project.git("clone", "-q", ".", str(tmp_path / "fork"))

    copy = (await rig.read(tmp_path / "fork"))["Add a"]

    assert await rig.kept() == ["Add a", "Add b"]
    assert (copy.repo, copy.code, copy.reason) == ("local/fork", Reason.DUPLICATE, f"the same fix as {original.id}")


async def test_u11_a_moved_clone_is_the_same_repository(project, rig, tmp_path):
    project.commit("Add a", fix("a"))
    await rig.read(project.path)
    project.commit("Add b", fix("b"))

    await rig.read(project.path.rename(tmp_path / "renamed"))

    assert [each.repo for each in await rig.all()] == ["local/project"] * 3


async def test_u2_a_host_that_is_down_at_the_start_is_named_at_once_and_tried_again(github, hosted, rig):
    hosted.land("Add a", fix("a"))
    github.git_failures, rig.flags = 2, ["engine.retry_seconds=0.01"]

    await rig.read("acme/calc")

    assert (await rig.kept(), rig.failures) == (["Add a"], [])
    [notice] = await rig.said("It will be tried again")
    assert "acme/calc" in notice and "503" in notice


async def test_u2_a_long_outage_ends_the_run_and_the_next_takes_the_source_up(github, hosted, rig, monkeypatch):
    monkeypatch.setattr("swestream_tui.intake._AWAITED_RETRIES", 0)
    github.git_failures, rig.flags = 1, ["engine.retry_seconds=600"]

    assert await rig.read("acme/calc") == {}
    assert "503" in rig.failures[0]
    assert "Start" in await rig.read()


async def test_a_clone_that_is_away_for_a_while_is_read_when_it_is_back(project, rig, db, tmp_path, monkeypatch):
    monkeypatch.setattr("swestream_tui.intake._AWAITED_RETRIES", 0)
    await requests.add(db, [str(project.path)], None)
    away = project.path.rename(tmp_path / "away")

    assert await rig.read() == {}
    assert "does not exist any more" in rig.failures[0]
    away.rename(project.path)
    assert "Start" in await rig.read()


async def test_u2_a_disk_that_is_full_while_a_mirror_is_made(project, rig, monkeypatch):
    def link(source, target):
        monkeypatch.undo()
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("swestream_tui.sources.clones._link_objects", link)
    rig.flags = ["engine.retry_seconds=0.01"]

    assert "Start" in await rig.read(project.path)
    assert await rig.said("No space left") and not rig.failures


async def test_u2_a_retry_takes_up_any_failed_source(github, project, rig, db):
    await rig.read("acme/calc")
    github.host("acme/calc", project)
    async with db.transaction() as tx:
        assert await requests.retry_failed(tx) == 1

    assert "Start" in await rig.read()


async def test_u7_a_mirror_stays_near_the_size_of_a_clone_that_is_repacked(project, rig, workspace):
    def size(folder):
        return sum(file.stat().st_size for file in (folder / "objects").rglob("*") if file.is_file())

    project.commit("Add data", {"data.bin": random.Random(0).randbytes(200_000)})
    for name in "abc":
        project.commit(f"Add {name}", fix(name))
        project.git("gc", "-q")
        found = await rig.read(project.path)

    assert size(workspace.mirror("local/project")) < 1.1 * size(project.path / ".git")
    shutil.rmtree(project.path)
    assert "+c = 1" in rig.change(found["Add c"]).fix


async def test_u7_what_a_killed_dry_run_left_is_swept_and_a_live_one_is_not(rig, workspace):
    dead, live = (Workspace(workspace.path / f"dry-run-{name}") for name in "ab")
    for each in (dead, live):
        each.create()
        each.database.touch()

    with live.lock():
        await rig.read()

    assert (dead.path.exists(), live.path.exists()) == (False, True)


async def test_p15_a_bare_clone_where_git_may_not_discover_one(project, rig, tmp_path, monkeypatch):
    project.git("clone", "-q", "--bare", ".", str(tmp_path / "bare.git"))
    (tmp_path / "config").write_text("[safe]\nbareRepository = explicit\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))

    assert "Start" in await rig.read(tmp_path / "bare.git")


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder away")
async def test_p15_another_users_clone_and_mirror(project, rig, tmp_path, monkeypatch, workspace):
    os.chown(project.path, 12345, -1)
    with pytest.raises(InputError, match=r"--add safe.directory"):
        await rig.add(project.path)
    (tmp_path / "config").write_text(f"[safe]\ndirectory = {project.path}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))

    start = (await rig.read(project.path))["Start"]
    os.chown(workspace.mirror(start.repo), 12345, -1)

    assert Mirror(workspace.mirror(start.repo)).snapshot(start.merge_commit).paths == sorted(START)


async def test_p15_a_sha256_repository_by_url(github, rig, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("GIT_DEFAULT_HASH", "sha256")
        history = History(tmp_path / "wide")
    history.commit("Start", START)
    commit = history.commit("Add a", fix("a"))
    github.host("acme/wide", history)

    added = (await rig.read("acme/wide"))["Add a"]

    assert (added.merge_commit, len(commit)) == (commit, 64)
    assert "+a = 1" in rig.change(added).fix


async def test_p15_a_clone_without_trees_is_refused_with_advice(project, rig, tmp_path):
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "-q", "--filter=tree:0", f"file://{project.path}", str(tmp_path / "thin"))

    with pytest.raises(InputError, match=r"--filter=tree.*Clone it without"):
        await rig.add(tmp_path / "thin")
