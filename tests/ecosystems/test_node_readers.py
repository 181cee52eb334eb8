"""The readers, on what the runners wrote for recorded/node/sample.js and for a file that throws as it loads."""

import importlib
import json
import re
from collections import Counter
from pathlib import Path

import pytest

from swestream_tui import shipped

RECORDED = Path(__file__).parent / "recorded/node"


@pytest.fixture
def runners(monkeypatch):
    monkeypatch.syspath_prepend(shipped.ROOT / "sandboxes/node")
    monkeypatch.syspath_prepend(shipped.ROOT / "sandboxes/shared")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return importlib.import_module("runners")


@pytest.mark.parametrize("name", ["jest-22.json", "vitest-4.json"])
def test_a_json_report(runners, name):
    results = runners.jest_report(RECORDED / name)
    assert {(Path(file).name, " > ".join(titles or ())): outcome for file, titles, outcome, *_ in results} == {
        ("broken.test.js", ""): "unloaded",
        ("sample.test.js", 'sums > adds "a" [b]'): "passed",
        ("sample.test.js", "sums > inner > adds"): "passed",
        ("sample.test.js", "sums > fails"): "failed",
        ("sample.test.js", "sums > skipped"): "skipped",
        ("sample.test.js", "sums > hangs"): "skipped",
    }
    own, counts = json.loads((RECORDED / name).read_text()), Counter(result.outcome for result in results)
    assert (counts["passed"], counts.total() - counts["unloaded"]) == (own["numPassedTests"], own["numTotalTests"])


@pytest.mark.parametrize("name", ["jest-22.json", "vitest-4.json"])
def test_a_json_report_gives_messages_with_the_projects_frames_and_seconds(runners, name):
    results = {result.name: result for result in runners.jest_report(RECORDED / name)}
    error, frame = importlib.import_module("results").tidy(results["sums > fails"].message).split("\n")
    assert error == "Error: no"
    assert "test/sample.test.js:3:61" in frame
    assert "no" in results[""].message.split()
    assert re.search("Timeout|timed out", results["sums > hangs"].message)
    assert 0 < results["sums > fails"].seconds < 1


def test_a_frame_is_kept_although_mocha_has_cut_its_folder(runners):
    kept = "Error: no\n    at Context.<anonymous> (test.js:1:9)"
    others = "\n    at new Promise (<anonymous>)\n    at /opt/project/node_modules/a/a.js:7:8 thrown"
    assert importlib.import_module("results").tidy(f"\x1b[31m{kept}{others}") == kept


def test_a_file_is_run_again_whole_if_the_filter_missed_a_test(runners):
    def filtering(job, wanted):
        for file, names in wanted.items():
            missed = names and file != "plain.js"
            yield runners.Result(file, ["a", "b"], "skipped" if missed else "failed")
            yield runners.Result(file, ["a"], "passed" if missed else "failed")
            started.append(file)

    started, wanted = [], {"plain.js": {"a > b"}, "missed.js": {"a > b"}, "parent.js": {"a"}}
    results = runners.checked(lambda *arguments: list(filtering(*arguments)))(None, wanted)
    assert [result.outcome for result in results] == ["failed"] * 6
    assert started == [*wanted, "missed.js", "parent.js"]


def test_a_title_that_is_no_text(runners, tmp_path):
    test = {"title": [2010, 1], "status": "passed"}
    (tmp_path / "report").write_text(json.dumps({"testResults": [{"name": "a.js", "assertionResults": [test]}]}))
    assert runners.jest_report(tmp_path / "report") == [("a.js", ["[2010, 1]"], "passed", "", 0)]


def test_an_empty_report_is_no_report(runners, tmp_path):
    (tmp_path / "report").touch()
    assert runners.jest_report(tmp_path / "report") is None
