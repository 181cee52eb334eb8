"""The readers, on what the runners wrote for recorded/node/sample.js and for a file that throws as it loads."""

import importlib
import json
from collections import Counter
from pathlib import Path

import pytest

from swestream_tui import shipped

RECORDED = Path(__file__).parent / "recorded/node"


@pytest.fixture
def runners(monkeypatch):
    monkeypatch.syspath_prepend(shipped.ROOT / "sandboxes/node")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return importlib.import_module("runners")


@pytest.mark.parametrize("name", ["jest-22.json", "vitest-4.json"])
def test_a_json_report(runners, name):
    results = runners.jest_report(RECORDED / name)
    assert {(Path(file).name, " > ".join(titles or ())): outcome for file, titles, outcome in results} == {
        ("broken.test.js", ""): "unloaded",
        ("sample.test.js", 'sums > adds "a" [b]'): "passed",
        ("sample.test.js", "sums > inner > adds"): "passed",
        ("sample.test.js", "sums > fails"): "failed",
        ("sample.test.js", "sums > skipped"): "skipped",
        ("sample.test.js", "sums > hangs"): "skipped",
    }
    own, counts = json.loads((RECORDED / name).read_text()), Counter(outcome for *_, outcome in results)
    assert (counts["passed"], counts.total() - counts["unloaded"]) == (own["numPassedTests"], own["numTotalTests"])


def test_a_title_that_is_no_text(runners, tmp_path):
    test = {"title": [2010, 1], "status": "passed"}
    (tmp_path / "report").write_text(json.dumps({"testResults": [{"name": "a.js", "assertionResults": [test]}]}))
    assert runners.jest_report(tmp_path / "report") == [("a.js", ["[2010, 1]"], "passed")]


def test_an_empty_report_is_no_report(runners, tmp_path):
    (tmp_path / "report").touch()
    assert runners.jest_report(tmp_path / "report") is None
