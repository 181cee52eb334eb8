"""Rows as Parquet, and the Hub's layout. tests/export/test_peers.py puts both to the real `datasets`."""

import json
from dataclasses import replace

import pyarrow.parquet
import pytest

from swestream_tui.domain.errors import InputError
from swestream_tui.export import ExportRequest, Format, TaskFilters, export, parquet
from swestream_tui.store import decisions, records
from tests.export.tasks import DAYS, ZERO, contents, revise, rows_of

pytestmark = pytest.mark.usefixtures("without_podman")


@pytest.fixture
def write(workspace, settings, tmp_path):
    async def written(form, name, **options):
        return (await export(workspace, settings, ExportRequest(form, tmp_path / name, **options))).output

    return written


@pytest.mark.parametrize("form", [Format.SWEBENCH, Format.SCALE_SWE])
async def test_parquet_holds_the_rows_of_jsonl(db, write, form):
    statement = (await records.task(db, ZERO)).statement
    await revise(db, ZERO, statement=replace(statement, text="caf\u00e9 \U0001f600 \\ud800 \0"))
    rows = rows_of(await write(form, "tasks.jsonl"))
    assert pyarrow.parquet.read_table(await write(form, "tasks.parquet")).to_pylist() == rows
    assert rows[0]["problem_statement"] == "caf\u00e9 \U0001f600 \\ud800 \0"


async def test_a_release_in_the_hubs_layout_is_written_again_byte_for_byte(db, write):
    first = contents(await write(Format.HUB, "hub", release="v1"))
    assert sorted(first) == [".swestream-export", "README.md", "data/train-00000.parquet"]
    assert b"  - split: train\n    path: data/train-*\n---" in first["README.md"]
    assert b"split.test_share = 0.1" in first["README.md"]
    await decisions.reject(db, DAYS, "unfair")
    assert contents(await write(Format.HUB, "hub", release="v1")) == first
    nothing_new = await write(Format.SWEBENCH, "new.parquet", changed_since="v1")
    assert pyarrow.parquet.read_table(nothing_new).num_rows == 0


def test_p18_a_column_of_empty_lists_keeps_its_type_in_every_file_of_every_split(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet, "GROUP_BYTES", 1)
    monkeypatch.setattr(parquet, "GROUPS_A_FILE", 2)
    rows = [{"id": n, "split": "train" if n else "test", "PASS_TO_PASS": ["t"] * (n // 5)} for n in range(6)]
    (lines := tmp_path / "rows").write_text("".join(json.dumps(row) + "\n" for row in rows))
    parquet.write_hub(lines, tmp_path)
    tables = [pyarrow.parquet.read_table(file) for file in sorted(tmp_path.glob("data/*"))]
    assert [table.num_rows for table in tables] == [1, 2, 2, 1]
    assert pyarrow.concat_tables(tables).to_pylist() == rows


def test_trajectories_are_not_written_as_parquet(tmp_path):
    with pytest.raises(InputError, match="Parquet does not apply to the sft format"):
        ExportRequest(Format.SFT, tmp_path / "sft.parquet", TaskFilters())
