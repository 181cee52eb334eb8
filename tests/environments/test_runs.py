"""Whole runs on small projects whose environment needs mending, or cannot be had."""

import pytest

from tests.agents import project

pytestmark = [pytest.mark.sandbox, pytest.mark.optional]

CONNECTS = """import socket

import pytest


@pytest.fixture(autouse=True)
def server():
    try:
        socket.create_connection(("127.0.0.1", {port})).close()
    except OSError as error:
        raise ConnectionError(f"127.0.0.1:{port}: {{error}}") from None
"""


def attempts(swestream, row):
    return [(each["stage"], each["result"], each["detail"]) for each in swestream.show(row["id"])["attempts"]]


def run(history, swestream, files, names=("first",), settings=""):
    """Each fix is run after the one before it has ended. Returns their rows."""
    project.start(history, names, files)
    swestream.env |= project.FEW_RUNS
    (swestream.workspace / "swestream.toml").write_text(settings)
    rows = []
    for name in names:
        commit = project.fix(history, name)
        rows.append(swestream.run(history.path, "--set", "engine.congested_cpu=1")[commit])
    return rows


def test_a_refused_connection_gets_its_server_and_the_neighbour_starts_with_it(history, swestream):
    first, second = run(history, swestream, {"tests/conftest.py": CONNECTS.format(port=6379)}, ("first", "second"))
    assert (first["state"], second["state"]) == ("accepted", "accepted")
    built = [
        [detail for stage, _, detail in attempts(swestream, row) if stage == "environment"] for row in (first, second)
    ]
    assert built[0] == ["built with the python-lean recipe", "built with the python-lean+redis recipe"]
    assert built[1] == built[0][1:]


def test_a_server_that_cannot_be_had_is_one_reason_and_stops_the_repository(history, swestream):
    files, settings = {"tests/conftest.py": CONNECTS.format(port=27017)}, "[environment]\ngive_up_after = 1\n"
    first, second = run(history, swestream, files, ("first", "second"), settings)
    assert first["reason"].startswith("the tests need a server on port 27017 (MongoDB): ")
    assert [stage for stage, _, _ in attempts(swestream, first)] == ["select", "environment", "tests", "environment"]
    assert second["reason"].startswith("not tried")
    assert "2 in local/project: the tests need a server on port 27017" in swestream("stats").stdout


def test_a_service_that_never_comes_up_is_one_reason(history, swestream):
    recipe = (
        '[recipes."local/project"]\ninstall.script = ""\nservices = [{kind = "redis", options = ["--colour", "x"]}]\n'
    )
    [row] = run(history, swestream, {}, settings=recipe)
    assert row["code"] == "no_environment"
    assert "redis did not come up on port 6379: it ended with status 1" in row["reason"]


def test_a_build_that_needs_an_unreachable_host_is_one_reason(history, swestream):
    """The address is a closed port on the build container's own loopback."""
    recipe = '[recipes."local/project"]\ninstall.script = "curl -sS --noproxy \'*\' http://127.0.0.1:9/kit.zip"\n'
    [row] = run(history, swestream, {}, settings=recipe)
    assert row["reason"].startswith("the build needs 127.0.0.1, which cannot be reached: the given step failed")


def test_a_suite_over_its_budget_is_run_once(history, swestream):
    files = {"tests/conftest.py": "import time\n\ntime.sleep(3600)\n"}
    [row] = run(history, swestream, files, settings="[tests]\nrun_minutes = 0.1\n")
    assert (row["code"], "tests.run_minutes" in row["reason"]) == ("timed_out", True)
    assert swestream("show", row["id"], "--log").stdout.count("[stopped at its limit") == 1


def test_a_repair_is_stopped_at_its_limit_of_disk_and_not_made_again(history, swestream):
    manifest = project.MANIFEST + 'arrays = ["scipy", "pandas"]\n'
    # Every recipe after the first is a repair, and here the first does not build.
    files = {"pyproject.toml": manifest.replace("flit_core.buildapi", "no_such_back_end")}
    first, second = run(history, swestream, files, ("first", "second"), '[environment]\nrepair_storage = "16MiB"\n')
    assert first["reason"].endswith("the python-broad recipe was stopped at environment.repair_storage (16 MiB)")
    assert second["reason"].endswith("the python-broad recipe outgrew environment.repair_storage for a neighbour")
