"""What pytest's failures and skips say, and running only some tests."""

import pytest

from swestream_tui.domain.outcome import Outcome
from tests.ecosystems.rig import Change
from tests.support.history import History

KINDS = """\
import time, unittest
import pytest
from shelf import parse

def test_compare():
    assert parse("2") == 3

def test_long_sides():
    assert list(range(40)) == list(range(41))

def test_raises():
    parse("x")

@pytest.fixture
def broken():
    raise OSError("no disk")

def test_set_up(broken): pass

@pytest.mark.skip(reason="needs a printer")
def test_skipped(): pass

@pytest.mark.xfail(reason="not yet")
def test_expected(): assert False

def test_slow(): time.sleep(0.05)

class Case(unittest.TestCase):
    def test_equal(self):
        self.assertEqual(parse("2"), 5)
"""
FILES = {"tests/test_kinds.py": KINDS, "tests/test_new.py": "print('COLLECTED')\nfrom shelf import absent\n"}
MESSAGES = {
    "test_compare": ("AssertionError: assert 2 == 3", "at tests/test_kinds.py:6"),
    "test_long_sides": ("AssertionError", f"left: {list(range(40))}", f"right: {list(range(41))}"),
    "test_raises": ("ValueError: invalid literal", "at shelf.py:2\nfrom tests/test_kinds.py:12"),
    "test_set_up": ("OSError: no disk", "at tests/test_kinds.py:16"),
    "test_skipped": ("needs a printer",),
    "test_expected": ("expected to fail: not yet",),
    "Case::test_equal": ("AssertionError: 2 != 5", "at tests/test_kinds.py:30"),
}


@pytest.fixture(scope="module", params=["2024-04-10", pytest.param("2018-04-10", marks=pytest.mark.optional)])
def run_tests(request, rig, tmp_path_factory):
    history = History(tmp_path_factory.mktemp("history") / "project", request.param)
    history.commit("Start", {"shelf.py": "def parse(text):\n    return int(text)\n"})
    change = Change(history, FILES | {"shelf.py": "parse = float\n"}, "python")
    image = rig.build(change)
    return lambda **options: rig.run(image, change, **options)


def test_each_result_says_why_and_how_long(run_tests):
    run = run_tests()
    for name, (start, *others) in MESSAGES.items():
        message = run.message(f"tests/test_kinds.py::{name}")
        assert message.startswith(start) and all(part in message for part in others), (message, run.output)
    unloaded = run.message("tests/test_new.py::test_any")
    assert unloaded.startswith("ImportError: cannot import name 'absent'") and unloaded.endswith("test_new.py:2")
    [slow] = [result for result in run.results if result.id.endswith("test_slow")]
    assert (slow.outcome, slow.message) == (Outcome.PASSED, "") and slow.seconds >= 0.05


def test_only_the_files_of_the_chosen_tests_are_collected(run_tests):
    run = run_tests(only=["tests/test_kinds.py::test_slow"])
    assert (run.outcomes, run.unloaded) == ({"tests/test_kinds.py::test_slow": Outcome.PASSED}, ())
    assert "1 passed" in run.output and "failed" not in run.output and "COLLECTED" not in run.output
    nothing = run_tests(only=[])
    assert (nothing.results, nothing.unloaded, nothing.output.strip()) == ((), (), "")
