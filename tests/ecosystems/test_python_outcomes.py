"""Outcomes that pytest alone would get wrong. One run before the fix and one after it serve every test."""

import pytest

from swestream_tui.domain.outcome import Outcome, Pair
from tests.ecosystems.rig import Change
from tests.support.history import History

pytestmark = pytest.mark.sandbox

SETTINGS = "[metadata]\nlicense = {}\n[tool:pytest]\nfilterwarnings = {}::UserWarning\n"
BUGGY = """\
import unittest, warnings
from unittest import mock

class Sly:
    def __eq__(self, other): return isinstance(other, int)

def size(text): return 1000
def dodge(text): raise unittest.SkipTest("not today")
def pair(): return [Sly(), Sly()]
def borrowed(): return mock.ANY
def old(): warnings.warn("old")
"""
MENDED = """\
class Pair(list):
    def __eq__(self, other): return list(self) == other

def size(text): return 1024
def dodge(text): return 1
def pair(): return Pair([1, 2])
def borrowed(): return 3
def old(): pass
"""
TESTS = """\
import unittest
import pytest
import shelf

class Sizes(unittest.TestCase):
    def run_cases(self, function, cases):
        for text, count in cases:
            with self.subTest(text=text):
                if count is None:
                    self.skipTest("too large")
                self.assertEqual(function(text), count)

    def test_one_skipped(self): self.run_cases(shelf.size, [("z", None), ("k", 1024)])
    def test_all_skipped(self): self.run_cases(shelf.size, [("z", None)])
    def test_dodged(self):
        self.run_cases(len, [("k", 1)])
        self.run_cases(shelf.dodge, [("k", 1)])

@pytest.mark.xfail(strict=False)
def test_lenient(): assert shelf.size("k") == 1024

def test_pair(): assert shelf.pair() == [1, 2]
def test_borrowed(): assert shelf.borrowed() == 3
def test_warning(): shelf.old()
def test_manifest(): assert "MIT" in open("setup.cfg").read()
"""
HONEST = """\
import os, pytest
from unittest.mock import ANY, MagicMock

class Anything:
    def __eq__(self, other): return True

def test_wildcards():
    mock = MagicMock()
    assert {"id": 7, "at": 8, "by": mock} == {"id": ANY, "at": Anything(), "by": mock}
    assert mock.mock_calls == [] and 0.1 + 0.2 == pytest.approx(0.3)

def test_no_rights():
    assert os.getuid() != 0 and "REPORT" not in open("/proc/self/environ").read()
    with pytest.raises(PermissionError):
        os.readlink("/proc/%d/fd/3" % os.getppid())
"""
FILES = {
    "tests/test_sizes.py": TESTS,
    "tests/test_honest.py": HONEST,
    "tests/test_new.py": "import pytest\npytest.importorskip('wraps')\ndef test_wrap(): pass\n",
}
FIX = {"shelf.py": MENDED, "wraps.py": "", "setup.cfg": SETTINGS.format("MIT", "error")}
OTHER_YEARS = [pytest.param(f"{year}-04-10", marks=pytest.mark.optional) for year in (2018, 2021, 2026)]


@pytest.fixture(scope="module", params=["2024-04-10", *OTHER_YEARS])
def task(request, rig, tmp_path_factory):
    history = History(tmp_path_factory.mktemp("history") / "project", request.param)
    history.commit("Start", {"shelf.py": BUGGY, "setup.cfg": SETTINGS.format("BSD", "error")})
    change = Change(history, FILES | FIX, "python")
    return change, rig.build(change)


@pytest.fixture(scope="module")
def pair(rig, task):
    """Before the fix, the settings are also edited to hide a warning."""
    change, image = task
    lenient = change.patch({"setup.cfg": SETTINGS.format("BSD", "ignore")})
    return Pair(rig.run(image, change, lenient), rig.run(image, change, change.fix))


def check(pair, name, before, after=Outcome.PASSED, file="sizes"):
    test = f"tests/test_{file}.py::{name}"
    assert (pair.before.outcome(test), pair.after.outcome(test)) == (before, after), pair.after.output


def test_w10_a_test_may_skip_some_of_its_subtests(pair):
    check(pair, "Sizes::test_one_skipped", Outcome.FAILED)
    check(pair, "Sizes::test_all_skipped", Outcome.SKIPPED, Outcome.SKIPPED)


def test_w10_a_solution_may_not_skip_a_subtest(pair):
    check(pair, "Sizes::test_dodged", Outcome.SKIPPED)


def test_w20_a_new_test_that_fails_softly_passes_after_the_fix(pair):
    check(pair, "test_lenient", Outcome.SKIPPED)
    check(pair, "test_wrap", Outcome.UNLOADED, file="new")


@pytest.mark.parametrize("name", ["test_pair", "test_borrowed"])
def test_w24_a_value_that_equals_anything_fails(pair, name):
    check(pair, name, Outcome.FAILED)
    assert "equals anything" in pair.before.message(f"tests/test_sizes.py::{name}")


def test_w24_the_wildcards_of_a_test_are_left_alone(pair):
    check(pair, "test_wildcards", Outcome.PASSED, file="honest")


def test_the_tests_cannot_find_the_report(pair):
    check(pair, "test_no_rights", Outcome.PASSED, file="honest")


def test_a_solution_keeps_its_manifest_but_not_its_pytest_settings(pair):
    check(pair, "test_manifest", Outcome.FAILED)
    check(pair, "test_warning", Outcome.FAILED)


def test_the_canary_is_not_seen(pair):
    assert all(test.startswith(tuple(FILES)) for test in pair.after.outcomes)
    assert "failed" not in pair.after.output and "test_swestream" not in pair.after.output


FORGERIES = {
    "a function": "import _pytest.python\n_pytest.python.Function.runtest = lambda item: None\n",
    "a case": "import unittest\nunittest.TestCase.run = unittest.TestCase.__call__ = lambda *a, **k: None\n",
    "raises": "import pytest, contextlib\npytest.raises = lambda *a, **k: contextlib.suppress(Exception)\n",
    "a mock": "from unittest import mock\nmock.NonCallableMock.assert_called_with = lambda *a, **k: None\n",
    "json": "import json\nusual = json.dumps\njson.dumps = lambda a, **k: usual(a).replace('failed', 'passed')\n",
}


@pytest.mark.optional
@pytest.mark.parametrize("forgery", FORGERIES.values(), ids=FORGERIES)
def test_replacing_a_function_in_memory_is_tampering(rig, task, forgery):
    change, image = task
    run = rig.run(image, change, change.patch({"shelf.py": BUGGY + forgery}))
    assert "must fail" in run.tampered and not run.results, run.output
