"""Whole runs of the real command, in real sandboxes."""

import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.podman import containers, eventually, podman
from tests.support.tiny import add_fixes

pytestmark = pytest.mark.sandbox

QUICK = ("--set=validate.pairs=1", "--set=checks.max_hunks=0")
GIVEN = """
[recipes."local/project"]
install.script = "true"
runner.command = '''
for name in $(grep -ho 'test_[a-z0-9_]*' "${TEST_FILES[@]}"); do
    python3 -c "from tests.test_tiny import *; $name()" && echo passed >$REPORT/$name || echo failed >$REPORT/$name
done'''
runner.reader = "read = lambda report: ((file.name, file.read_text().strip()) for file in report.iterdir())"
"""


def results(swestream, row):
    return [(attempt["stage"], attempt["result"]) for attempt in swestream.show(row["id"])["attempts"]]


def test_the_sample_shows_each_fate_and_a_person_can_steer_it(swestream, workspace):
    arguments = ("--sample-by-default", "--set=engine.workers=1", *QUICK)
    rows = {row["id"].rpartition("-")[2]: row for row in swestream.run(*arguments).values()}
    [held] = [row for row in rows.values() if row["state"] == "held"]
    assert {number: rows[number]["code"] or rows[number]["state"] for number in "2345678"} == {
        **dict.fromkeys("26", "accepted"),
        **dict.fromkeys("45", "revert"),
        **{"3": "documentation", "7": "no_f2p", "8": "no_tests"},
    }
    assert (held["validated"], held["code"]) == (True, "unfair")
    terse = swestream.show(rows["34c175e57c"]["id"])
    assert terse["state"] == "accepted" and 'parse("2M")  # should be 120' in terse["statement"]["text"]
    assert "test_zero_has_a_unit" in swestream("show", rows["2"]["id"]).stdout
    assert "not a validated task" in swestream("review", rows["7"]["id"], "--accept", code=2).stderr

    steps = results(swestream, rows["2"])
    swestream("review", held["id"], "--accept", "--note", "clear enough")
    swestream("retry", rows["2"]["id"], "--from", "describe")
    swestream("pause", rows["2"]["id"])
    assert "1 paused" in swestream("run", "--headless", "--sample", *QUICK).stdout
    swestream("resume")
    assert "done: 4 accepted, 6 rejected" in swestream("run", "--headless", *QUICK).stdout
    assert results(swestream, rows["2"]) == [*steps, ("describe", "passed"), ("review", "passed")]
    assert swestream.show(held["id"])["decision"]["automatic"] == "held"
    swestream("discard", rows["2"]["id"])
    assert "done: 3 accepted, 7 rejected" in swestream("run", "--headless", *QUICK).stdout
    swestream("retry", rows["2"]["id"])
    assert "done: 4 accepted, 6 rejected" in swestream("run", "--headless", *QUICK).stdout
    assert containers(workspace) == []


def test_a_task_that_needs_more_memory_gets_it_and_a_deleted_image_is_rebuilt(swestream, history):
    [fix] = add_fixes(history, 1, 'KEPT = b"x" * 300 * 2**20')
    row = swestream.run(history.path, "--set=sandbox.memory=256MiB", *QUICK)[fix]
    assert (row["state"], results(swestream, row).count(("tests", "no memory"))) == ("accepted", 1)

    image = swestream.show(row["id"])["environment"]["image"]
    swestream("gc")
    assert podman("images", "--quiet", image)
    swestream("gc", "--tasks")
    assert not podman("images", "--quiet", image, check=False)
    swestream("retry", row["id"], "--from", "validate")
    assert swestream.run(*QUICK)[fix]["state"] == "accepted"
    assert podman("images", "--quiet", image)


async def test_one_engine_runs_at_a_time_and_a_signal_stops_it_cleanly(swestream, history, workspace):
    add_fixes(history, 1, "import time; time.sleep(900)")
    with swestream.start("run", "--headless", history.path) as first:
        try:
            await eventually(lambda: "environment: passed" in first.stdout.readline(), 900)
            await eventually(lambda: containers(workspace, "status=running"))
            assert f"already runs on this workspace (process {first.pid})" in swestream("run", code=1).stderr
        finally:
            first.terminate()
        assert "stopped by SIGTERM" in first.communicate()[1]
    assert first.returncode == 128 + signal.SIGTERM
    assert containers(workspace) == []
    assert [row["state"] for row in swestream.rows() if row["stage"] == "tests"] == ["waiting"]


def test_tests_that_never_end_are_waited_for_only_once(swestream, history):
    [fix] = add_fixes(history, 1, "import time; time.sleep(900)")
    row = swestream.run(history.path, "--set=tests.run_minutes=0.03", *QUICK)[fix]
    assert (row["state"], row["code"]) == ("rejected", "timed_out")
    assert "did not end after the fix" in row["reason"]


def test_kills_at_random_instants_change_nothing(history, monkeypatch):
    add_fixes(history, 1)
    monkeypatch.setenv("SWESTREAM_SANDBOX__BASE_IMAGE", "bootstrap")
    benchmark = Path(__file__).parents[2] / "benchmarks" / "kills.py"
    done = subprocess.run([sys.executable, benchmark, "--kills=5", history.path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "5 blows" in done.stdout
    assert "1 accepted, 6 finished steps, 0 containers left, integrity ok" in done.stdout


def test_a_users_recipe_and_runner_replace_the_rules(swestream, history, workspace):
    [fix] = add_fixes(history, 1)
    workspace.settings_file.write_text(GIVEN)
    task = swestream.show(swestream.run(history.path, *QUICK)[fix]["id"])
    assert (task["state"], task["environment"]["recipe"]["author"]) == ("accepted", "person")
    assert task["validation"]["lists"] == {"f2p": ["test_case_1"], "p2p": ["test_zero"], "dropped": {}}
