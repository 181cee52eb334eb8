"""`swestream cluster` on a real Slurm of one node. tests/support/slurm.py says what that needs."""

import json
import os
import socket
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from swestream_tui.cluster.folder import ClusterFolder
from tests.export.tasks import rows_of
from tests.support.cli import Cli
from tests.support.history import History
from tests.support.podman import podman
from tests.support.slurm import slurm, wait_for
from tests.support.tiny import add_fixes

pytestmark = [pytest.mark.optional, pytest.mark.sandbox]
REPOS = ("alpha", "beta", "one")
"""They fall in shards 1, 2 and 3."""
SAME = ("instance_id", "base_commit", "problem_statement", "patch", "test_patch", "FAIL_TO_PASS", "PASS_TO_PASS")


@pytest.fixture
def repos(tmp_path):
    for name in REPOS:
        add_fixes(History(tmp_path / name), 2 if name == "beta" else 1)
    (tmp_path / "repos.txt").write_text("\n".join(REPOS))
    return tmp_path / "repos.txt"


@pytest.fixture
def one_run(repos, tmp_path):
    def tasks():
        (alone := Cli(tmp_path / "alone"))("run", repos, "--headless", "--set=engine.congested_cpu=1")
        return tasks_of(alone, tmp_path)

    return tasks


class Cluster:
    """Its nodes may read this machine's images, as a site can arrange, so that no job builds the base image again."""

    def __init__(self, variables, tmp_path):
        store = podman("info", "--format={{.Store.GraphRoot}}").strip()
        (tmp_path / "site.conf").write_text(f'[storage.options]\nadditionalimagestores = ["{store}"]\n')
        self.scratch, self.folder = tmp_path / "node disk", ClusterFolder(tmp_path / "shared")
        self.scratch.mkdir()
        self.cli = Cli(tmp_path / "login")
        self.cli.env |= variables | {"CONTAINERS_STORAGE_CONF": str(tmp_path / "site.conf")}

    def submit(self, repos, *more, code=0):
        settings = ("cpus=1", "memory=4GiB", "save_minutes=0.1", f"scratch={self.scratch}")
        flags = [f"--set=cluster.{each}" for each in settings]
        return self.cli("cluster", repos, "--shards=3", "--output", self.folder.path, *flags, *more, code=code)

    def shards(self, *more):
        lines = self.cli("cluster", "--output", self.folder.path, "--json", *more).stdout.splitlines()
        return {row["shard"]: row for row in map(json.loads, lines)}

    def slurm(self, *command):
        return subprocess.check_output(command, env=os.environ | self.cli.env, text=True)

    def passed_steps(self, shard):
        if not (database := self.folder.saved(shard) / "swestream.db").exists():
            return []
        with closing(sqlite3.connect(f"{database.as_uri()}?immutable=1", uri=True)) as saved:
            return saved.execute("SELECT candidate_id, stage FROM attempts WHERE result = 'passed'").fetchall()


@pytest.fixture
def cluster(tmp_path):
    with slurm() as variables:
        yield Cluster(variables, tmp_path)


def tasks_of(swestream, tmp_path):
    swestream("export", "--include-held", "--output", tmp_path / "rows.jsonl")
    return [[row[name] for name in (*SAME, "state")] for row in rows_of(tmp_path / "rows.jsonl")]


def test_an_array_with_a_cancelled_and_a_timed_out_job_gives_the_tasks_of_one_run(cluster, repos, one_run, tmp_path):
    refused = cluster.submit(repos, "--set=cluster.sbatch.partition=none", code=1)
    assert "Slurm refused the jobs" in refused.stderr and "partition" in refused.stderr
    assert "queued 3 jobs" in cluster.submit(repos).stderr
    assert "queued 0 jobs" in cluster.submit(repos).stderr
    jobs = cluster.folder.jobs()

    wait_for(lambda: any(stage == "environment" for _, stage in cluster.passed_steps(1)), "shard 1 to save", 300)
    cluster.slurm("scancel", "--signal=USR2", jobs[1])  # What Slurm sends before the time limit.
    wait_for(lambda: cluster.folder.progress(2).candidates.get("accepted"), "a task in shard 2", 300)
    cluster.slurm("scancel", jobs[2])
    wait_for(lambda: not cluster.shards()[2]["in_queue"], "shard 2 to stop")
    assert cluster.shards()[2]["state"] == "stopped"
    assert "queued 1 job" in cluster.submit(repos).stderr
    subprocess.run(["scontrol", "update", f"JobId={jobs[1]}", "StartTime=now"], env=os.environ | cluster.cli.env)

    shards = cluster.shards("--wait")
    assert [shard["state"] for shard in shards.values()] == ["done"] * 3
    assert cluster.folder.jobs()[1] == jobs[1] and "Requeued job" in Path(shards[1]["log"]).read_text()
    for shard in shards:
        steps = cluster.passed_steps(shard)
        assert len(steps) == len(set(steps)) > 0, "no finished step was repeated"
    assert os.listdir(cluster.scratch) == []
    assert "queued 0 jobs" in cluster.submit(repos).stderr

    wanted = one_run()
    (merged := Cli(tmp_path / "merged"))("import", *cluster.folder.path.glob("[!.]*"))
    assert tasks_of(merged, tmp_path) == wanted and len(wanted) == 4


def test_a_job_saves_and_is_queued_again_before_its_time_limit(cluster):
    """Its git host never answers, so it has work left however long it runs."""
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/team/one.git"
        cluster.submit(url, "--shards=1", "--set=cluster.minutes=2", "--set=cluster.save_minutes=60")
        wait_for(lambda: cluster.folder.progress(1).saved_at, "the save", 180)
        wait_for(lambda: cluster.slurm("squeue", "--noheader", "--format=%T") == "PENDING\n", "the new job")
    [shard] = cluster.shards().values()
    assert (shard["state"], os.listdir(cluster.scratch)) == ("queued", [])
    assert "Requeued job" in Path(shard["log"]).read_text()


def test_three_shards_merged_give_the_tasks_of_one_run(repos, one_run, tmp_path):
    for number in (1, 2, 3):
        shard = Cli(tmp_path / f"machine-{number}")
        shard("run", repos, f"--shard={number}/3", "--headless", "--set=engine.congested_cpu=1")
        shard("export", "--format=bundle", "--include-held", "--no-images", "--output", tmp_path / f"shard-{number}")
    (merged := Cli(tmp_path / "merged"))("import", *tmp_path.glob("shard-*"))
    assert tasks_of(merged, tmp_path) == (wanted := one_run()) and len(wanted) == 4
