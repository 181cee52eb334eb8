"""All that a workspace knows of one candidate, as a value that another workspace can take in."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, TypeVar

from swestream_tui.domain.events import Record
from swestream_tui.domain.outcome import RunIds, TestRun
from swestream_tui.domain.reading import Published
from swestream_tui.domain.rollout import Rollout
from swestream_tui.store import published, records, results, rollouts
from swestream_tui.store.database import Reader
from swestream_tui.store.decisions import Action

T = TypeVar("T")


@dataclass(frozen=True)
class PastDecision:
    """A person's decision. Two are equal if they are the same decision, whatever has become of it since."""

    action: Action
    note: str
    at: float
    automatic: str = field(compare=False)
    automatic_reason: str = field(compare=False)
    standing: bool = field(compare=False)
    overruled: bool = field(default=False, compare=False)
    """Whether it came from another workspace and lost to a decision of this one."""


@dataclass(frozen=True)
class PastRollout:
    """A graded rollout. The plan that it ran under is left behind, because that names a server and a key."""

    rollout: Rollout
    messages: tuple[dict[str, Any], ...]
    patch: str
    """Bytes that are not UTF-8 are surrogates."""


@dataclass(frozen=True)
class History:
    record: Record
    fingerprint: str | None = None
    runs: dict[int, TestRun] = field(default_factory=dict)
    """The test runs that the dossier names."""
    decisions: tuple[PastDecision, ...] = ()
    rollouts: tuple[PastRollout, ...] = ()
    published: Published | None = None


async def read(db: Reader, candidate_id: str) -> History:
    record = await records.get(db, candidate_id)
    return History(
        record,
        await db.value("SELECT fingerprint FROM candidates WHERE id = ?", (candidate_id,)),
        {run_id: await results.load_run(db, run_id) for run_id in run_ids(record)},
        await decisions_of(db, candidate_id),
        await rollouts_of(db, candidate_id),
        await published.get(db, candidate_id),
    )


async def decisions_of(db: Reader, candidate_id: str) -> tuple[PastDecision, ...]:
    """The oldest first. An overruled decision has a negative id, so that it is never a candidate's latest."""
    rows = await db.rows(
        "SELECT action, note, at, automatic, automatic_reason, standing, id < 0 FROM decisions"
        " WHERE candidate_id = ? ORDER BY id",
        (candidate_id,),
    )
    return tuple(
        PastDecision(Action(action), note, at, automatic, reason, bool(standing), bool(overruled))
        for action, note, at, automatic, reason, standing, overruled in rows
    )


async def rollouts_of(db: Reader, candidate_id: str) -> tuple[PastRollout, ...]:
    graded = []
    for rollout in await rollouts.of_candidate(db, candidate_id):
        if rollout.finished:
            patch = (await rollouts.patch(db, rollout.id)).decode(errors="surrogateescape")
            graded.append(PastRollout(rollout, tuple(await rollouts.messages(db, rollout.id)), patch))
    return tuple(graded)


def run_ids(record: Record) -> list[int]:
    """The ids of the test runs that any part of the dossier names."""
    found = []

    def note(run_id: int) -> int:
        found.append(run_id)
        return run_id

    with_run_ids(record, note)
    return sorted(set(found))


def with_run_ids(value: T, change: Callable[[int], int]) -> T:
    """The value with each run's id changed, wherever in it that is."""
    changed: Any = value
    if isinstance(value, RunIds):
        changed = replace(value, **{name: change(old) for name, old in vars(value).items() if old is not None})
    elif is_dataclass(value) and not isinstance(value, type):
        changed = replace(
            value, **{each.name: with_run_ids(getattr(value, each.name), change) for each in fields(value)}
        )
    elif isinstance(value, tuple):
        changed = tuple(with_run_ids(each, change) for each in value)
    same_type: T = changed
    return same_type


def content_of(past: PastRollout) -> str:
    """What is equal in two copies of one rollout, whatever ids and numbers they were given."""
    return json.dumps([past.rollout.model, past.rollout.basis, past.rollout.state, past.messages, past.patch])
