"""Which tests are listed, on one real run of a small history in which each change has a trap."""

from datetime import date
from types import SimpleNamespace

import pytest

from tests.support.cli import Cli
from tests.support.history import History

pytestmark = pytest.mark.sandbox
WHY = "\n\nIt gives a wrong answer for some values today, and it should give the right one for every value in the list."
OLD = """
import os
from datetime import date

import pytest

from shapes import *

def test_plain():
    assert True

@pytest.mark.parametrize("year", range(date.today().year - 5, date.today().year + 5))
def test_years(year):
    assert year

def test_until():
    assert date.today().year < {until}

def test_shaky():
    assert not (globals().get("SHAKY") and os.environ["SWESTREAM_TURN"] == "2")
"""
LEFTOVER = """
OPEN = []

def test_half():
    OPEN.append(1)
    assert half(4) == 2
    OPEN.clear()

def test_all_are_closed():
    assert not OPEN
"""
ENDLESS = "\ndef test_heap():\n    assert heap(1) == []\n\ndef test_pieces():\n    assert pieces(1) == 0\n"
CHANGES = {
    "leftover": ("def half(n):\n    return n // 2\n", LEFTOVER),
    "hang": ("def pieces(n):\n    return 0\n\ndef heap(n):\n    return []\n", ENDLESS),
    "flake": ("def twice(n):\n    return n * 2\n", "\nSHAKY = True\n\ndef test_twice():\n    assert twice(2) == 4\n"),
}
START = "def half(n):\n    return n\n\ndef pieces(n):\n    while n:\n        pass\n\ndef twice(n):\n    return n\n"
START += "\ndef heap(n):\n    return [b'x' * 2**24 for _ in iter(int, n)]\n"
LAST = "\ndef test_nothing_is_left_open():\n    assert not globals().get('OPEN')\n"
DISTANT = {
    "labels.py": "def label():\n    return 'a'\n",
    "tests/test_labels.py": "from labels import label\n\ndef test_label():\n    assert label()\n",
}
ALONE = "from labels import label\n\ndef test_label():\n    assert label() == 'b'\n"
FILE = "tests/test_shapes.py"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("validation")
    history, cli = History(folder / "project"), Cli(folder / "workspace")
    source, tests = START, OLD.format(until=date.today().year + 2)
    history.commit("Start", {"shapes.py": source, FILE: tests + LAST, **DISTANT})
    commits = {}
    for name, (fix, test) in CHANGES.items():
        source, tests = f"{source}\n{fix}", tests + test
        commits[name] = history.commit(f"Mend the {name}{WHY}", {"shapes.py": source, FILE: tests + LAST})
    alone = {"labels.py": "def label():\n    return 'b'\n", "tests/test_labels.py": ALONE}
    commits["alone"] = history.commit(f"Mend the label{WHY}", alone)
    settings = ("checks.max_hunks=0", "tests.hang_seconds=2", "validate.extra_pairs=0", "sandbox.memory=256MiB")
    rows = cli.run(history.path, *(f"--set={setting}" for setting in settings))
    return SimpleNamespace(cli=cli, **{name: cli.show(rows[commit]["id"]) for name, commit in commits.items()})


def lists(task):
    assert task["validated"], task["reason"]
    return SimpleNamespace(**task["validation"]["lists"])


def test_w1_the_whole_suite_guards_the_project(run):
    assert (run.leftover["guard"], run.leftover["suite"]["guard_share"]) == ("suite", 1)
    assert "tests/test_labels.py::test_label" in lists(run.leftover).p2p


def test_a_change_whose_affected_tests_are_all_f2p_gets_its_p2p_from_the_others(run):
    assert lists(run.alone).f2p == ["tests/test_labels.py::test_label"]
    assert f"{FILE}::test_plain" in lists(run.alone).p2p


def test_w5_tests_that_follow_the_calendar_are_in_neither_list(run):
    listed = lists(run.leftover)
    assert f"{FILE}::test_plain" in listed.p2p
    assert not [test for test in listed.p2p if "test_years" in test or "test_until" in test]


def test_w6_a_test_that_is_flaky_in_one_task_is_listed_in_none(run):
    for task in (run.leftover, run.hang, run.flake):
        assert "differs between runs" in lists(task).dropped[f"{FILE}::test_shaky"]


def test_w9_an_endless_loop_makes_a_task_with_a_short_time_limit_even_if_it_fills_the_memory(run):
    assert lists(run.hang).f2p == run.hang["validation"]["hung"] == [f"{FILE}::test_heap", f"{FILE}::test_pieces"]
    assert run.hang["validation"]["limits"]["memory"] == 2**28
    assert f"{FILE}::test_half" in lists(run.hang).p2p
    assert run.hang["labels"] == {"failure": "hang"}
    assert run.hang["validation"]["time_limit"] < run.flake["validation"]["time_limit"] == 600


def test_w13_a_test_that_fails_only_through_leftovers_is_not_f2p(run):
    assert lists(run.leftover).f2p == [f"{FILE}::test_half"]
    for old_or_new in ("test_nothing_is_left_open", "test_all_are_closed"):
        assert "only after other tests" in lists(run.leftover).dropped[f"{FILE}::{old_or_new}"]
