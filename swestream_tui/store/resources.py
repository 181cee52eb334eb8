"""Resource profiles, working recipes and the images that this workspace built."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from swestream_tui.domain.candidate import Candidate, StageName
from swestream_tui.domain.task import Dossier
from swestream_tui.store import candidates, meta
from swestream_tui.store.database import Database, Reader, Transaction


@dataclass(frozen=True)
class StoredImage:
    name: str
    parent: str
    kind: str
    size: int
    used_at: float


async def profile(db: Reader, repo: str, stage: StageName) -> tuple[float, int]:
    """The CPUs and memory that this stage has been found to need, or zeros."""
    row = await db.row("SELECT cpus, memory FROM profiles WHERE repo = ? AND stage = ?", (repo, stage))
    return (row["cpus"], row["memory"]) if row else (0, 0)


async def raise_profile(tx: Transaction, repo: str, stage: StageName, cpus: float = 0, memory: int = 0) -> None:
    await tx.run(
        "INSERT INTO profiles VALUES (?, ?, ?, ?)"
        " ON CONFLICT DO UPDATE SET cpus = max(cpus, excluded.cpus), memory = max(memory, excluded.memory)",
        (repo, stage, cpus, memory),
    )


async def nearest_validated(db: Reader, candidate: Candidate) -> Dossier:
    """The dossier of the repository's validated change that is closest in time. It is empty if there is none."""
    name = await db.value(
        "SELECT id FROM candidates WHERE repo = ? AND validated AND language = ? ORDER BY abs(merged_at - ?) LIMIT 1",
        (candidate.repo, candidate.language, candidate.merged_at),
    )
    return await candidates.dossier(db, name) if name else Dossier()


async def nearest_p2p(db: Reader, candidate: Candidate, most: int) -> list[list[str]]:
    """The P2P lists of the repository's other validated changes that are closest in time."""
    rows = await db.rows(
        """SELECT json_extract(value, '$.lists.p2p') FROM parts WHERE name = 'validation' AND candidate_id IN (
               SELECT id FROM candidates WHERE repo = ? AND validated AND language = ? AND id != ?
               ORDER BY abs(merged_at - ?) LIMIT ?)""",
        (candidate.repo, candidate.language, candidate.id, candidate.merged_at, most),
    )
    return [json.loads(row[0]) for row in rows]


async def add_image(db: Database, name: str, parent: str, kind: str, size: int) -> None:
    async with db.transaction() as tx:
        await tx.run("INSERT OR REPLACE INTO images VALUES (?, ?, ?, ?, ?)", (name, parent, kind, size, tx.clock()))


async def drop_image(db: Database, name: str) -> None:
    async with db.transaction() as tx:
        await tx.run("DELETE FROM images WHERE name = ?", (name,))


async def image_bytes(db: Reader) -> int:
    return int(await db.value("SELECT total(size) FROM images"))


async def image_sizes(db: Reader, names: Sequence[str]) -> dict[str, int]:
    """Of those images that this workspace has finished building."""
    sql = "SELECT name, size FROM images WHERE size > 0 AND name IN (SELECT value FROM json_each(?))"
    return {row["name"]: row["size"] for row in await db.rows(sql, (json.dumps(names),))}


async def ahead(db: Reader) -> dict[str, list[int]]:
    """What the engine's survey last found: by repository, the bytes of shared layers that each next candidate adds."""
    return dict(json.loads(await meta.get(db, "ahead") or "{}"))


async def set_ahead(db: Database, by_repo: Mapping[str, list[int]]) -> None:
    async with db.transaction() as tx:
        await meta.put(tx, "ahead", json.dumps(by_repo) if by_repo else "")


async def spare_images(db: Reader) -> list[tuple[StoredImage, bool]]:
    """Images that nothing is built on and no unfinished candidate needs, each with whether a task uses it.

    Those that no task uses come first, then the oldest.
    """
    rows = await db.rows(
        """WITH users AS MATERIALIZED (
               SELECT json_extract(value, '$.image') AS image, max(state IN ('accepted', 'held')) AS task,
                      max(state NOT IN ('accepted', 'held', 'rejected')) AS busy
               FROM parts JOIN candidates ON id = candidate_id WHERE name = 'environment' GROUP BY 1)
           SELECT images.*, coalesce(task, 0) FROM images LEFT JOIN users ON image = name
           WHERE kind != 'base' AND NOT coalesce(busy, 0) AND name NOT IN (SELECT parent FROM images)
           ORDER BY 6, used_at"""
    )
    return [(StoredImage(*row[:-1]), bool(row[-1])) for row in rows]
