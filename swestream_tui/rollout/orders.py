"""Asking for rollouts, and calling them off. Any process writes these rows, and an engine follows them."""

from dataclasses import replace

from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.rollout import basis_of
from swestream_tui.domain.text import count
from swestream_tui.llm.prompts import load_prompt
from swestream_tui.rollout.plan import Plan
from swestream_tui.store import rollouts, runs


async def enqueue(catalogue: Catalogue, follow: bool = False, samples: int | None = None) -> int:
    """Queues the attempts that the chosen tasks still lack, and returns at how many tasks."""
    plan = Plan.of(catalogue.settings, catalogue.filters if follow else None, samples)
    load_prompt("solver", catalogue.workspace.path)  # A mistake in it is told now, not to a running engine.
    await catalogue.check()
    async with catalogue.db.transaction() as tx:
        if not follow and (earlier := (await rollouts.plans(tx)).get(plan.model)):
            plan = replace(plan, follow=Plan.parse(earlier).follow)
        await rollouts.set_plan(tx, plan.model, plan.text)
    return await add(catalogue, plan)


async def add(catalogue: Catalogue, plan: Plan, since: float = 0) -> int:
    tasks = [(task.id, basis_of(task.spec)) async for task in catalogue.tasks(since)]
    async with catalogue.db.transaction() as tx:
        queue = rollouts.add_samples if plan.samples else rollouts.add
        most = plan.samples or plan.limits.attempts
        added = sum([await queue(tx, name, plan.model, basis, most) for name, basis in tasks])
        if added:
            await runs.record(tx, "rollout", f"queued {count(added, 'task')} for {plan.model}")
    return added


async def cancel(catalogue: Catalogue, model: str | None = None) -> int:
    """Drops the chosen tasks' unfinished rollouts, of one model or of all, and stops following."""
    await catalogue.check()
    ids = [task.id async for task in catalogue.tasks()]
    async with catalogue.db.transaction() as tx:
        for name, text in (await rollouts.plans(tx)).items():
            if model in (None, name) and not catalogue.filters.ids:
                await rollouts.set_plan(tx, name, replace(Plan.parse(text), follow=None).text)
        dropped = sum([await rollouts.cancel(tx, name, model) for name in ids])
        await runs.record(tx, "command", f"cancelled {count(dropped, 'rollout')}")
    return dropped
