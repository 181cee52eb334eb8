"""The lane that takes candidates through the stages."""

from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.engine.jobs import PATIENCE, Job
from swestream_tui.engine.stage_job import StageContext, StageJob
from swestream_tui.store import candidates, queue
from swestream_tui.store.database import Transaction

MOST_FRESH_ERRORS = 8
"""With this many new errors something is down, and further candidates would only join them."""


class Pipeline:
    def __init__(self, context: StageContext) -> None:
        self._context, self._db = context, context.db
        self._paused_earlier = 0

    async def recover(self, tx: Transaction) -> int:
        interrupted = await queue.recover(tx)
        self._paused_earlier = (await candidates.totals(tx))[State.PAUSED]
        return interrupted

    async def next_ready(self, activity: Activity) -> Job | None:
        while candidate := await queue.next_ready(self._db, self._context.settings.engine.ageing_minutes * 60):
            if job := await self.claim(candidate, activity):
                return job
        return None

    async def next_new(self, activity: Activity) -> Job | None:
        while candidate := await queue.next_new(self._db):
            if await queue.fresh_errors(self._db, PATIENCE) >= MOST_FRESH_ERRORS:
                break
            if job := await self.claim(candidate, activity):
                return job
        return None

    async def unfinished(self) -> bool:
        totals = await candidates.totals(self._db)
        # Whoever pauses during a run means to resume it. What was paused before it began is not waited for.
        self._paused_earlier = min(self._paused_earlier, totals[State.PAUSED])
        paused = totals[State.PAUSED] > self._paused_earlier
        return bool(totals[State.WAITING] or paused or await queue.fresh_errors(self._db, PATIENCE))

    async def claim(self, seen: Candidate, activity: Activity) -> Job | None:
        cap = self._context.settings.select.max_per_repo
        async with self._db.transaction() as tx:
            candidate = await queue.claim(tx, seen, cap)
        return StageJob(self._context, candidate, activity) if candidate else None
