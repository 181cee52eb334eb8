"""Storing repositories and newly found changes.

A known candidate is left as it is. The one exception is a change that intake itself refused for a cause that the user
can mend: a new reading replaces it.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from swestream_tui.domain.candidate import Repository, State
from swestream_tui.domain.found import Found
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.text import digest
from swestream_tui.store import candidates, discussions, queue
from swestream_tui.store.database import Database, Reader, Transaction

_COLUMNS = (*candidates.COLUMNS, "fingerprint", "turn", "updated_at")
_INSERT = f"""INSERT INTO candidates ({", ".join(_COLUMNS)}) VALUES ({", ".join(f":{name}" for name in _COLUMNS)})
    ON CONFLICT (repo, merge_commit) DO UPDATE SET {", ".join(f"{name} = :{name}" for name in _COLUMNS)}"""
_AMONG = "IN (SELECT value FROM json_each(?))"
_MENDABLE = (Reason.NO_BASE, Reason.INCOMPLETE_TREE, Reason.OVERSIZED)
"""A fuller clone or a higher limit may change these verdicts."""
_UNTESTED_DELAY = 10**12
"""Added to the queue position of a change without tests, which puts it behind all that have some."""


@dataclass(frozen=True)
class _Stored:
    """What intake needs to know of a change that is already in the store."""

    id: str
    state: str
    code: str
    fingerprint: str | None

    @property
    def passed(self) -> bool:
        return self.fingerprint is not None and self.code != Reason.NO_TESTS

    def is_replaced_by(self, found: Found) -> bool:
        refused_at_intake = self.state == State.REJECTED and self.fingerprint is None
        return refused_at_intake and self.code in _MENDABLE and self.code != found.candidate.code


async def known_name(db: Reader, name: str) -> str | None:
    """The stored spelling of a repository's name. Hosts ignore its case."""
    known: str | None = await db.value("SELECT name FROM repos WHERE name = ? COLLATE NOCASE", (name,))
    return known


async def register(db: Database, repository: Repository) -> Repository:
    """Stores a repository, and returns it under the name that this workspace gives it.

    Two clones of one hosted repository share a name. Two unhosted folders of one name get different names.
    """
    name, location = repository.name, repository.location
    async with db.transaction() as tx:
        if not name.startswith("local/"):
            name = await known_name(tx, name) or name
        elif same := await tx.value("SELECT name FROM repos WHERE name GLOB 'local/*' AND location = ?", (location,)):
            name = same
        elif await tx.value("SELECT 1 FROM repos WHERE name = ?", (name,)):
            name = f"{name}-{digest(location)[:6]}"
        await tx.run(
            "INSERT INTO repos (name, location) VALUES (?, ?) ON CONFLICT DO UPDATE SET location = excluded.location",
            (name, location),
        )
    return Repository(name, location)


async def unhosted(db: Reader) -> list[Repository]:
    """The repositories that are known only by their folder."""
    return [Repository(*row) for row in await db.rows("SELECT name, location FROM repos WHERE name GLOB 'local/*'")]


async def relocate(db: Database, name: str, location: str) -> None:
    async with db.transaction() as tx:
        await tx.run("UPDATE repos SET location = ? WHERE name = ?", (location, name))


async def forget_if_unused(db: Database, repo: str) -> bool:
    async with db.transaction() as tx:
        unused = "name = :repo AND NOT EXISTS (SELECT 1 FROM candidates WHERE repo = :repo)"
        return bool(await tx.run(f"DELETE FROM repos WHERE {unused}", {"repo": repo}))


async def without_forked(db: Reader, repo: str, batch: Sequence[Found]) -> list[Found]:
    """The batch, with each commit that is already a candidate of another repository marked as its duplicate."""
    rows = await db.rows(
        f"SELECT merge_commit, id FROM candidates WHERE merge_commit {_AMONG} AND repo != ? AND fingerprint NOT NULL",
        (json.dumps([found.candidate.merge_commit for found in batch if found.fingerprint]), repo),
    )
    originals = {row["merge_commit"]: row["id"] for row in rows}
    return [_as_duplicate_of(originals.get(found.candidate.merge_commit), found) for found in batch]


async def add(tx: Transaction, repo: str, batch: Sequence[Found], wanted: int | None) -> tuple[int, int]:
    """Stores the unknown changes, in order, until `wanted` have passed the rules, known ones included.

    Returns how many passed and how many were new.
    """
    commits = (repo, json.dumps([found.candidate.merge_commit for found in batch]))
    sql = f"SELECT merge_commit, id, state, code, fingerprint FROM candidates WHERE repo = ? AND merge_commit {_AMONG}"
    stored = {commit: _Stored(*values) for commit, *values in await tx.rows(sql, commits)}
    absorbed = {row[0] for row in await tx.rows(f"SELECT sha FROM absorbed WHERE repo = ? AND sha {_AMONG}", commits)}
    taken_ids, originals = await _taken_ids(tx, batch), await _ids_by_fingerprint(tx, repo, batch)
    passed, new = 0, []
    for found in batch:
        if passed == wanted:
            break
        commit = found.candidate.merge_commit
        old = stored.get(commit)
        if old and old.is_replaced_by(found):
            found = _with_id(found, old.id)
        elif old or commit in absorbed:
            if found.discussion:
                await discussions.supplement(tx, found)
            if old and old.passed:
                passed += 1
            continue
        elif found.candidate.id in taken_ids:
            found = _with_id(found, f"{found.candidate.id}-{commit[:10]}")
        found = _deduplicated(found, originals)
        candidate = found.candidate
        new.append(found)
        taken_ids.add(candidate.id)
        stored[commit] = _Stored(candidate.id, candidate.state, candidate.code, found.fingerprint)
        if candidate.state is State.WAITING:
            passed += 1
    await _insert(tx, repo, new)
    return passed, len(new)


async def _taken_ids(db: Reader, batch: Sequence[Found]) -> set[str]:
    ids = json.dumps([found.candidate.id for found in batch])
    return {row[0] for row in await db.rows(f"SELECT id FROM candidates WHERE id {_AMONG}", (ids,))}


async def _ids_by_fingerprint(db: Reader, repo: str, batch: Sequence[Found]) -> dict[str, str]:
    prints = json.dumps([each for found in batch for each in _fingerprints(found)])
    rows = await db.rows(
        f"SELECT fingerprint, id FROM candidates WHERE repo = ? AND fingerprint {_AMONG}", (repo, prints)
    )
    return {row["fingerprint"]: row["id"] for row in rows}


def _fingerprints(found: Found) -> list[str]:
    """The fingerprints that make it a duplicate, its own first. A fix with tests is no copy of one without."""
    if not found.fingerprint:
        return []
    return [found.fingerprint] if found.tested else [f"{found.fingerprint}-untested", found.fingerprint]


def _deduplicated(found: Found, originals: dict[str, str]) -> Found:
    """Marks the change as a duplicate if its fix is among `originals`, and otherwise adds it to them."""
    prints = _fingerprints(found)
    if original := next((originals[each] for each in prints if each in originals), None):
        return _as_duplicate_of(original, found)
    if not prints:
        return found
    originals[prints[0]] = found.candidate.id
    return replace(found, fingerprint=prints[0])


def _as_duplicate_of(original: str | None, found: Found) -> Found:
    if original is None:
        return found
    refused = replace(
        found.candidate, state=State.REJECTED, code=Reason.DUPLICATE, reason=f"the same fix as {original}"
    )
    return Found(refused, absorbed=found.absorbed)


def _with_id(found: Found, name: str) -> Found:
    return replace(found, candidate=replace(found.candidate, id=name))


async def _insert(tx: Transaction, repo: str, new: Sequence[Found]) -> None:
    paused, last_turn = (await tx.rows("SELECT paused, next_turn FROM repos WHERE name = ?", (repo,)))[0]
    turns, last_turn = _turns(new, max(last_turn, await queue.current_turn(tx) % _UNTESTED_DELAY))
    rows = []
    for found in new:
        candidate = found.candidate
        if paused and candidate.state is State.WAITING:
            candidate = replace(candidate, state=State.PAUSED, paused=True)
        extra = {"fingerprint": found.fingerprint, "turn": turns[candidate.id], "updated_at": tx.clock()}
        rows.append(candidates.to_row(candidate) | extra)
    await tx.run_many(_INSERT, rows)
    absorbed = [(repo, sha) for found in new for sha in found.absorbed]
    await tx.run_many("INSERT OR IGNORE INTO absorbed VALUES (?, ?)", absorbed)
    for found in new:
        if found.discussion:
            await candidates.save_dossier(tx, found.candidate.id, Dossier(discussion=found.discussion))
    await tx.run("UPDATE repos SET next_turn = ? WHERE name = ?", (last_turn, repo))


def _turns(new: Sequence[Found], turn: int) -> tuple[dict[str, int], int]:
    """Each change's position in the queue, and the last one used. Changes with a linked issue come first."""
    turns = {}
    for found in sorted(new, key=lambda found: not any(text.kind == "issue" for text in found.discussion)):
        if found.fingerprint and found.tested:
            turn += 1
        turns[found.candidate.id] = turn if found.tested else turn + _UNTESTED_DELAY
    return turns, turn


async def next_request(db: Reader) -> bool:
    """Whether any source is still to be read."""
    return bool(await db.value("SELECT 1 FROM sources WHERE state = 'pending' LIMIT 1"))
