"""Mending a task from the command line."""

import json

import pytest

from swestream_tui.domain.candidate import State
from swestream_tui.store import candidates, records
from tests.ui import made

OLD = "tests/test_spans.py::test_0"


@pytest.fixture
async def task(db):
    return await made.add(db, "made__spans-1", State.ACCEPTED)


@pytest.mark.sandbox
def test_a_tag_reaches_the_export_and_changes_nothing_else(task, swestream, tmp_path):
    swestream("review", task, "--tag", "parsing", "--tag", "easy", "--untag", "easy")
    swestream("export", "--output", tmp_path / "tasks.jsonl")
    row = json.loads((tmp_path / "tasks.jsonl").read_text())
    assert (json.loads(row["tags"]), row["reviewer"]) == (["parsing"], "rules")


def test_a_dropped_test_and_a_new_statement_send_the_task_to_review(task, swestream, tmp_path):
    (tmp_path / "new.md").write_bytes("\ufeffSigns are lost.\r\n\r\nKeep them, café.\r\n".encode())
    swestream("review", task, "--drop-test", OLD)
    swestream("review", task, "--statement", tmp_path / "new.md")
    shown = swestream.show(task)
    assert (shown["state"], shown["stage"], shown["review"]) == ("waiting", "review", None)
    assert (shown["statement"]["text"], shown["statement"]["author"]) == (
        "Signs are lost.\n\nKeep them, café.",
        "person",
    )
    assert shown["validation"]["lists"]["dropped"] == {OLD: "a person dropped it"}
    assert "last test of its list" in swestream("review", task, "--drop-test", OLD[:-1] + "1", code=2).stderr


async def test_an_example_is_added_and_many_are_decided_and_undone(db, task, swestream, tmp_path):
    other, new = await made.add(db, "made__spans-2"), "tests/test_spans.py::test_negative"
    assert "--example FILE" in swestream("review", task, "--add-example", new, code=2).stderr
    (tmp_path / "example.py").write_text('parse("-1h")  # -3600\n')
    swestream("review", task, "--add-example", new, "--example", tmp_path / "example.py")
    assert (await records.task(db, task)).statement.text.endswith('```python\nparse("-1h")  # -3600\n```')
    swestream("review", task, other, "--reject")
    assert (await candidates.totals(db))[State.REJECTED] == 2
    swestream("review", task, other, "--undo")
    assert [(await candidates.get(db, name)).state for name in (task, other)] == ["waiting", "held"]
