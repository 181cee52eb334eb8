import shutil
import sqlite3
from types import SimpleNamespace

import psutil
import pytest

from swestream_tui.domain.errors import Fatal, InputError
from swestream_tui.store import candidates, runs
from swestream_tui.store.database import SCHEMA, open_database
from swestream_tui.workspace import Workspace
from tests.support.waiting import add_waiting


@pytest.fixture
def later_schema(tmp_path):
    def with_next(sql):
        folder = shutil.copytree(SCHEMA, tmp_path / "schema")
        step = folder / str(len(list(folder.iterdir())) + 1)
        step.mkdir()
        (step / "next.sql").write_text(sql)
        return folder

    return with_next


async def test_a_migration_keeps_the_data_and_an_older_release_then_refuses_it(db, workspace, later_schema):
    ids = await add_waiting(db, "o/a", 3)
    schema = later_schema("ALTER TABLE repos ADD stars INTEGER;\nUPDATE repos SET stars = 7;\n")
    async with open_database(workspace.database, schema=schema) as newer:
        assert [each.id async for each in candidates.every(newer)] == ids
        assert (await newer.value("SELECT stars FROM repos"), await newer.value("PRAGMA journal_mode")) == (7, "wal")
    with pytest.raises(Fatal, match="Upgrade SWE-Stream"):
        async with open_database(workspace.database):
            pass


async def test_a_migration_that_fails_changes_nothing(db, workspace, later_schema):
    ids = await add_waiting(db, "o/a", 1)
    with pytest.raises(sqlite3.OperationalError):
        async with open_database(workspace.database, schema=later_schema("DELETE FROM candidates;\nNONSENSE;\n")):
            pass
    async with open_database(workspace.database) as same:
        assert [each.id async for each in candidates.every(same)] == ids


async def test_a_full_disk_is_a_clear_stop_that_loses_nothing(db):
    ids = await add_waiting(db, "o/a", 2)
    async with db.transaction() as tx:
        await tx.rows("PRAGMA max_page_count = 1")  # SQLite then answers as it does on a full disk.
    with pytest.raises(Fatal, match="disk is full"):
        async with db.transaction() as tx:
            await tx.run("DELETE FROM candidates")
            await runs.record(tx, "engine", "x" * 10**6)
    assert [each.id async for each in candidates.every(db)] == ids
    assert await db.value("PRAGMA integrity_check") == "ok"


async def test_p14_an_old_sqlite_or_a_network_folder_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(Fatal, match=r"3\.35 is needed"):
        async with open_database(tmp_path / "swestream.db"):
            pass
    mounts = [SimpleNamespace(mountpoint="/", fstype="ext4"), SimpleNamespace(mountpoint=str(tmp_path), fstype="nfs4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    with pytest.raises(InputError, match="is on nfs4"):
        Workspace.at(tmp_path / "run").create()
    assert not list(tmp_path.iterdir())
