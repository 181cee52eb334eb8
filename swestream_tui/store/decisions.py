"""A person's decisions. Each is stored beside the automatic verdict, wins over it, and can be undone."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from pydantic import TypeAdapter

from swestream_tui.domain import events
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.events import Record
from swestream_tui.store import attempts, records, runs
from swestream_tui.store.attempts import AttemptResult
from swestream_tui.store.database import Database, Reader, Transaction


class Action(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    SEND_BACK = "send_back"
    EDIT = "edit"
    DISCARD = "discard"


@dataclass(frozen=True)
class Decision:
    id: int
    candidate_id: str
    action: Action
    note: str
    automatic: str
    """The state that the pipeline had given the candidate."""
    automatic_reason: str
    at: float


async def accept(db: Database, candidate_id: str, note: str = "") -> int:
    """Like the other decisions, this returns the id that `undo` takes."""
    return await _decide(db, candidate_id, Action.ACCEPT, events.Accept(), note)


async def reject(db: Database, candidate_id: str, note: str = "") -> int:
    return await _decide(db, candidate_id, Action.REJECT, events.Dismiss(note or "rejected by a person"), note)


async def discard(db: Database, candidate_id: str) -> int:
    """Stops work on a candidate without judging it."""
    return await _decide(db, candidate_id, Action.DISCARD, events.Dismiss("discarded by a person"))


async def send_back(db: Database, candidate_id: str, stage: StageName, note: str = "") -> int:
    return await _decide(db, candidate_id, Action.SEND_BACK, events.Return(stage, note), note)


async def edit_statement(db: Database, candidate_id: str, text: str, note: str = "") -> int:
    """Replaces the statement. The task then goes through review again."""
    return await _decide(db, candidate_id, Action.EDIT, events.EditStatement(text), note)


async def drop_test(db: Database, candidate_id: str, test: str, note: str = "") -> int:
    """Takes a test out of the lists. The task then goes through review again."""
    return await _decide(db, candidate_id, Action.EDIT, events.DropTest(test), note or f"dropped {test}")


async def drop_tests(db: Database, candidate_id: str, tests: Sequence[str], note: str = "") -> list[int]:
    """Drops all of them or none, with one decision for each."""
    async with db.transaction() as tx:
        return [
            await _apply(tx, candidate_id, Action.EDIT, events.DropTest(test), note or f"dropped {test}")
            for test in dict.fromkeys(tests)
        ]


async def tag(db: Database, candidate_id: str, name: str, present: bool = True) -> None:
    """Adds or removes a tag. That decides nothing, so it interrupts nothing."""
    _check_tag(name)
    async with db.transaction() as tx:
        await records.apply(tx, await records.get(tx, candidate_id), events.Tag(name, present))


async def set_tags(db: Database, candidate_id: str, names: Collection[str]) -> None:
    """Leaves the candidate with exactly these tags."""
    for name in names:
        _check_tag(name)
    async with db.transaction() as tx:
        record = await records.get(tx, candidate_id)
        for name in {*names, *record.dossier.tags}:
            record = await records.apply(tx, record, events.Tag(name, name in names))


def _check_tag(name: str) -> None:
    if not re.fullmatch(r"[\w.:/+-]{1,64}", name):
        raise InputError(f"A tag is one word of at most 64 letters, digits and . : / + - _, which {name!r} is not.")


async def undo(db: Database, decision_id: int) -> str:
    """Puts a candidate back as it was before the decision, unless it has moved on since. Returns its id.

    An edit can also be taken back once it has been checked, as long as no other decision has followed it.
    """
    async with db.transaction() as tx:
        row = await tx.row("SELECT candidate_id, action, previous FROM decisions WHERE id = ?", (decision_id,))
        if row is None:
            raise InputError("There is nothing to undo.")
        name: str = row["candidate_id"]
        record = await records.get(tx, name)
        await attempts.end(tx, record.candidate.attempt_id, AttemptResult.CANCELLED, "undone by a person")
        before = _records().validate_json(row["previous"])
        moved_on = record.candidate.revision != before.candidate.revision + 1
        is_checked_edit = moved_on and row["action"] == Action.EDIT and await latest(tx, name) == decision_id
        await records.apply(tx, record, events.UndoEdit(before) if is_checked_edit else events.Undo(before))
        await tx.run("DELETE FROM decisions WHERE id = ?", (decision_id,))
        await runs.record(tx, "command", f"undid a decision on {name}")
    return name


async def latest(db: Reader, candidate_id: str) -> int:
    """The id that `undo` takes for the candidate's latest decision. It is 0 if there is none."""
    return int(await db.value("SELECT max(id) FROM decisions WHERE candidate_id = ?", (candidate_id,)) or 0)


async def standing(db: Reader, candidate_id: str) -> Decision | None:
    """The person's verdict, if that is what the candidate's state now rests on."""
    row = await db.row("SELECT * FROM decisions WHERE candidate_id = ? ORDER BY id DESC LIMIT 1", (candidate_id,))
    if row is None or not row["standing"] or row["action"] in (Action.SEND_BACK, Action.EDIT):
        return None
    action = Action(row["action"])
    return Decision(row["id"], candidate_id, action, row["note"], row["automatic"], row["automatic_reason"], row["at"])


async def supersede(tx: Transaction, candidate_id: str) -> None:
    """Notes that the candidate's state no longer rests on a person's decisions. They stay on record."""
    await tx.run("UPDATE decisions SET standing = 0 WHERE candidate_id = ?", (candidate_id,))


async def _decide(db: Database, candidate_id: str, action: Action, event: events.Decision, note: str = "") -> int:
    async with db.transaction() as tx:
        return await _apply(tx, candidate_id, action, event, note)


async def _apply(tx: Transaction, candidate_id: str, action: Action, event: events.Decision, note: str) -> int:
    record, earlier = await records.get(tx, candidate_id), await standing(tx, candidate_id)
    candidate = record.candidate
    automatic = (earlier.automatic, earlier.automatic_reason) if earlier else (candidate.state, candidate.reason)
    await attempts.end(tx, candidate.attempt_id, AttemptResult.CANCELLED, "decided by a person")
    await records.apply(tx, record, event)
    await runs.record(tx, "command", f"{action.replace('_', ' ')} {candidate_id}")
    decision_id = await tx.value(
        "INSERT INTO decisions (candidate_id, action, note, automatic, automatic_reason, previous, at)"
        " VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING id",
        (candidate_id, action, note, *automatic, _records().dump_json(record).decode(), tx.clock()),
    )
    return int(decision_id)


@cache
def _records() -> TypeAdapter[Record]:
    return TypeAdapter(Record)
