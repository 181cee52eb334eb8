"""Exports that were given a name, and each task as it stood in them."""

import json
import zlib
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass

from swestream_tui.domain.errors import InputError
from swestream_tui.store.database import Reader, Transaction

Digests = dict[str, str]
"""A digest of each field of a task, by the field's name."""


@dataclass(frozen=True)
class Release:
    name: str
    terms: str
    """The options that decided what it holds, as JSON."""
    card: str
    changes: str
    """The list of changes that was written with it, if it was made with --changed-since."""


async def get(db: Reader, name: str) -> Release | None:
    row = await db.row("SELECT * FROM releases WHERE name = ?", (name,))
    return Release(**row) if row else None


async def names(db: Reader) -> list[str]:
    return [row["name"] for row in await db.rows("SELECT name FROM releases ORDER BY rowid")]


async def ids(db: Reader, name: str) -> list[str]:
    return [row[0] for row in await db.rows("SELECT candidate_id FROM released WHERE release = ? ORDER BY 1", (name,))]


async def digests(db: Reader, name: str, candidate_id: str) -> Digests | None:
    text = await db.value("SELECT digests FROM released WHERE release = ? AND candidate_id = ?", (name, candidate_id))
    return json.loads(text) if text else None


async def rows(db: Reader, name: str) -> AsyncIterator[bytes]:
    """What was written for each task, in order, with a page in memory at a time."""
    sql = "SELECT * FROM released WHERE release = ? AND candidate_id > ? AND row NOT NULL ORDER BY candidate_id"
    last = ""
    while page := await db.rows(f"{sql} LIMIT 100", (name, last)):
        for row in page:
            yield zlib.decompress(row["row"])
        last = page[-1]["candidate_id"]


async def add(tx: Transaction, release: Release, written: Iterable[tuple[str, Digests, bytes]]) -> None:
    if not await tx.run("INSERT OR IGNORE INTO releases VALUES (:name, :terms, :card, :changes)", vars(release)):
        raise InputError(f"Another export has just made the release {release.name}.")
    for name, fields, row in written:
        await tx.run(
            "INSERT INTO released VALUES (?, ?, ?, ?)", (release.name, name, json.dumps(fields), zlib.compress(row))
        )


async def carry_over(tx: Transaction, earlier: str, later: str, withdrawn: Iterable[str]) -> None:
    """A release of changes also stands for the earlier release's tasks that it neither replaced nor withdrew."""
    await tx.run(
        "INSERT OR IGNORE INTO released SELECT ?, candidate_id, digests, NULL FROM released"
        " WHERE release = ? AND candidate_id NOT IN (SELECT value FROM json_each(?))",
        (later, earlier, json.dumps(list(withdrawn))),
    )
