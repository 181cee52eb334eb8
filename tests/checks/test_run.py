"""G1, G2 and G6, `grade` and `verify`, on one real run of a small history."""

import json
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace

import pytest

from swestream_tui.sandbox.service import podman_command
from tests.support.cli import Cli
from tests.support.history import History

pytestmark = pytest.mark.sandbox

MANIFEST = """\
[build-system]
requires = ["flit_core<4"]
build-backend = "flit_core.buildapi"

[project]
name = "stats"
version = "1.0"
description = "Means"
"""
GAP = "".join(f"# {number}\n" for number in range(9))
OLD = f"def mean(values):\n    return sum(values) / len(values)\n{GAP}DIGITS = 2\n"
NEW = f"""\
class EmptyGroup(ValueError):
    pass
def _is_empty(values):
    return not values
def mean(values):
    if _is_empty(values):
        raise EmptyGroup("a mean needs at least one value")
    return sum(values) / len(values)
{GAP}DIGITS = 3
"""
TESTS = """\
import pytest, stats

def test_refuses_nothing():
    with pytest.raises(stats.EmptyGroup, match="needs at least one"):
        stats.mean([])

def test_helper():
    assert stats._is_empty([])
"""
MESSAGE = "Refuse the mean of an empty group (#1)\n\nIt raises ZeroDivisionError today, which tells a user nothing."
PRIVATE = "Halve values (#2)\n\nReports about large groups should show half of each value, rounded down to an integer."
TASK, HELD = "local__project-1", "local__project-2"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    history, cli = History(folder / "project"), Cli(folder / "workspace")
    old_test = "from stats import mean\n\ndef test_two():\n    assert mean([1, 3]) == 2\n"
    history.commit("Start", {"pyproject.toml": MANIFEST, "stats/__init__.py": OLD, "tests/test_mean.py": old_test})
    history.commit(MESSAGE, {"stats/__init__.py": NEW, "tests/test_empty.py": TESTS})
    halves = f"{old_test}\ndef test_half():\n    import stats\n    assert stats._half(3) == 1\n"
    history.commit(
        PRIVATE, {"stats/__init__.py": f"{NEW}def _half(n):\n    return n // 2\n", "tests/test_mean.py": halves}
    )
    cli("run", "--headless", history.path, "--set", "exclude.licences_other_than=permissive")
    excluded = cli.show(TASK)
    cli("run", "--headless", "--set", "validate.pairs=1")
    return SimpleNamespace(cli=cli, excluded=excluded, task=cli.show(TASK), patch=folder / "solution.patch")


def test_an_excluded_change_is_rejected_until_the_exclusion_is_lifted(run):
    assert (run.excluded["state"], run.excluded["code"]) == ("rejected", "excluded")
    assert "its licence is unknown" in run.excluded["reason"]
    assert run.task["validated"]


def test_public_names_are_given_and_a_test_of_a_private_one_is_dropped(run):
    assert run.task["state"] == "accepted", run.task["reason"]
    statement, lists = run.task["statement"]["text"], run.task["validation"]["lists"]
    assert "`class EmptyGroup(ValueError)`" in statement and "`a mean needs at least one value`" in statement
    assert "_is_empty" not in statement
    assert lists["f2p"] == ["tests/test_empty.py::test_refuses_nothing"]
    assert "private name" in lists["dropped"]["tests/test_empty.py::test_helper"]


def test_a_task_that_rests_on_a_private_name_is_held(run):
    held = run.cli.show(HELD)
    assert (held["state"], held["code"]) == ("held", "unfair")
    assert "`_half`" in held["reason"]


def test_a_hunk_that_no_test_notices_is_recorded(run):
    strength = run.task["evidence"]["strength"]
    assert (strength["tried"], strength["mutants"]) == (2, 2)
    assert run.task["strength"] == (3 - len(strength["survivors"])) / 4
    page = run.cli("show", TASK).stdout
    assert "weak tests: the tests notice 1 of 2 hunks" in page and "+DIGITS = 3" in page


def test_a_solution_with_its_own_helper_is_resolved_as_an_editor_saved_it(run):
    solution = run.task["change"]["fix"].replace("_is_empty", "_lacks_values")
    run.patch.write_bytes(b"\xef\xbb\xbf" + solution.rstrip("\n").replace("\n", "\r\n").encode())
    assert run.cli("grade", TASK, "--patch", run.patch).stdout == "resolved: 1 of 1 F2P and 1 of 1 P2P tests passed\n"


def test_an_empty_patch_is_not_resolved_and_hidden_tests_of_new_files_leave_the_rest_working(run):
    run.patch.write_text("")
    graded = json.loads(run.cli("grade", TASK, "--patch", run.patch, "--json", code=1).stdout)
    assert graded["f2p"] == {"tests/test_empty.py::test_refuses_nothing": "failed"}
    assert graded["p2p"] == {"tests/test_mean.py::test_two": "passed"}


def test_a_patch_that_half_applies_is_not_graded(run):
    run.patch.write_text(run.task["change"]["fix"].replace("-DIGITS = 2", "-DIGITS = 9"))
    assert "the patch does not apply" in run.cli("grade", TASK, "--patch", run.patch, code=2).stderr


def test_w25_a_patch_that_is_no_diff_is_told_from_a_failed_sandbox(run):
    run.patch.write_text("I could not solve this.\n")
    said = json.loads(run.cli("grade", TASK, "--patch", run.patch, "--json", code=2).stdout)
    assert (said["resolved"], said["error"]) == (None, "bad_patch")


def test_a_wrong_id_or_file_is_named(run):
    assert "No candidate has the id" in run.cli("verify", "nothing", code=2).stderr
    assert "Cannot read" in run.cli("grade", TASK, "--patch", run.patch.parent, code=2).stderr


def test_verify_rebuilds_a_lost_image_and_flags_a_task_that_no_longer_holds(run):
    def alter(part, path, value):
        with closing(sqlite3.connect(run.cli.workspace / "swestream.db")) as db, db:
            sql = "UPDATE parts SET value = json_set(value, ?, ?) WHERE candidate_id = ? AND name = ?"
            db.execute(sql, (path, value, TASK, part))

    # Other tests may share the image, so the task is pointed at one that does not exist.
    lost = f"localhost/swestream/task:lost-{run.cli.workspace.parent.name}-{id(run)}"
    alter("environment", "$.image", lost)
    assert run.cli("verify").stdout == f"ok       {TASK}\n1 of 1 task verified.\n"
    alter("validation", "$.lists.f2p[0]", "tests/test_mean.py::test_two")
    assert "1 F2P test no longer failed before the fix" in run.cli("verify", code=1).stdout
    subprocess.run([*podman_command(), "untag", lost, lost], check=True)
    flagged = run.cli.show(TASK)
    assert (flagged["state"], flagged["code"]) == ("held", "no_longer_holds")
    assert [each["check"] for each in flagged["review"]["findings"] if not each["passed"]] == ["verify"]
