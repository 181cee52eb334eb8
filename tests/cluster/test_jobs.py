"""What a shard's job does, and what the command says, without Slurm."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest

from swestream_tui.cluster import node
from swestream_tui.cluster.checkpoint import Checkpoint
from swestream_tui.cluster.folder import ClusterFolder, Phase, Progress
from swestream_tui.cluster.status import statuses
from swestream_tui.cluster.submit import plan_of
from swestream_tui.domain.errors import Fatal, InputError
from swestream_tui.domain.reading import SourceFilters
from swestream_tui.engine.host import Host
from swestream_tui.settings import load_settings
from swestream_tui.sources.clones import Clone
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import runs
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace


def planned(workspace, *flags, specs=("/a", "/b")):
    settings = load_settings(workspace.settings_file, flags)
    return plan_of(workspace, settings, flags, 7, specs, None, SourceFilters())


async def test_a_checkpoint_of_an_open_workspace_is_restored_whole_on_another_node(db, workspace, history, tmp_path):
    checkpoint, archive = Checkpoint(workspace, tmp_path / "saved"), tmp_path / "saved/repos/a__b.git.zip"
    for number in (1, 2):
        commit = history.commit("Change", {"file": str(number)})
        Clone.at(history.path).copy_to(Mirror(workspace.mirror("a/b")))
        async with db.transaction() as tx:
            await runs.record(tx, "engine", commit)
        (workspace.mirror("a/b") / "packed-refs.lock").touch()
        checkpoint.save()
        (workspace.mirror("a/b") / "packed-refs.lock").unlink()

    (other := Workspace(tmp_path / "node")).create()
    (other.path / "swestream.db-wal").write_text("left by a job that was killed")
    (resumed := Checkpoint(other, tmp_path / "saved")).restore()
    async with open_database(other.database) as restored:
        assert await runs.events(restored) == await runs.events(db)
    mirror = Mirror(other.mirror("a/b"))
    mirror.git.run("fsck", "--strict")
    assert mirror.git.text("show", f"refs/tips/{commit}:file") == "2" and not list(mirror.path.glob("*.lock"))

    written = archive.stat().st_ino
    resumed.save()
    assert archive.stat().st_ino == written, "a mirror that has not changed is not copied again"


def test_each_shards_state_comes_from_the_queue_and_its_last_report(workspace, tmp_path):
    folder, plan = ClusterFolder(tmp_path / "out"), planned(workspace)
    folder.set_plan(plan)
    folder.set_jobs({shard: f"9_{shard}" for shard in range(1, 8)})
    done = Progress(Phase.DONE, plan.version, "node1", {"accepted": 3})
    working, failed = replace(done, phase=Phase.WORKING), replace(done, phase=Phase.FAILED, problem="no Podman")
    for shard, report in enumerate((done, working, working, working, failed, replace(done, version="old"), done), 1):
        folder.set_progress(shard, report)
    folder.bundle(1).mkdir()
    found = statuses(folder, folder.plan(), {"9_2": ("RUNNING", "None"), "9_3": ("PENDING", "Resources")})
    assert [(each.state, each.problem) for each in found] == [
        ("done", ""),
        ("working", ""),
        ("queued", "Slurm's reason: Resources"),
        ("stopped", "its job was killed, or its node was lost"),
        ("failed", "no Podman"),
        ("stopped", "the list or the settings have changed since it finished"),
        ("stopped", "its bundle is gone"),
    ]


def test_only_what_decides_the_tasks_makes_a_new_plan(workspace):
    first = planned(workspace).version
    assert planned(workspace, "cluster.memory=64GiB", "engine.slots=3", specs=("/b", "/a")).version == first
    assert planned(workspace, specs=("/a", "/b", "/c")).version != first
    workspace.settings_file.write_text("[select]\nmax_per_repo = 50\n")
    plan = planned(workspace)
    assert plan.version != first and plan.files == {"swestream.toml": "[select]\nmax_per_repo = 50\n"}


def test_sbatch_takes_any_option_but_those_that_a_job_must_know(workspace):
    flags = ["cluster.sbatch.mail_type=END", "cluster.sbatch.exclusive=true", "cluster.sbatch.hold=false"]
    assert load_settings(workspace.settings_file, flags).cluster.sbatch == {"mail-type": "END", "exclusive": True}
    for flag, cause in (("mem=1G", "use cluster.memory"), ("comment=a\nb", "on one line")):
        with pytest.raises(InputError, match=cause):
            load_settings(workspace.settings_file, [f"cluster.sbatch.{flag}"])


def test_a_nodes_store_keeps_the_sites_options_and_needs_a_local_disk(tmp_path, monkeypatch):
    (site := tmp_path / "storage.conf").write_text(
        '[storage]\ngraphroot = "/home/me"\n[storage.options.overlay]\nignore_chown_errors = "true"\n'
    )
    monkeypatch.setenv("CONTAINERS_STORAGE_CONF", str(site))
    storage = node.storage_configuration(tmp_path / "images", tmp_path / "run")["storage"]
    assert storage["graphroot"] == str(tmp_path / "images")
    assert storage["options"]["overlay"]["ignore_chown_errors"] == "true"
    for scratch, cause in (("/dev/shm", "is on tmpfs"), ("/$NO_SUCH_VARIABLE", "has no folder")):
        with pytest.raises(Fatal, match=cause), node.local_folder(scratch, "test"):
            pass


def test_an_engine_with_a_part_of_the_memory_weighs_only_its_own_use(tmp_path):
    host = Host([tmp_path], 1, "swestream-none", 2**32)
    idle = host.sample()
    hold = [sys.executable, "-c", "held = b'x' * 2**27; print(flush=True); input()"]
    with subprocess.Popen(hold, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        grown = (host.sample().memory - idle.memory) * 2**32
        child.communicate(b"\n")
    assert idle.memory_total == 2**32 and 2**26 < grown < 2**28


def test_without_slurm_nothing_is_written(swestream, history, tmp_path):
    history.commit("Start", {"a.py": ""})
    (tmp_path / "bin").mkdir()
    os.symlink(subprocess.check_output(["which", "git"], text=True).strip(), tmp_path / "bin/git")
    swestream.env["PATH"] = str(tmp_path / "bin")
    out = ("--output", tmp_path / "out")
    assert "Slurm's commands are not" in swestream("cluster", history.path, "--shards=2", *out, code=1).stderr
    assert "holds no cluster run" in swestream("cluster", *out, code=2).stderr
    assert not (tmp_path / "out").exists()
