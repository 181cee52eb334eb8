"""Connections, transactions and migrations."""

import asyncio
import os
import sqlite3
import time
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from typing import Any

import aiosqlite

from swestream_tui.domain.errors import DiskFull, Fatal

SCHEMA = Path(__file__).parent / "schema"
"""Folder N holds the SQL that takes a database from version N - 1 to N. A released folder never changes."""
OLDEST_SQLITE = (3, 35)
"""The first with RETURNING."""

Parameters = Sequence[Any] | Mapping[str, Any]


class Reader:
    def __init__(self, connection: aiosqlite.Connection, clock: Callable[[], float]) -> None:
        self._connection = connection
        self.clock = clock

    async def rows(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with _explained():
            return list(await self._connection.execute_fetchall(sql, parameters))

    async def row(self, sql: str, parameters: Parameters = ()) -> sqlite3.Row | None:
        return next(iter(await self.rows(sql, parameters)), None)

    async def value(self, sql: str, parameters: Parameters = ()) -> Any:
        row = await self.row(sql, parameters)
        return row[0] if row else None


class Transaction(Reader):
    async def run(self, sql: str, parameters: Parameters = ()) -> int:
        """Returns the number of rows changed."""
        return (await self._connection.execute(sql, parameters)).rowcount

    async def run_many(self, sql: str, rows: Sequence[Parameters]) -> None:
        await self._connection.executemany(sql, rows)


class Database(Reader):
    """Reads see only what is committed: they have a connection of their own."""

    def __init__(self, reader: aiosqlite.Connection, writer: aiosqlite.Connection, clock: Callable[[], float]) -> None:
        super().__init__(reader, clock)
        self._writer = writer
        self._turn = asyncio.Lock()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        async with self._turn:
            with _explained():
                try:
                    await self._writer.execute("BEGIN IMMEDIATE")
                    yield Transaction(self._writer, self.clock)
                    await self._writer.commit()
                except BaseException:
                    await self._writer.rollback()
                    raise


@asynccontextmanager
async def open_database(
    path: Path, clock: Callable[[], float] = time.time, schema: Path = SCHEMA
) -> AsyncIterator[Database]:
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        raise Fatal(
            f"This Python has SQLite {sqlite3.sqlite_version}, and {'.'.join(map(str, OLDEST_SQLITE))} is needed."
            " Use a Python with a newer one, such as uv's or conda-forge's."
        )
    async with _connect(path) as writer, _connect(path) as reader:
        database = Database(reader, writer, clock)
        await _migrate(database, path, schema)
        yield database


@asynccontextmanager
async def _connect(path: Path) -> AsyncIterator[aiosqlite.Connection]:
    with _explained():
        address = path.absolute().as_uri()
        if read_only := path.exists() and not (os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)):
            # SQLite cannot make its log's files here. With no log, the database file holds everything.
            address += "?mode=ro" if Path(f"{path}-wal").exists() else "?immutable=1"
        async with aiosqlite.connect(address, uri=True, isolation_level=None, timeout=60) as connection:
            connection.row_factory = sqlite3.Row
            if not read_only:
                await connection.executescript(
                    "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON"
                )
            yield connection


async def _migrate(database: Database, path: Path, schema: Path) -> None:
    latest = max(int(folder.name) for folder in schema.iterdir())
    if await database.value("PRAGMA user_version") == latest:
        return
    async with database.transaction() as tx:
        version = await tx.value("PRAGMA user_version")
        if version > latest:
            raise Fatal(f"{path} has format {version}, and this release reads up to {latest}. Upgrade SWE-Stream.")
        for step in range(version + 1, latest + 1):
            for file in sorted((schema / str(step)).glob("*.sql")):
                for statement in _statements(file.read_text(encoding="utf-8")):
                    await tx.run(statement)
        await tx.run(f"PRAGMA user_version = {latest}")


def _statements(script: str) -> Iterator[str]:
    """`executescript` would commit the migration's transaction, so statements run one by one."""
    statement = ""
    for line in script.splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        kinds = ("FULL", "IOERR", "CANTOPEN", "READONLY", "CORRUPT", "NOTADB", "BUSY")
        kind = getattr(error, "sqlite_errorname", "").removeprefix("SQLITE_")
        if not kind.startswith(kinds):
            raise
        failure = DiskFull if kind == "FULL" else Fatal
        raise failure(f"The workspace's database cannot be used: {error}. Mend that, then run again.") from error
