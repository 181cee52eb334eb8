"""The environment agent, on a project whose tests need a program that no manifest names."""

import json

import pytest

from tests.agents import project
from tests.support.model import ModelServer, agreeable, answer, bash, error, role_of, turn_of

pytestmark = pytest.mark.sandbox

CONFTEST = "import subprocess\n\nsubprocess.run(['tally-seed'], check=True)\n"
HIDDEN_EDIT = "echo >tests/conftest.py; git update-index --assume-unchanged tests/conftest.py"
SEED = "ln -s /bin/true /usr/local/bin/tally-seed"
COMMAND = 'python -m pytest --junitxml="$REPORT/all.xml" "${TEST_FILES[@]}"'
READER = """from xml.etree import ElementTree

def read(report):
    for case in ElementTree.parse(report / "all.xml").iter("testcase"):
        yield "junit " + case.get("name"), "failed" if len(case) else "passed"
"""
AGENT = [
    bash(SEED),
    answer(reason="I mended it in my shell.", extend=True),
    answer(reason="The tests do not need it.", extend=True, install=HIDDEN_EDIT),
    answer(reason="A program is missing.", extend=True, dependencies=SEED, test_command=COMMAND, reader=READER),
]


def test_a_broken_environment_is_repaired_once_and_reused(history, swestream):
    quota = [error(429, "You exceeded your quota", code="insufficient_quota")]

    def script(request):
        if role_of(request) != "environment":
            return agreeable(request)
        return quota.pop() if quota and turn_of(request) == 1 else AGENT[turn_of(request)]

    project.start(history, ["first", "second"], {"tests/conftest.py": CONFTEST})
    swestream.env |= {**project.FEW_RUNS, "SWESTREAM_LIMITS__ATTEMPTS": "2"}
    first = project.fix(history, "first")
    with ModelServer(script) as server:
        stopped = swestream("run", "--headless", history.path, *server.flags, code=None)
        assert "the quota is spent" in stopped.stdout + stopped.stderr
        second = project.fix(history, "second")
        assert swestream.run(*server.flags)[first]["state"] == "accepted"
        row = swestream.run(history.path, *server.flags)[second]

    asked = [request for request in server.requests if role_of(request) == "environment"]
    assert list(map(turn_of, asked)) == [0, 1, 1, 2, 3], "only the refused call is made twice"
    unbuilt, altered = (message["content"] for message in asked[-1]["messages"][5::2])
    assert "It builds, but" in unbuilt
    assert "alters the repository, which no recipe may: tests/conftest.py" in altered
    shown = json.dumps(swestream.show(row["id"]))
    assert row["state"] == "accepted"
    assert "built with the repaired-" in shown
    assert "junit test_none_at_all" in shown
    assert "sent back" not in shown, "the repair is the first recipe tried"
