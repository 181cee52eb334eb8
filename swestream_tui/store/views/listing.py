"""The list of candidates, a window at a time."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.store import attempts, candidates
from swestream_tui.store.attempts import Attempt
from swestream_tui.store.database import Reader

# Each state has a band of the `place` column, in this order.
_BANDS = (State.RUNNING, State.ERROR, State.PAUSED, State.WAITING, State.HELD, State.ACCEPTED, State.REJECTED)
_BAND = 10**15
_FIELDS = {
    "repo": "repo = {} COLLATE NOCASE",
    "lang": "language = lower({})",
    "stage": "stage = lower({})",
    "reason": "code = lower({})",
    "rollout": "id IN (SELECT candidate_id FROM rollouts WHERE lower({}) IN (rollouts.state, 'any'))",
}
_HOLDS = "(" + " OR ".join(f"{name} LIKE {{0}} ESCAPE '\\'" for name in ("id", "repo", "title", "reason")) + ")"
SMALL_VIEW = 5000
MOST_WORDS = 20


class View(Enum):
    ALL = _BANDS
    ACTIVE = _BANDS[:4]
    HELD = (State.HELD,)
    PAUSED = (State.PAUSED,)
    ERRORS = (State.ERROR,)
    ACCEPTED = (State.ACCEPTED,)
    REJECTED = (State.REJECTED,)

    @property
    def bounds(self) -> tuple[str, str]:
        first = _BANDS.index(self.value[0])
        return f"place >= {first * _BAND}", f"place < {(first + len(self.value)) * _BAND}"

    @property
    def condition(self) -> str:
        return " AND ".join(self.bounds)


class Sort(Enum):
    """Each is the expression of an index."""

    STATUS = "place"
    UPDATED = "-updated_at"
    MERGED = "-merged_at"
    ID = "id"


@dataclass(frozen=True)
class Query:
    view: View = View.ALL
    sort: Sort = Sort.STATUS
    search: str = ""


class Position(NamedTuple):
    key: float | str
    seq: int


@dataclass(frozen=True)
class Window:
    places: tuple[Position, ...] = ()
    start: int = 0
    """The position of the first of `places` in the whole list."""
    total: int = 0
    index: int = 0
    """Which of `places` was asked for."""


@dataclass(frozen=True)
class Row:
    candidate: Candidate
    updated_at: float
    due_at: float | None
    attempt: Attempt | None
    """The latest."""
    rollout: str
    """How its latest rollout stands, if it has one."""


async def window(db: Reader, query: Query, around: Position | int, reach: int, near_end: bool = False) -> Window:
    """The places around one, or around a position, which counts from the end if it is negative.

    A place that is given is kept even if its candidate has moved or left the list. `near_end` is only a hint for speed.
    """
    listed, size, values = await _listed(db, query)
    if isinstance(around, Position):
        anchor, values = "SELECT :key AS at, :seq AS own", values | around._asdict()
    else:
        order, offset, near_end = ("DESC", ~around, True) if around < 0 else ("", around, False)
        anchor = f"SELECT key AS at, seq AS own FROM listed ORDER BY key {order}, seq {order} LIMIT 1 OFFSET {offset}"
    at, own = "(SELECT at FROM anchor)", "(SELECT own FROM anchor)"
    above = f"FROM listed WHERE key <= {at} AND (key < {at} OR seq < {own}) AND seq != {own}"
    below = f"FROM listed WHERE key >= {at} AND (key > {at} OR seq > {own}) AND seq != {own}"
    found = await db.rows(
        f"""{listed}, anchor AS MATERIALIZED ({anchor})
        SELECT 'counts', (SELECT count(*) {below if near_end else above}),
               ({size}) + NOT EXISTS (SELECT 1 FROM listed WHERE seq = {own})
        UNION ALL SELECT 'anchor', * FROM anchor
        UNION ALL SELECT '', * FROM (SELECT * {above} ORDER BY key DESC, seq DESC LIMIT {reach})
        UNION ALL SELECT '', * FROM (SELECT * {below} ORDER BY key, seq LIMIT {reach})""",
        values,
    )
    (_, beside, total), *others = found
    if not others:
        return await window(db, query, -1, reach) if around not in (0, -1) else Window()
    places = sorted(Position(key, seq) for _, key, seq in others)
    index = places.index(Position(*others[0][1:]))
    return Window(tuple(places), (total - 1 - beside if near_end else beside) - index, total, index)


async def ids(db: Reader, query: Query, most: int) -> list[str]:
    listed, _, values = await _listed(db, query)
    first = f"SELECT * FROM listed ORDER BY key, seq LIMIT {most}"
    sql = f"{listed} SELECT id FROM ({first}) JOIN candidates USING (seq) ORDER BY key, seq"
    return [row[0] for row in await db.rows(sql, values)]


async def rows(db: Reader, seqs: Iterable[int]) -> dict[int, Row]:
    found = await db.rows(
        """SELECT *, (SELECT max(id) FROM attempts WHERE candidate_id = candidates.id) AS latest,
               (SELECT printf('rollout %d %s: %s', number, iif(paused AND NOT finished, 'paused', state), detail)
                FROM rollouts WHERE candidate_id = candidates.id ORDER BY id DESC LIMIT 1) AS rollout
           FROM candidates WHERE seq IN (SELECT value FROM json_each(?))""",
        (json.dumps(list(seqs)),),
    )
    sql = "SELECT * FROM attempts WHERE id IN (SELECT value FROM json_each(?))"
    latest = await db.rows(sql, (json.dumps([row["latest"] for row in found]),))
    attempt = {row["id"]: attempts.from_row(row) for row in latest}
    return {
        row["seq"]: Row(
            candidates.from_row(row), row["updated_at"], row["due_at"], attempt.get(row["latest"]), row["rollout"] or ""
        )
        for row in found
    }


async def _listed(db: Reader, query: Query) -> tuple[str, str, dict[str, object]]:
    """The SQL that defines `listed`, the SQL that counts it, and their parameters."""
    states = ", ".join(f"'{state}'" for state in query.view.value)
    size = f"SELECT coalesce(sum(total), 0) FROM tallies WHERE state IN ({states})"
    conditions: list[str] = []
    values: dict[str, object] = {}
    for number, word in enumerate(query.search.split()[:MOST_WORDS]):
        field, _, wanted = word.partition(":")
        pattern = "%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%"
        condition, values[f"w{number}"] = (_FIELDS[field], wanted) if field in _FIELDS and wanted else (_HOLDS, pattern)
        conditions.append(condition.format(f":w{number}"))
    # In the order of another index, a small view is best copied and sorted, and a large one picked out of that index.
    small = query.view is not View.ALL and await db.value(size) <= SMALL_VIEW
    copied = bool(conditions) or (small and query.sort is not Sort.STATUS)
    if copied and small:
        conditions.append(query.view.condition)
    elif query.view is not View.ALL and query.sort is Sort.STATUS and not copied:
        conditions += [f"likely({bound})" for bound in query.view.bounds]  # So SQLite seeks from the anchor instead.
    elif query.view is not View.ALL:
        conditions.insert(0, f"+state IN ({states})")
    select = f"SELECT {query.sort.value} AS key, seq FROM candidates WHERE {' AND '.join(conditions) or 'true'}"
    listed = f"WITH listed AS {'' if copied else 'NOT'} MATERIALIZED ({select})"
    return listed, "SELECT count(*) FROM listed" if copied else size, values
