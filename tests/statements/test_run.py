"""Examples in real sandboxes, from the command line to the exported row."""

import json

import pytest

from swestream_tui.analysis.examples.cutting import SNAPSHOT
from swestream_tui.domain.behaviour import NOT_TOLD
from tests.statements.test_faults import FILE, FITS, FIXED, HEAD, MISSING, SOURCE

pytestmark = pytest.mark.sandbox
QUICK = ("--set=validate.pairs=1", "--set=checks.max_hunks=0")
OLD = '\n\ndef test_long():\n    assert clip("sycamore", 5) == "syca~"\n'
DIGEST = """

def test_sum():
    import hashlib

    assert hashlib.md5(clip("oak", 5).encode()[3:]).hexdigest()[:4] == "d41d"
"""


def test_t1_a_task_from_the_message_fix_refuses_its_examples_hard_coded(swestream, history, tmp_path):
    history.commit("Start", {"words.py": SOURCE, FILE: HEAD + OLD})
    fix = history.commit("fix", {"words.py": FIXED, FILE: HEAD + OLD + FITS + MISSING + DIGEST})
    name = swestream.run(history.path, *QUICK)[fix]["id"]
    task = swestream.show(name)
    text = task["statement"]["text"]
    assert (task["state"], task["assurance"], task["kept_back"]) == ("accepted", "executed", 2)
    assert task["validation"]["lists"]["dropped"] == {f"{FILE}::test_sum": f"{NOT_TOLD}: {SNAPSHOT}"}
    [shown] = [tree for tree in ("oak", "elm", "birch") if tree in text]
    assert f"is `'{shown[:4]}~'`" in text and "AttributeError" in text and "words.py" not in text

    history.git("checkout", "-q", "HEAD~")
    history.write({"words.py": FIXED.replace("len(text) <= size", f"text == {shown!r}")})
    (patch := tmp_path / "solution.patch").write_text(history.git("diff") + "\n")
    assert "test_fits" in swestream("grade", name, "--patch", patch, code=1).stdout

    rows = tmp_path / "rows.jsonl"
    swestream("export", "--output", rows, "--assurance", "executed", "--kept-back", "some")
    assert json.loads(rows.read_text())["kept_back"] == 2
    swestream("review", name, "--accept")
    assert json.loads(swestream("stats", "--json").stdout)["assurance"]["reviewed"] == 1
