"""The run at a glance: its pulse, its funnel and its pace."""

import json
from dataclasses import dataclass, field
from statistics import median

from swestream_tui.domain.candidate import STAGES, StageName, State
from swestream_tui.domain.rollout import RolloutState
from swestream_tui.domain.status import EngineStatus
from swestream_tui.store import candidates, rollouts, runs, spending
from swestream_tui.store.database import Reader
from swestream_tui.store.spending import Spending

Tallies = dict[tuple[StageName, State], int]
UNFINISHED = (State.WAITING, State.RUNNING, State.PAUSED, State.ERROR)
STALE_SECONDS = 15
RECENT_ATTEMPTS = 2000
HOUR = 3600


@dataclass(frozen=True)
class Pulse:
    """What every screen shows. Reading it costs the same in a workspace of any size."""

    now: float = 0
    status: EngineStatus = field(default_factory=EngineStatus)
    paused: bool = False
    tallies: Tallies = field(default_factory=dict)
    spent: Spending = field(default_factory=Spending)
    rollouts: dict[RolloutState, int] = field(default_factory=dict)
    revision: object = None
    """Differs once any candidate has moved."""

    def alive(self, beat_seconds: float) -> bool:
        return bool(self.status.pid) and self.now - self.status.updated_at < STALE_SECONDS + beat_seconds

    def solving(self, *states: RolloutState) -> int:
        return sum(self.rollouts.get(state, 0) for state in states)

    def total(self, *states: State) -> int:
        return sum(total for (_, state), total in self.tallies.items() if state in states)


@dataclass(frozen=True)
class StageCounts:
    """One stage of the funnel."""

    stage: StageName
    waiting: int
    """The paused ones too."""
    running: int
    error: int
    held: int
    rejected: int
    passed: int

    @property
    def share(self) -> float | None:
        judged = self.passed + self.rejected + self.held
        return self.passed / judged if judged else None


@dataclass(frozen=True)
class Pace:
    """Over the last hour of work, or as much of it as the recent attempts cover."""

    seconds: float = 0
    accepted: tuple[float, ...] = ()
    """When each task was accepted, as a share of that time."""
    medians: dict[StageName, float] = field(default_factory=dict)

    @property
    def per_hour(self) -> float:
        return len(self.accepted) * HOUR / self.seconds if self.seconds else 0


@dataclass(frozen=True)
class SourceRow:
    spec: str
    newest: int | None
    state: str
    message: str


async def pulse(db: Reader) -> Pulse:
    tallies = await candidates.tallies(db)
    newest = await db.rows("SELECT (SELECT max(id) FROM attempts), (SELECT max(id) FROM events)")
    spent = spending.overall((await spending.totals(db)).values())
    status, paused, solving = await runs.status(db), await runs.is_paused(db), await rollouts.totals(db)
    shown = _running_means_a_slot(tallies, status)
    return Pulse(db.clock(), status, paused, shown, spent, solving, (tallies, solving, *newest[0]))


def _running_means_a_slot(tallies: Tallies, status: EngineStatus) -> Tallies:
    shown = dict(tallies)
    for stage in map(StageName, status.slotless.values()):
        if shown.get((stage, State.RUNNING)):
            shown[stage, State.RUNNING] -= 1
            shown[stage, State.WAITING] = shown.get((stage, State.WAITING), 0) + 1
    return shown


def funnel(tallies: Tallies) -> list[StageCounts]:
    flows = []
    for stage in STAGES:
        here = {state: tallies.get((stage, state), 0) for state in State}
        beyond = sum(total for (other, _), total in tallies.items() if other.position > stage.position)
        waiting, passed = here[State.WAITING] + here[State.PAUSED], beyond + here[State.ACCEPTED]
        flows.append(
            StageCounts(
                stage, waiting, here[State.RUNNING], here[State.ERROR], here[State.HELD], here[State.REJECTED], passed
            )
        )
    return flows


async def pace(db: Reader) -> Pace:
    recent = f"WITH recent AS (SELECT * FROM attempts ORDER BY id DESC LIMIT {RECENT_ATTEMPTS})"
    end = await db.value(f"{recent} SELECT max(coalesce(ended_at, ?)) FROM recent", (db.clock(),))
    if end is None:
        return Pace()
    start = await db.value(
        f"{recent} SELECT min(started_at) FROM recent WHERE coalesce(ended_at, :end) >= :end - :hour",
        {"end": end, "hour": HOUR},
    )
    seconds = max(end - start, 1)
    accepted = await db.rows(
        "SELECT updated_at FROM candidates INDEXED BY accepted_at"
        " WHERE state = 'accepted' AND updated_at BETWEEN ? AND ?",
        (start, end + 1),
    )
    times = await db.rows(
        f"{recent} SELECT stage, json_group_array(ended_at - started_at) FROM recent WHERE result = 'passed' GROUP BY 1"
    )
    medians = {StageName(stage): median(json.loads(values)) for stage, values in times}
    return Pace(seconds, tuple(min((row[0] - start) / seconds, 1) for row in accepted), medians)


async def accepted_by_step(db: Reader, start: float, seconds: float, steps: int) -> list[tuple[int, int]]:
    """How many tasks were accepted in each of some equal parts of a time. Parts with none are left out."""
    sql = """SELECT CAST((updated_at - :start) / :step AS INTEGER), count(*) FROM candidates INDEXED BY accepted_at
             WHERE state = 'accepted' AND updated_at >= :start AND updated_at < :end GROUP BY 1"""
    rows = await db.rows(sql, {"start": start, "step": seconds / steps, "end": start + seconds})
    return [(min(step, steps - 1), total) for step, total in rows]


async def sources(db: Reader, most: int = 1000) -> list[SourceRow]:
    """Those that failed come first."""
    sql = "SELECT spec, newest, state, message FROM sources ORDER BY state != 'failed', state = 'done', id DESC LIMIT ?"
    return [SourceRow(**row) for row in await db.rows(sql, (most,))]


async def sources_pending(db: Reader) -> bool:
    return bool(await db.value("SELECT 1 FROM sources WHERE state = 'pending' LIMIT 1"))
