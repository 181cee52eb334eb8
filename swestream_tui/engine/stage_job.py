"""One attempt at one stage, from its claim to the transaction that ends it."""

import traceback
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.errors import Fatal, OutOfMemory, OutOfStorage, SwestreamError
from swestream_tui.domain.events import Failed, Interrupted, Record, RetryLimits
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.text import one_line, size
from swestream_tui.domain.verdict import Reject, Verdict
from swestream_tui.engine.jobs import Instruction, back_off
from swestream_tui.engine.profiles import Profiles, UsageWatcher
from swestream_tui.settings import Settings
from swestream_tui.store import advice_trials, attempts, candidates, queue, records, resources, runs
from swestream_tui.store.attempts import AttemptResult
from swestream_tui.store.database import Database, Transaction


@dataclass(frozen=True)
class StageContext:
    """What all the stage jobs of one run share."""

    db: Database
    settings: Settings
    profiles: Profiles
    run_stage: Callable[[Candidate, Dossier, Activity, Limits], Awaitable[Verdict]]
    tell: Callable[[str], None] = lambda line: None
    """Gets a line for each attempt that ends."""


class StageJob:
    """Runs a claimed candidate's stage, and stores how it ended."""

    def __init__(self, context: StageContext, candidate: Candidate, activity: Activity) -> None:
        assert candidate.attempt_id
        self.activity, self.name, self.stage = activity, candidate.id, candidate.stage
        self._context, self._db, self._settings = context, context.db, context.settings
        self._candidate, self._attempt = candidate, candidate.attempt_id
        self._limits: Limits | None = None
        self._ending = False
        self._watcher = UsageWatcher(context.profiles, self._settings.engine.profile_window_seconds, self._db.clock)
        activity.on_usage = self._watcher.observe

    async def run(self) -> None:
        candidate = self._candidate
        self._limits = limits = await self._context.profiles.limits(self._db, candidate.repo, candidate.stage)
        dossier = await candidates.dossier(self._db, candidate.id)
        end = await self._run_stage(dossier, limits)
        self._ending = True
        async with self._db.transaction() as tx:
            await self.report(tx)
            await self._raise_profile(tx)
            record = Record(await candidates.get(tx, candidate.id), dossier)
            if record.candidate.attempt_id != self._attempt:  # A person has decided meanwhile.
                return
            if isinstance(end, OutOfMemory):
                line = await self._out_of_memory(tx, record, limits)
            elif isinstance(end, Exception):
                line = await self._fail(tx, record, end)
            else:
                line = await self._finish(tx, record, end)
        self._context.tell(f"{candidate.id} {candidate.stage}: {line}")
        await advice_trials.follow(self._db, candidate.id)

    async def instruction(self) -> Instruction:
        current = await candidates.get(self._db, self._candidate.id)
        if current.attempt_id != self._attempt and not self._ending:
            return Instruction.CANCEL
        return Instruction.PAUSE if current.paused else Instruction.GO

    async def report(self, tx: Transaction) -> None:
        activity = self.activity
        await attempts.append_log(tx, self._attempt, activity.drain())
        await attempts.report(tx, self._attempt, activity.now, self._limits, activity.usage)
        await queue.set_frozen(tx, self._attempt, activity.parked and activity.pause_wanted)

    async def _run_stage(self, dossier: Dossier, limits: Limits) -> Verdict | Exception:
        stage = self._candidate.stage
        seconds = self._settings.timeout(stage)
        try:
            async with self.activity.deadline(seconds) as deadline:
                return await self._context.run_stage(self._candidate, dossier, self.activity, limits)
        except Fatal:
            raise
        except OutOfStorage as error:
            return Reject(dossier, Reason.OUT_OF_STORAGE, f"{error}; raise sandbox.storage to allow more")
        except Exception as error:
            if deadline.expired():
                return Reject(dossier, Reason.TIMED_OUT, f"not done within {stage}.timeout_minutes ({seconds / 60:g})")
            if not isinstance(error, SwestreamError):
                self.activity.log(traceback.format_exc())
            return error

    async def _finish(self, tx: Transaction, record: Record, verdict: Verdict) -> str:
        limits = RetryLimits(self._settings.limits.attempts, self._settings.limits.failed_reviews)
        return await queue.finish(tx, record, verdict, limits, self._settings.select.max_per_repo)

    async def _out_of_memory(self, tx: Transaction, record: Record, limits: Limits) -> str:
        """Queues the stage again with more memory, if there is more to give."""
        candidate, memory = record.candidate, self._context.profiles.after_oom(limits)
        if memory is None:
            message = f"out of memory at {size(limits.memory)}, the most that sandbox.max_memory and this host allow"
            return await self._finish(tx, record, Reject(record.dossier, Reason.OUT_OF_MEMORY, message))
        detail = f"out of memory; limit {size(limits.memory)} -> {size(memory)}"
        await resources.raise_profile(tx, candidate.repo, candidate.stage, memory=memory)
        await attempts.end(tx, self._attempt, AttemptResult.NO_MEMORY, detail)
        await records.apply(tx, record, Interrupted())
        await runs.record(tx, "profile", f"{candidate.id} {candidate.stage}: {detail}")
        return detail

    async def _fail(self, tx: Transaction, record: Record, error: Exception) -> str:
        """Records trouble of our own, and when the stage is to be tried again."""
        candidate = record.candidate
        message = one_line(str(error) if isinstance(error, SwestreamError) else f"internal error: {error!r}", 500)
        wait = back_off(candidate.failures + 1, self._settings.engine.retry_seconds)
        await attempts.end(tx, self._attempt, AttemptResult.ERROR, message)
        await records.apply(tx, record, Failed(message), due_at=tx.clock() + wait)
        await runs.record(tx, "error", f"{candidate.id} {candidate.stage}: {message}")
        return f"error, {message}; retry in {wait:.0f} s"

    async def _raise_profile(self, tx: Transaction) -> None:
        """Gives the repository's later attempts more of whatever this one was short of."""
        cpus, memory, candidate = self._watcher.cpus, self._watcher.memory, self._candidate
        grown = " and ".join(text for amount, text in ((cpus, f"{cpus:g} CPUs"), (memory, size(memory))) if amount)
        if grown:
            await resources.raise_profile(tx, candidate.repo, candidate.stage, cpus, memory)
            await runs.record(tx, "profile", f"{candidate.repo} {candidate.stage} stayed at its limit; now {grown}")
