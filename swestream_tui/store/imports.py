"""Merging another workspace's history of a candidate into this one."""

import json
from collections import Counter
from dataclasses import dataclass, fields, replace
from enum import StrEnum

from pydantic import TypeAdapter

from swestream_tui.domain import events, lifecycle
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.events import Record
from swestream_tui.domain.rollout import Rollout
from swestream_tui.domain.task import Task
from swestream_tui.store import attempts, candidates, histories, published, records, results, runs
from swestream_tui.store.attempts import AttemptResult
from swestream_tui.store.database import Reader, Transaction
from swestream_tui.store.histories import History, PastDecision

_RECORD = TypeAdapter(Record)
_CANDIDATE = (*candidates.COLUMNS, "fingerprint", "updated_at")
_ROLLOUT = (*(each.name for each in fields(Rollout) if each.name != "id"), "patch")


class Effect(StrEnum):
    """What an import did with one candidate, in words that follow a count."""

    ADDED = "new"
    UPDATED = "updated"
    KNOWN = "already here"
    KEPT = "left as this workspace has them"


@dataclass(frozen=True)
class Merged:
    id: str
    effect: Effect
    rollouts: int = 0
    conflict: str = ""
    """How two people's decisions differ, if they do."""


async def merge(tx: Transaction, history: History, checksum: str) -> Merged:
    """Merging the same history again changes nothing, whatever has happened to the candidate here meanwhile."""
    name = await _same_change(tx, history)
    if name and await tx.value("SELECT 1 FROM imports WHERE candidate_id = ? AND checksum = ?", (name, checksum)):
        return Merged(name, Effect.KNOWN)
    merged = await (_reconcile(tx, name, history) if name else _add(tx, history))
    candidate = await candidates.get(tx, merged.id)
    revision = candidate.revision if merged.effect in (Effect.ADDED, Effect.UPDATED) else None
    await tx.run("INSERT INTO imports VALUES (?, ?, ?)", (merged.id, checksum, revision))
    if history.published and not await published.get(tx, merged.id):
        await published.save(tx, merged.id, history.published)
    return replace(merged, rollouts=await _add_rollouts(tx, merged.id, history))


async def _same_change(db: Reader, history: History) -> str | None:
    """The candidate here that is this commit, in this repository or a fork, or else the same fix on another branch."""
    theirs = history.record.candidate
    for condition in (
        "repo = :repo AND merge_commit = :commit",
        "merge_commit = :commit AND fingerprint IS NOT NULL",
        "repo = :repo AND fingerprint = :fingerprint",
    ):
        values = {"repo": theirs.repo, "commit": theirs.merge_commit, "fingerprint": history.fingerprint}
        if name := await db.value(f"SELECT id FROM candidates WHERE {condition} LIMIT 1", values):
            return str(name)
    return None


async def _add(tx: Transaction, history: History) -> Merged:
    candidate = history.record.candidate
    while await tx.value("SELECT 1 FROM candidates WHERE id = ?", (candidate.id,)):
        candidate = replace(candidate, id=f"{candidate.id}-{candidate.merge_commit[:10]}")
    row = candidates.to_row(candidate) | {"fingerprint": history.fingerprint, "updated_at": tx.clock()}
    await tx.run(_insert("candidates", _CANDIDATE), row)
    record = replace(await _with_runs(tx, candidate.id, history), candidate=candidate)
    await candidates.save_dossier(tx, candidate.id, record.dossier)
    for decision in history.decisions:
        await _add_decision(tx, record, decision)
    return Merged(candidate.id, Effect.ADDED)


async def _reconcile(tx: Transaction, name: str, history: History) -> Merged:
    ours, theirs = await records.get(tx, name), history.record
    for tag in theirs.dossier.tags:  # Tags decide nothing, so both sides' are kept whichever task stands.
        ours = await records.apply(tx, ours, events.Tag(tag, True))
    here = await histories.decisions_of(tx, name)
    counted_here, counted_there = ({each for each in side if not each.overruled} for side in (here, history.decisions))
    sql = "SELECT 1 FROM imports WHERE candidate_id = ? AND revision = ?"
    event = events.Imported(
        theirs,
        decided_here=bool(counted_here - counted_there),
        decided_there=bool(counted_there - counted_here),
        untouched=bool(await tx.value(sql, (name, ours.candidate.revision))),
    )
    alike, new = _alike(ours, theirs), [each for each in history.decisions if each not in here]
    if (event.decided_there or not alike) and lifecycle.apply(ours, event) != ours:
        await attempts.end(tx, ours.candidate.attempt_id, AttemptResult.CANCELLED, "its result was imported")
        await records.apply(tx, ours, replace(event, record=await _with_runs(tx, name, history)))
        await tx.run("DELETE FROM decisions WHERE candidate_id = ? AND id > 0", (name,))  # Theirs include them.
        kept = await histories.decisions_of(tx, name)
        for decision in history.decisions:
            if not (decision.overruled and decision in kept):
                await _add_decision(tx, ours, decision)
        return Merged(name, Effect.UPDATED)
    for decision in new:
        await _add_decision(tx, ours, replace(decision, standing=False, overruled=True))
    conflict = _conflict(ours.candidate, history) if event.decided_there and not alike else ""
    if conflict:
        await runs.record(tx, "command", conflict)
    return Merged(name, Effect.KNOWN if alike else Effect.KEPT, conflict=conflict)


def _alike(ours: Record, theirs: Record) -> bool:
    """Whether both have the same verdict on the same task. Names and builds of the image may differ."""
    one, other = (Task.of(record.candidate, record.dossier) for record in (ours, theirs))
    if ours.candidate.state is not theirs.candidate.state:
        return False
    if one is None or other is None:
        return True
    return replace(one.spec, id=other.spec.id, repo=other.spec.repo, image_id=other.spec.image_id) == other.spec


def _conflict(ours: Candidate, history: History) -> str:
    last = history.decisions[-1]
    note = f" ({last.note})" if last.note else ""
    return (
        f"{ours.id}: the bundle's decision is to {last.action.replace('_', ' ')}{note}, and here it is {ours.state}."
        " Both are on record, and this workspace's stands."
    )


async def _with_runs(tx: Transaction, name: str, history: History) -> Record:
    """Stores the history's test runs, and returns its record with the ids that they have here."""
    ids = {old: await results.save_run(tx, name, history.runs[old]) for old in histories.run_ids(history.record)}
    return histories.with_run_ids(history.record, ids.__getitem__)


async def _add_decision(tx: Transaction, before: Record, decision: PastDecision) -> None:
    row = {**vars(decision), "name": before.candidate.id, "previous": _RECORD.dump_json(before).decode()}
    await tx.run(
        "INSERT INTO decisions (id, candidate_id, action, note, automatic, automatic_reason, previous, at, standing)"
        " VALUES (iif(:overruled, min(coalesce((SELECT min(id) FROM decisions), 0), 0) - 1,"
        "                         max(coalesce((SELECT max(id) FROM decisions), 0), 0) + 1),"
        " :name, :action, :note, :automatic, :automatic_reason, :previous, :at, :standing)",
        row,
    )


async def _add_rollouts(tx: Transaction, name: str, history: History) -> int:
    """Adds those that are not here yet, after the attempts that are. Returns how many."""
    if not history.rollouts:
        return 0
    here, added = Counter(map(histories.content_of, await histories.rollouts_of(tx, name))), 0
    for past in history.rollouts:
        if here[content := histories.content_of(past)]:  # Two attempts may well be alike, so they are counted.
            here[content] -= 1
            continue
        row = {**vars(past.rollout), "candidate_id": name, "patch": past.patch.encode(errors="surrogateescape")}
        row["number"] = await tx.value(
            "SELECT coalesce(max(number), 0) + 1 FROM rollouts"
            " WHERE candidate_id = :candidate_id AND model = :model AND basis = :basis",
            row,
        )
        await tx.run("INSERT OR IGNORE INTO solvers VALUES (?, '')", (past.rollout.model,))
        rollout_id = await tx.value(f"{_insert('rollouts', _ROLLOUT)} RETURNING id", row)
        messages = [(rollout_id, position, json.dumps(message)) for position, message in enumerate(past.messages)]
        await tx.run_many("INSERT INTO rollout_messages VALUES (?, ?, ?)", messages)
        added += 1
    return added


def _insert(table: str, columns: tuple[str, ...]) -> str:
    return f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join(f':{name}' for name in columns)})"
