"""Applying an event to stored candidates. Every change of a candidate's state goes through here to the lifecycle."""

from swestream_tui.domain import lifecycle
from swestream_tui.domain.events import Event, Record
from swestream_tui.domain.task import Dossier, Task
from swestream_tui.store import candidates
from swestream_tui.store.database import Parameters, Reader, Transaction


async def get(db: Reader, candidate_id: str) -> Record:
    return Record(await candidates.get(db, candidate_id), await candidates.dossier(db, candidate_id))


async def task(db: Reader, candidate_id: str) -> Task:
    """The candidate's task. Raises `InputError` if it is no validated task."""
    record = await get(db, candidate_id)
    return Task.require(record.candidate, record.dossier)


async def apply(tx: Transaction, record: Record, event: Event, due_at: float | None = None) -> Record:
    """Stores and returns what the event makes of the record. `due_at` is when a candidate in error is tried again."""
    moved = lifecycle.apply(record, event)
    if moved != record:
        await candidates.save(tx, [moved.candidate], due_at)
        await candidates.save_dossier(tx, moved.candidate.id, moved.dossier, record.dossier)
    return moved


async def apply_where(tx: Transaction, condition: str, parameters: Parameters, event: Event) -> int:
    """Applies an event to every candidate that an SQL condition selects, and returns how many it changed.

    This is for events that can reach many thousands of candidates, such as a pause. Those never depend on the dossier
    of a candidate that has no statement yet, so only the few others' dossiers are read.
    """
    described = "EXISTS (SELECT 1 FROM parts WHERE candidate_id = candidates.id AND name = 'statement')"
    changed = []
    for row in await tx.rows(f"SELECT *, {described} AS described FROM candidates WHERE {condition}", parameters):
        candidate = candidates.from_row(row)
        record = Record(candidate, await candidates.dossier(tx, candidate.id) if row["described"] else Dossier())
        if (moved := lifecycle.apply(record, event)) != record:
            changed.append(moved.candidate)
            if moved.dossier != record.dossier:
                await candidates.save_dossier(tx, candidate.id, moved.dossier, record.dossier)
    await candidates.save(tx, changed)
    return len(changed)
