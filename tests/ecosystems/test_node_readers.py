"""The readers, on what the runners wrote for recorded/node/sample.js and for a file that throws as it loads."""

import importlib
import json
import re
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest

from swestream_tui import shipped

RECORDED = Path(__file__).parent / "recorded/node"


def recorded(name):
    return json.loads((RECORDED / name).read_text())


@pytest.fixture
def runners(monkeypatch):
    monkeypatch.syspath_prepend(shipped.ROOT / "sandboxes/node")
    monkeypatch.syspath_prepend(shipped.ROOT / "sandboxes/shared")
    monkeypatch.setattr("sys.dont_write_bytecode", True)
    return importlib.import_module("runners")


@pytest.mark.parametrize("name", ["jest-22.json", "vitest-4.json"])
def test_a_json_report(runners, name):
    results = runners.jest_report(recorded(name)["testResults"])
    assert {(Path(file).name, " > ".join(titles or ())): outcome for file, titles, outcome, *_ in results} == {
        ("broken.test.js", ""): "unloaded",
        ("sample.test.js", 'sums > adds "a" [b]'): "passed",
        ("sample.test.js", "sums > inner > adds"): "passed",
        ("sample.test.js", "sums > fails"): "failed",
        ("sample.test.js", "sums > skipped"): "skipped",
        ("sample.test.js", "sums > hangs"): "skipped",
    }
    own, counts = recorded(name), Counter(result.outcome for result in results)
    assert (counts["passed"], counts.total() - counts["unloaded"]) == (own["numPassedTests"], own["numTotalTests"])


@pytest.mark.parametrize("name", ["jest-22.json", "vitest-4.json"])
def test_a_json_report_gives_messages_with_the_projects_frames_and_seconds(runners, name):
    results = {result.name: result for result in runners.jest_report(recorded(name)["testResults"])}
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


def test_a_title_that_is_no_text(runners):
    test = {"title": [2010, 1], "status": "passed"}
    assert runners.jest_report([{"name": "a.js", "assertionResults": [test]}]) == [
        ("a.js", ["[2010, 1]"], "passed", "", 0)
    ]


def test_an_empty_record_is_no_report(runners):
    record = runners.Record()
    Path(record.path).unlink()
    assert runners.reported(record.entries()) == ([], [])


def test_a_line_that_the_reporter_did_not_sign_is_tampering(runners):
    record = runners.Record()
    with open(record.path, "a") as file:
        file.write('0 {"finished": true}\n')
    Path(record.path).unlink()
    with pytest.raises(importlib.import_module("record").Tampered):
        record.entries()


def test_w1_thousands_of_files_are_batched_and_one_that_crashes_is_run_alone(runners):
    def crashing(job, wanted):
        sizes.append(len(wanted))
        if "7" in wanted:
            return [], [{"at": "7"}]
        return [runners.Result(file, ["a"], "passed") for file in wanted], [{"finished": True}]

    sizes, files = [], list(map(str, range(3000)))
    results = runners.together(crashing)(SimpleNamespace(text="Error: no"), dict.fromkeys(files))
    assert {result.file: result.outcome for result in results} == dict.fromkeys(files, "passed") | {"7": "unloaded"}
    assert sizes == [200, 1, 199, *[200] * 14]
