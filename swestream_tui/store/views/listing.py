"""The list of candidates, a window at a time."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from swestream_tui.domain.candidate import Candidate, StageName, State
from swestream_tui.store import attempts, candidates
from swestream_tui.store.attempts import Attempt
from swestream_tui.store.database import Reader
from swestream_tui.store.views.overview import Tallies
from swestream_tui.store.views.text_index import Hits

# Each state has a band of the `place` column, in this order.
_BANDS = (State.RUNNING, State.ERROR, State.PAUSED, State.WAITING, State.HELD, State.ACCEPTED, State.REJECTED)
_BAND = 10**15
_UNSCREENED = "(state != 'rejected' OR stage != 'select')"
"""The condition of an index, word for word."""
_TAGGED = "SELECT candidate_id FROM parts, json_each(parts.value) AS each WHERE name = 'tags' AND each.value = {}"
_REVIEWED = "standing AND action IN ('accept', 'reject', 'edit')"
_FIELDS = {
    "repo": "repo IN (SELECT name FROM repos WHERE name = {} COLLATE NOCASE)",
    "lang": "language = lower({})",
    "stage": "stage = lower({})",
    "reason": "code = lower({})",
    "rollout": "id IN (SELECT candidate_id FROM rollouts WHERE lower({}) IN (rollouts.state, 'any'))",
    "tag": f"id IN ({_TAGGED})",
    "by": f"lower({{}}) = 'person' AND id IN (SELECT candidate_id FROM decisions WHERE {_REVIEWED})",
}
_HOLDS = "(" + " OR ".join(f"{name} LIKE {{0}} ESCAPE '\\'" for name in ("id", "repo", "title", "reason")) + ")"
SMALL_VIEW = 5000
MOST_WORDS = 20
TOP_ROWS = 2000
"""How far down a list `first_page` looks."""


class View(Enum):
    """The changes that selection screened out are only in `SCREENED`, until a search asks for them."""

    ALL = _BANDS, False
    ACTIVE = _BANDS[:4], False
    HELD = (State.HELD,), False
    PAUSED = (State.PAUSED,), False
    ERRORS = (State.ERROR,), False
    ACCEPTED = (State.ACCEPTED,), False
    REJECTED = (State.REJECTED,), False
    SCREENED = (State.REJECTED,), True

    def __init__(self, states: tuple[State, ...], screened: bool) -> None:
        self.states, self.screened = states, screened

    def total(self, tallies: Tallies) -> int:
        return sum(
            total
            for (stage, state), total in tallies.items()
            if state in self.states and self.screened == ((stage, state) == (StageName.SELECT, State.REJECTED))
        )

    @property
    def bounds(self) -> tuple[str, str]:
        first = _BANDS.index(self.states[0])
        return f"place >= {first * _BAND}", f"place < {(first + len(self.states)) * _BAND}"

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

    @property
    def words(self) -> list[str]:
        """The words of the search that name no field."""
        return [word for word in self.search.split()[:MOST_WORDS] if not _field_of(word)]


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


async def first_page(db: Reader, query: Query, rows: int, hits: Hits) -> Window | None:
    """The top of the list of a search that matches very many, and so is slow to count. None for any other list."""
    if not (query.search and hits.crowded):
        return None
    conditions, values = _conditions(query)
    rest, known = f"+state IN ({_states(query)})", []
    if query.sort is Sort.STATUS:
        rest, known = f"place >= {_BANDS.index(hits.crowded) * _BAND} AND {query.view.bounds[1]}", hits.seqs
    elif await _is_small(db, query):
        rest = query.view.condition
    select = f"SELECT {query.sort.value} AS key, seq, id, repo, title, reason, language, stage, code FROM candidates"
    top = f"""{select} WHERE seq IN (SELECT value FROM json_each(:known))
              UNION ALL SELECT * FROM ({select} WHERE {rest} ORDER BY key, seq LIMIT {TOP_ROWS})"""
    sql = f"SELECT key, seq FROM ({top}) AS candidates WHERE {' AND '.join(conditions)} ORDER BY key, seq LIMIT {rows}"
    places = tuple(Position(*row) for row in await db.rows(sql, values | {"known": json.dumps(known)}))
    return Window(places, total=rows) if len(places) == rows else None


async def window(
    db: Reader,
    query: Query,
    around: Position | int,
    reach: int,
    near_end: bool = False,
    hits: Hits | None = None,
) -> Window:
    """The places around one, or around a position, which counts from the end if it is negative.

    A place that is given is kept even if its candidate has moved or left the list. `near_end` is only a hint for speed.
    """
    listed, size, values = await _listed(db, query, hits.seqs if hits and not hits.crowded else None)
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
        return await window(db, query, -1, reach, hits=hits) if around not in (0, -1) else Window()
    places = sorted(Position(key, seq) for _, key, seq in others)
    asked = places.index(Position(*others[0][1:]))
    return Window(tuple(places), (total - 1 - beside if near_end else beside) - asked, total, asked)


async def ids(db: Reader, query: Query, most: int = -1, only_tasks: bool = False) -> list[str]:
    listed, _, values = await _listed(db, query)
    tasks = "validated AND state IN ('accepted', 'held')" if only_tasks else "true"
    first = f"SELECT * FROM listed ORDER BY key, seq LIMIT {most}"
    sql = f"{listed} SELECT id FROM ({first}) JOIN candidates USING (seq) WHERE {tasks} ORDER BY key, seq"
    return [row[0] for row in await db.rows(sql, values)]


async def task_languages(db: Reader) -> list[str]:
    tasks = f"{View.HELD.bounds[0]} AND {View.ACCEPTED.bounds[1]}"
    return [row[0] for row in await db.rows(f"SELECT DISTINCT language FROM candidates WHERE {tasks} ORDER BY 1")]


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


async def _listed(db: Reader, query: Query, among: list[int] | None = None) -> tuple[str, str, dict[str, object]]:
    """The SQL that defines `listed`, the SQL that counts it, and their parameters. Only those `among` can match."""
    conditions, values = _conditions(query)
    # In the order of another index, a small view is best copied and sorted, and a large one picked out of that index.
    small = query.view is not View.ALL and await _is_small(db, query)
    copied = bool(query.search.strip()) or (small and query.sort is not Sort.STATUS)
    if among is not None:
        conditions += ["seq IN (SELECT value FROM json_each(:among))", f"+state IN ({_states(query)})"]
        values["among"] = json.dumps(among)
    elif copied and small:
        conditions.append(query.view.condition)
    elif query.view is not View.ALL and query.sort is Sort.STATUS and not copied:
        conditions += [f"likely({bound})" for bound in query.view.bounds]  # So SQLite seeks from the anchor instead.
    elif query.view is not View.ALL:
        conditions.insert(0, f"+state IN ({_states(query)})")
    select = f"SELECT {query.sort.value} AS key, seq FROM candidates WHERE {' AND '.join(conditions) or 'true'}"
    listed = f"WITH listed AS {'' if copied else 'NOT'} MATERIALIZED ({select})"
    return listed, "SELECT count(*) FROM listed" if copied else _size(query), values


def _conditions(query: Query) -> tuple[list[str], dict[str, object]]:
    """All but the view's states."""
    conditions = _screening(query)
    values: dict[str, object] = {}
    for number, word in enumerate(query.search.split()[:MOST_WORDS]):
        pattern = "%" + re.sub(r"[%_\\]", r"\\\g<0>", word) + "%"
        condition, values[f"w{number}"] = _field_of(word) or (_HOLDS, pattern)
        conditions.append(condition.format(f":w{number}"))
    return conditions, values


def _field_of(word: str) -> tuple[str, str] | None:
    field, _, wanted = word.partition(":")
    return (_FIELDS[field], wanted) if field in _FIELDS and wanted else None


def _screening(query: Query) -> list[str]:
    if query.view.screened:
        return ["stage = 'select'"]
    return [_UNSCREENED] if State.REJECTED in query.view.states and not query.search.strip() else []


def _states(query: Query) -> str:
    return ", ".join(f"'{state}'" for state in query.view.states)


def _size(query: Query) -> str:
    """The SQL that counts the view, before any search."""
    conditions = " AND ".join([f"state IN ({_states(query)})", *_screening(query)])
    return f"SELECT coalesce(sum(total), 0) FROM tallies WHERE {conditions}"


async def _is_small(db: Reader, query: Query) -> bool:
    return bool(await db.value(_size(query)) <= SMALL_VIEW)
