"""The lane that runs rollouts."""

from collections.abc import Callable
from dataclasses import replace

from swestream_tui.activity import Activity
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.candidate import State
from swestream_tui.domain.rollout import RolloutState
from swestream_tui.domain.text import count
from swestream_tui.engine.jobs import PATIENCE, Job
from swestream_tui.engine.rollout_job import RolloutJob, SolverState
from swestream_tui.llm.gateway import Gateway
from swestream_tui.rollout import orders
from swestream_tui.rollout.plan import Plan
from swestream_tui.services import Services
from swestream_tui.store import candidates, rollouts
from swestream_tui.store.database import Transaction


class Rollouts:
    def __init__(self, services: Services, tell: Callable[[str], None]) -> None:
        self._services, self._db, self._tell = services, services.db, tell
        self._solvers: dict[str, SolverState] = {}
        """By the text of their plan, so that asking again with other settings starts afresh."""
        self._accepted, self._followed_at = 0, 0.0
        self._paused_earlier: set[int] = set()

    async def aclose(self) -> None:
        for solver in self._solvers.values():
            await solver.gateway.aclose()

    async def recover(self, tx: Transaction) -> int:
        self._paused_earlier = await rollouts.paused_ids(tx)
        return await rollouts.recover(tx)

    async def next_ready(self, activity: Activity) -> Job | None:
        return await self._claim(await self._working(), RolloutState.ERROR, activity)

    async def next_new(self, activity: Activity) -> Job | None:
        solvers = await self._working()
        await self._follow(solvers)
        return await self._claim([each for each in solvers if not each.down], RolloutState.WAITING, activity)

    async def unfinished(self) -> bool:
        solvers = await self._working()
        await self._follow(solvers)
        for solver in solvers:
            for state in [RolloutState.ERROR] if solver.down else [RolloutState.ERROR, RolloutState.WAITING]:
                if await rollouts.any_left(self._db, solver.plan.model, state, PATIENCE):
                    return True
        # Whoever pauses during a run means to resume it. What was paused before it began is not waited for.
        paused = await rollouts.paused_ids(self._db)
        self._paused_earlier &= paused
        return paused != self._paused_earlier

    async def problems(self) -> list[str]:
        """Why rollouts are left undone."""
        stops = [each.stopped for each in self._solvers.values() if each.stopped]
        errors = (await rollouts.totals(self._db)).get(RolloutState.ERROR, 0)
        return stops + [
            f"{count(errors, 'rollout')} in error, such as {first.candidate_id}: {first.detail}"
            for first in await rollouts.in_state(self._db, RolloutState.ERROR, 1)
        ]

    async def _working(self) -> list[SolverState]:
        texts = (await rollouts.plans(self._db)).values()
        for text in texts:
            if text not in self._solvers:
                plan = Plan.parse(text)
                self._solvers[text] = SolverState(plan, self._gateway(plan))
        return [self._solvers[text] for text in texts if not self._solvers[text].stopped]

    def _gateway(self, plan: Plan) -> Gateway:
        """A cap that the rollouts were asked for with still holds in an engine that was given none."""
        own = self._services.settings.model
        caps = {name: cap for name in ("cost_cap", "token_cap") if (cap := getattr(plan, name)) is not None}
        missing = {name: cap for name, cap in caps.items() if getattr(own, name) is None}
        return Gateway(own.model_copy(update=missing)) if missing else self._services.gateway

    async def _claim(self, solvers: list[SolverState], state: RolloutState, activity: Activity) -> Job | None:
        due = [
            (rollout, each)
            for each in solvers
            if (rollout := await rollouts.next_due(self._db, each.plan.model, state))
        ]
        for rollout, solver in sorted(due, key=lambda pair: pair[0].id):
            running = replace(rollout, state=RolloutState.RUNNING)
            async with self._db.transaction() as tx:
                claimed = await rollouts.move(tx, running)
            if claimed:
                return RolloutJob(self._services, solver, running, activity, self._tell)
        return None

    async def _follow(self, solvers: list[SolverState]) -> None:
        followers = [(each.plan, each.plan.follow) for each in solvers if each.plan.follow]
        if not followers or (accepted := (await candidates.totals(self._db))[State.ACCEPTED]) == self._accepted:
            return
        # A transaction that is still open may have read the clock a little earlier.
        since, self._accepted, self._followed_at = self._followed_at, accepted, self._db.clock() - 60
        for plan, filters in followers:
            catalogue = Catalogue(self._db, self._services.workspace, self._services.settings, filters)
            await orders.add(catalogue, plan, since)
