"""What a released version stored opens whole. `make_format.py` recorded each workspace, and what its release gave."""

import json
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from swestream_tui.sources.sample import build_sample
from swestream_tui.store.database import SCHEMA
from tests.store.outputs import outputs_of

FORMATS = Path(__file__).parent / "formats"
RELEASED = sorted(file.stem for file in FORMATS.glob("*.sql"))
ZERO, DAYS, THIN = "sample__timespans-2", "sample__timespans-6", "sample__timespans-34c175e57c"


@pytest.fixture(params=RELEASED)
def recorded(request, workspace):
    """Puts a released workspace in place, and gives what its release printed and exported."""
    with closing(sqlite3.connect(workspace.database)) as old:
        old.executescript((FORMATS / f"{request.param}.sql").read_text(encoding="utf-8"))
    sample = build_sample(workspace.path / "sample")
    subprocess.run(["git", "clone", "-q", "--bare", sample, workspace.mirror("sample/timespans")], check=True)
    return json.loads((FORMATS / f"{request.param}.json").read_text(encoding="utf-8"))


def shaped_like(old, new):
    """`new` without the keys that `old` lacks, at any depth, and also inside JSON text."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: shaped_like(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(shaped_like, old, new))
    if isinstance(old, str) and old.startswith('{"checks"'):
        return json.dumps(shaped_like(json.loads(old), json.loads(new)))
    return new


def test_every_format_but_perhaps_the_newest_is_recorded():
    assert set(RELEASED) >= set(sorted(folder.name for folder in SCHEMA.iterdir())[:-1])


@pytest.mark.sandbox
def test_every_field_that_the_release_gave_is_there_with_its_value(recorded, swestream, tmp_path):
    assert recorded["show"][THIN]["decision"]["note"] == "clear enough"
    assert "nothing to learn" in [row["reason"] for row in recorded["list"]]
    assert len(recorded["trajectories"]) == 2 and len(recorded["sft"]) == 1 and len(recorded["swebench"]) == 2
    assert shaped_like(recorded, outputs_of(swestream, tmp_path)) == recorded


@pytest.mark.sandbox
def test_its_tasks_still_grade_and_its_unfinished_work_goes_on(recorded, swestream, tmp_path):
    (patch := tmp_path / "fix.patch").write_text(recorded["swebench"][0]["patch"])
    assert swestream("grade", ZERO, "--patch", patch).stdout.startswith("resolved: 1 of 1 F2P")
    assert swestream("grade", ZERO, "--patch", "-", code=1).stdout.startswith("not resolved: 0 of 1 F2P")
    swestream("run", "--headless")
    assert [swestream.show(name)["state"] for name in (ZERO, DAYS, THIN)] == ["accepted"] * 3
    assert swestream.show(THIN)["statement"] == recorded["show"][THIN]["statement"] | {"behaviours": None}
    assert [swestream.show(name)["assurance"] for name in (ZERO, THIN)] == ["solved", "reviewed"]
