"""The forecast for a workspace: its rates so far, applied to the candidates and sources that are left."""

import asyncio
import math
import os
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from swestream_tui.domain import forecast
from swestream_tui.domain.candidate import STAGES, StageName
from swestream_tui.domain.forecast import Backlog, Cost, Forecast, Rates
from swestream_tui.domain.text import count, duration, size
from swestream_tui.settings import Settings
from swestream_tui.store import resources
from swestream_tui.store.database import Reader
from swestream_tui.store.views.listing import View
from swestream_tui.store.views.overview import RECENT_ATTEMPTS

TYPICAL_TOKENS = (10_600, 650)
"""In and out, for one candidate."""
PRIOR_CANDIDATES = 2
"""A stage's typical share of passes counts as so many candidates, so that one early loss does not decide it."""
_VERDICTS = ("passed", "held", "rejected")
_RECENT = f"""
SELECT candidate_id, repo, attempts.stage, started_at, coalesce(ended_at, :now), result,
       (SELECT total(tokens_in + tokens_out) FROM model_calls AS calls
        WHERE (calls.candidate_id, calls.attempt_id) = (attempts.candidate_id, attempts.id)),
       (SELECT total(cost) FROM model_calls AS calls
        WHERE (calls.candidate_id, calls.attempt_id) = (attempts.candidate_id, attempts.id))
FROM (SELECT * FROM attempts ORDER BY id DESC LIMIT {RECENT_ATTEMPTS}) AS attempts
JOIN candidates ON candidates.id = candidate_id WHERE result IS NOT 'interrupted' ORDER BY started_at"""


class Step(NamedTuple):
    """One attempt."""

    candidate: str
    repo: str
    stage: str
    start: float
    end: float
    result: str | None
    tokens: float
    dollars: float


async def of_run(db: Reader, settings: Settings) -> Forecast:
    measured = await measured_rates(db, settings)
    return forecast.forecast(measured or typical_rates(settings), await _backlogs(db, settings), bool(measured))


async def of_changes(db: Reader | None, settings: Settings, kept: Mapping[str, int]) -> Forecast:
    """For so many new candidates of each repository. `db` is the workspace's, if it has one."""
    measured = await measured_rates(db, settings) if db else None
    known = await _rooms(db, settings) if db else {}
    fresh = Backlog(room=settings.select.max_per_repo)
    backlogs = (replace(known.get(repo, fresh), waiting={StageName.SELECT: total}) for repo, total in kept.items())
    return forecast.forecast(measured or typical_rates(settings), backlogs, bool(measured))


def told(expected: Forecast) -> str:
    cost = expected.cost
    parts = [count(round(expected.tasks), "task"), duration(cost.seconds), f"{size(cost.disk)} of images"]
    parts += (
        [f"{cost.tokens:,.0f} tokens" + (f" (${cost.dollars:,.2f})" if cost.dollars else "")] if cost.tokens else []
    )
    basis = "this workspace's rates" if expected.measured else "rates typical of small libraries"
    return f"about {', '.join(parts)}, at {basis}"


def typical_rates(settings: Settings) -> Rates:
    model = Cost(0, 0, sum(TYPICAL_TOKENS), settings.model.cost(*TYPICAL_TOKENS)) if settings.model.name else Cost()
    return forecast.typical(min(len(os.sched_getaffinity(0)), settings.engine.slots or 10**6), model)


async def measured_rates(db: Reader, settings: Settings) -> Rates | None:
    """None until a candidate has been tested."""
    steps = [Step(*row) for row in await db.rows(_RECENT, {"now": db.clock()})]
    if not any(step.stage == StageName.TESTS and step.result in _VERDICTS for step in steps):
        return None
    sql = "SELECT used_at, size, kind = 'task' FROM images WHERE kind != 'base' AND used_at >= ?"
    images = [(at, amount, bool(own)) for at, amount, own in await db.rows(sql, (steps[0].start,))]
    return await asyncio.to_thread(rates_of, steps, images, typical_rates(settings))


def rates_of(steps: Sequence[Step], images: Sequence[tuple[float, int, bool]], typical: Rates) -> Rates:
    """`images` has the time and size of each, and whether it is one task's own."""
    spent, judged, passed = (
        defaultdict[str, Cost](Cost),
        defaultdict[str, set[str]](set),
        defaultdict[str, set[str]](set),
    )
    builds = [step for step in steps if step.stage == StageName.ENVIRONMENT]
    first_ended: dict[str, float] = {}
    for step in builds:
        first_ended[step.repo] = min(step.end, first_ended.get(step.repo, math.inf))
    cold = [step for step in builds if step.start < first_ended[step.repo]]
    cold_ones, cold_cost = {step.candidate for step in cold}, Cost()
    for step, seconds in zip(steps, shares_of_the_clock(steps), strict=True):
        cost = Cost(seconds, 0, step.tokens, step.dollars)
        if step.stage == StageName.ENVIRONMENT and step.start < first_ended[step.repo]:
            cold_cost += cost
        elif step.result:
            spent[step.stage] += cost
        if step.result in _VERDICTS:
            judged[step.stage].add(step.candidate)
        if step.result == "passed":
            passed[step.stage].add(step.candidate)
    costs = {
        stage: spent[stage] * (1 / len(judged[stage])) if judged[stage] else typical.costs[stage] for stage in STAGES
    }

    own = [amount for _, amount, is_own in images if is_own]
    shared = Counter[bool]()
    for at, amount, is_own in images:
        shared[any(step.start <= at <= step.end for step in cold)] += 0 if is_own else amount
    own_disk = Cost(disk=sum(own) / max(len(judged[StageName.ENVIRONMENT]), 1))
    warm = len(judged[StageName.ENVIRONMENT] - cold_ones)
    later = spent[StageName.ENVIRONMENT] * (1 / warm) + own_disk if warm else None
    costs[StageName.ENVIRONMENT] = later or typical.costs[StageName.ENVIRONMENT]
    first = (cold_cost + Cost(disk=shared[True])) * (1 / len(first_ended)) if first_ended else typical.first_build
    passing = {
        stage: (len(passed[stage]) + PRIOR_CANDIDATES * typical.passing[stage])
        / (len(judged[stage]) + PRIOR_CANDIDATES)
        for stage in STAGES
    }
    return Rates(passing, costs, first, shared[False] / warm if warm else typical.shared_disk)


def shares_of_the_clock(steps: Sequence[Step]) -> list[float]:
    """Each moment is divided among the steps then in flight, so the shares add up to the time that the run took."""
    changes = Counter[float]()
    for step in steps:
        changes[step.start] += 1
        changes[step.end] -= 1
    reached, flying, share, last = {}, 0, 0.0, 0.0
    for moment in sorted(changes):
        share += (moment - last) / flying if flying > 0 else 0
        reached[moment], flying, last = share, flying + changes[moment], moment
    return [max(reached[step.end] - reached[step.start], 0) for step in steps]


async def _rooms(db: Reader, settings: Settings) -> dict[str, Backlog]:
    """Each repository, with nothing waiting."""
    rows = await db.rows(
        """SELECT name, (SELECT count(*) FROM candidates WHERE repo = name AND state = 'accepted'),
                  EXISTS (SELECT 1 FROM candidates WHERE repo = name AND state != 'waiting' AND stage != 'select')
           FROM repos"""
    )
    return {repo: Backlog({}, settings.select.max_per_repo - tasks, bool(built)) for repo, tasks, built in rows}


async def _backlogs(db: Reader, settings: Settings) -> list[Backlog]:
    """A source that is still to be read is taken to hold all that its limit asks for, or enough for the cap."""
    known, waiting = await _rooms(db, settings), defaultdict[str, dict[StageName, float]](dict)
    sql = f"SELECT repo, stage, count(*) FROM candidates WHERE {View.ACTIVE.condition} GROUP BY 1, 2"
    for repo, stage, total in await db.rows(sql):
        waiting[repo][StageName(stage)] = total
    unread = await db.rows(
        """SELECT coalesce(repo, spec), newest - (SELECT count(*) FROM candidates
                                                  WHERE repo = readings.repo AND fingerprint IS NOT NULL)
           FROM sources JOIN readings ON source_id = id WHERE state = 'pending'"""
    )
    for repo, wanted in unread:
        more = math.inf if wanted is None else max(wanted, 0)
        waiting[repo][StageName.SELECT] = waiting[repo].get(StageName.SELECT, 0) + more
    fresh = Backlog(room=settings.select.max_per_repo)
    ahead = defaultdict(list, await resources.ahead(db))
    return [replace(known.get(repo, fresh), waiting=stages, ahead=ahead[repo]) for repo, stages in waiting.items()]
