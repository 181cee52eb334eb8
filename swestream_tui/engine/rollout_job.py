"""One rollout, from its claim to its grade."""

import json
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.activity import Activity
from swestream_tui.catalogue.images import ready_task
from swestream_tui.domain.errors import Fatal, SwestreamError, Trouble
from swestream_tui.domain.rollout import Rollout, RolloutState, basis_of
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.text import one_line
from swestream_tui.engine.jobs import Instruction, back_off
from swestream_tui.grading import NotApplied
from swestream_tui.llm.gateway import Gateway, MeteredModel
from swestream_tui.llm.prompts import load_prompt
from swestream_tui.llm.protocol import ChatRequest, Message, Model, ModelStopped, Reply
from swestream_tui.rollout.plan import Plan
from swestream_tui.rollout.solve import solve
from swestream_tui.runtime.episode import Forfeit, SandboxLost
from swestream_tui.services import Services
from swestream_tui.store import rollouts, runs
from swestream_tui.store.database import Transaction
from swestream_tui.store.spending import Account

MOST_FAILING = 8


@dataclass
class SolverState:
    """How one plan's model fares in this run."""

    plan: Plan
    gateway: Gateway
    stopped: str = ""
    failing: set[int] = field(default_factory=set)
    """The rollouts whose call has failed since the model last answered."""

    @property
    def down(self) -> bool:
        """Further rollouts would only join the failing ones, whose retries show when the model is back."""
        return len(self.failing) >= MOST_FAILING


class RolloutJob:
    def __init__(
        self, services: Services, solver: SolverState, rollout: Rollout, activity: Activity, tell: Callable[[str], None]
    ) -> None:
        self.activity, self.name = activity, rollout.candidate_id
        self._services, self._db, self._solver, self._tell = services, services.db, solver, tell
        self._rollout, self._last_error = rollout, rollout.detail
        self._model: Model
        self._messages: Sequence[Message] = ()
        self._stored = 0

    async def run(self) -> None:
        state, detail = await self._outcome()
        failures = self._rollout.failures + 1 if state is RolloutState.ERROR else 0
        ended = replace(self._rollout, state=state, detail=one_line(detail, 500), failures=failures)
        wait = back_off(failures, self._services.settings.engine.retry_seconds) if failures else 0
        async with self._db.transaction() as tx:
            await self.report(tx)
            if not await rollouts.move(tx, ended, wait):
                return
            if failures:
                await runs.record(tx, "error", f"{self.name} rollout: {ended.detail}")
            if ended.finished:
                await rollouts.forget_answers(tx, self.name)
            if ended.finished and not self._solver.plan.samples:  # Samples were all queued at once.
                await rollouts.add(tx, self.name, ended.model, ended.basis, self._solver.plan.limits.attempts)
        if state is not RolloutState.WAITING:
            line = f"error, {ended.detail}; retry in {wait:.0f} s" if failures else ended.detail
            self._tell(f"{self.name} rollout {ended.number} by {ended.model}: {line}")

    async def instruction(self) -> Instruction:
        paused = await rollouts.is_paused(self._db, self._rollout.id)
        return Instruction.CANCEL if paused is None else Instruction.PAUSE if paused else Instruction.GO

    async def report(self, tx: Transaction) -> None:
        self.activity.drain()  # The trajectory is a rollout's log.
        start, self._stored = self._stored, len(self._messages)
        doing = "paused" if self.activity.parked and self.activity.pause_wanted else self.activity.now
        await rollouts.report(tx, replace(self._rollout, detail=doing), start, self._messages[start:])

    async def complete(self, request: ChatRequest) -> Reply:
        """The model, watched, so that the trajectory can be read while it grows."""
        self._messages = request.messages
        try:
            reply = await self._model.complete(request)
        except Trouble:
            self._solver.failing.add(self._rollout.id)
            raise
        self._solver.failing.clear()
        old = self._rollout
        self._rollout = replace(
            old,
            tools=json.dumps([tool.schema for tool in request.tools]),
            turns=old.turns + 1,
            tokens_in=old.tokens_in + reply.tokens_in,
            tokens_out=old.tokens_out + reply.tokens_out,
            length=reply.tokens_in + reply.tokens_out,
            cost=old.cost + self._solver.plan.endpoint.cost(reply.tokens_in, reply.tokens_out, reply.tokens_cached),
        )
        return reply

    async def _outcome(self) -> tuple[RolloutState, str]:
        try:
            task = await ready_task(self._services, self.name, self.activity)
            if basis_of(task) != self._rollout.basis:
                async with self._db.transaction() as tx:
                    await rollouts.drop(tx, self._rollout.id)
                return RolloutState.WAITING, "its task was revised after it was queued"
            patch = (
                await rollouts.patch(self._db, self._rollout.id) if self._rollout.ending else await self._solve(task)
            )
            if not patch:
                raise Forfeit("it changed nothing")
            self.activity.say("grading its patch")
            grade = await self._services.runtime.grade(task, patch, self.activity)
        except (Forfeit, NotApplied) as error:
            return RolloutState.UNRESOLVED, f"not resolved: {error}"
        except ModelStopped as error:
            self._solver.stopped = str(error)
            return RolloutState.WAITING, str(error)
        except Fatal:
            raise
        except SwestreamError as error:
            # A lost sandbox is our trouble the first time. At the same command again, it is the solver's doing.
            if isinstance(error, SandboxLost) and str(error) == self._last_error:
                return RolloutState.UNRESOLVED, f"not resolved: {error}, twice"
            return RolloutState.ERROR, str(error)
        except Exception as error:
            return RolloutState.ERROR, f"internal error: {error!r} {traceback.format_tb(error.__traceback__)[-1]}"
        return RolloutState.RESOLVED if grade.resolved else RolloutState.UNRESOLVED, grade.summary

    async def _solve(self, task: TaskSpec) -> bytes:
        """After a restart the answers received so far are replayed, and their commands run again."""
        solver, prompt = self._solver, load_prompt("solver", self._services.workspace.path)
        account, basis = Account(self._db, self.name, rollouts.STAGE), f"rollout {self._rollout.id}"
        self._model = MeteredModel(
            solver.gateway, solver.plan.endpoint, account, self.activity, "solver", prompt.hash, basis
        )
        self._rollout = replace(self._rollout, turns=0, tokens_in=0, tokens_out=0, cost=0)
        async with self._services.runtime.start(task, self.activity) as episode:
            plan = solver.plan
            solution = await solve(episode, self, prompt, plan.limits, plan.endpoint.context_tokens, self.activity)
        async with self._db.transaction() as tx:
            await rollouts.save_patch(tx, self._rollout.id, solution.patch)
            self._messages, self._rollout = solution.messages, replace(self._rollout, ending=solution.ending)
            await self.report(tx)
        return solution.patch
