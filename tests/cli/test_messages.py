"""Each mistake gets one message that names its cause."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.waiting import add_waiting
from tests.ui import made


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["list"], "holds no run yet"),
        (["run", "--sample", "--set", "sandbox.memroy=1GiB"], "Did you mean sandbox.memory?"),
        (["run", "--sample", "--set", "validate.pairs=none"], "Setting validate.pairs (from --set)"),
        (["review", "x", "--accept", "--reject"], "exactly one of"),
    ],
)
def test_a_mistake_gets_one_line(swestream, arguments, message):
    [line] = swestream(*arguments, code=2).stderr.splitlines()
    assert message in line


def test_a_missing_podman_is_named_by_run_and_by_doctor(swestream, tmp_path):
    (tmp_path / "git").symlink_to(shutil.which("git"))
    swestream.env["PATH"] = str(tmp_path)
    [line] = swestream("run", "--sample", "--headless", code=1).stderr.splitlines()
    assert "Podman is not installed" in line
    assert "Podman is not installed" in swestream("doctor", code=1).stdout


def test_a_file_that_is_no_database_is_named_and_left_alone(swestream, workspace):
    workspace.database.write_text("my notes\n" * 200)
    assert "not a database" in swestream("list", code=1).stderr
    assert workspace.database.read_text() == "my notes\n" * 200


async def test_titles_stay_text_and_a_reader_may_leave_early(swestream, db):
    [first, *_] = await add_waiting(db, "o/a", 3000)
    async with db.transaction() as tx:
        await tx.run("UPDATE candidates SET title = ?", ["[/x] \x1b[31m$(id) {{ y }}\x1b]0;z\x07"])
    assert "[/x] $(id) {{ y }}\n" in swestream("show", first).stdout
    assert "No candidate has the id" in swestream("pause", first, "' OR 1 --", code=2).stderr
    with swestream.start("list") as listing:
        assert listing.stdout.readline().split()[:2] == [first, "waiting"]
        listing.stdout.close()
        assert listing.stderr.read() == ""


@pytest.mark.sandbox
def test_doctor_tries_each_limit(swestream):
    lines = {line[6:20].strip(): line.split()[0] for line in swestream("doctor").stdout.splitlines()}
    sound = ("git", "podman", "isolation", "time limit", "storage limit", "build network", "build fence")
    assert {lines[subject] for subject in sound} == {"ok"}
    limits = {lines[subject] for subject in ("memory limit", "CPU limit", "process limit", "pause")}
    assert limits <= ({"ok", "warn"} if os.geteuid() else {"ok"})


@pytest.mark.sandbox
def test_socket_serves_podman_to_a_command_and_passes_its_status_on(swestream):
    script = 'podman --url "$DOCKER_HOST" info --format "{{.Host.OS}}"; exit 7'
    assert swestream("socket", "sh", "-c", script, code=7).stdout == "linux\n"


@pytest.fixture
async def foreign_task(db):
    await made.add(db, "größe-→")


def test_u10_an_output_that_is_full_or_not_utf8_gives_no_traceback(foreign_task, swestream):
    command = [sys.executable, "-m", "swestream_tui", "list"]
    narrow = subprocess.run(command, env=swestream.env | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert narrow.returncode == 0 and b"gr\\xf6\\xdfe" in narrow.stdout
    with open("/dev/full", "w") as full:
        refused = subprocess.run(command, env=swestream.env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (refused.returncode, refused.stderr) == (2, "swestream: cannot write the output: the disk is full.\n")
