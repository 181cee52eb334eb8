"""Trying a piece of advice on one candidate, and retrying the rest once that has worked. It needs no open app."""

from pydantic import TypeAdapter

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.text import count
from swestream_tui.store import candidates, commands, meta, runs
from swestream_tui.store.database import Database
from swestream_tui.store.views.advice import Advice, helped_with

EVENT = "advice"
"""The kind of the event that tells how a trial ended."""


async def begin(db: Database, candidate_id: str, advice: Advice) -> None:
    await commands.retry(db, [candidate_id], advice.stage)
    async with db.transaction() as tx:
        await meta.put(tx, _key(candidate_id), TypeAdapter(Advice).dump_json(advice).decode())


async def follow(db: Database, candidate_id: str) -> None:
    """To be called when a step has ended. It does nothing unless that has settled a trial."""
    if not (stored := await meta.get(db, _key(candidate_id))):
        return
    candidate, advice = await candidates.get(db, candidate_id), TypeAdapter(Advice).validate_json(stored)
    if not (candidate.validated or candidate.state.is_final):
        return
    if _is_still_lost(candidate, advice):
        news = f"{candidate.id} is still lost, so the rest were not retried: {candidate.reason}"
    else:
        rest = [name for name in await helped_with(db, advice) if name != candidate.id]
        await commands.retry(db, rest, advice.stage)
        news = f"It worked for {candidate.id}. Retrying {count(len(rest), 'more candidate')}."
    async with db.transaction() as tx:
        await meta.put(tx, _key(candidate_id), "")
        await runs.record(tx, EVENT, news)


def _is_still_lost(candidate: Candidate, advice: Advice) -> bool:
    """One that is lost for a fault of its own, such as having no F2P test, has still shown that the cause is gone."""
    shared = (advice.code, Reason.NO_ENVIRONMENT, Reason.TESTS_BROKEN, Reason.BY_PERSON, Reason.CAP_REACHED)
    return not candidate.validated and candidate.code in shared


def _key(candidate_id: str) -> str:
    return f"trial {candidate_id}"
