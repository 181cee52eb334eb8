"""Asking for rollouts, and calling them off. Any process writes these rows, and an engine follows them."""

from dataclasses import replace

from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.rollout import basis_of
from swestream_tui.domain.text import count
from swestream_tui.llm.prompts import load_prompt
from swestream_tui.rollout.plan import Plan
from swestream_tui.store import rollouts, runs


async def enqueue(selection: Catalogue, follow: bool = False) -> int:
    """Queues an attempt at each chosen task that the model has neither resolved nor used up. Returns how many."""
    plan = Plan.of(selection.settings, selection.filters if follow else None)
    load_prompt("solver", selection.workspace.path)  # A mistake in it is told now, not to a running engine.
    await selection.check()
    async with selection.db.transaction() as tx:
        if not follow and (earlier := (await rollouts.plans(tx)).get(plan.model)):
            plan = replace(plan, follow=Plan.parse(earlier).follow)
        await rollouts.set_plan(tx, plan.model, plan.text)
    return await add(selection, plan)


async def add(selection: Catalogue, plan: Plan, since: float = 0) -> int:
    tasks = [(entry.id, basis_of(entry.task)) async for entry in selection.entries(since)]
    async with selection.db.transaction() as tx:
        added = sum([await rollouts.add(tx, name, plan.model, basis, plan.limits.attempts) for name, basis in tasks])
        if added:
            await runs.record(tx, "rollout", f"queued {count(added, 'task')} for {plan.model}")
    return added


async def cancel(selection: Catalogue, model: str | None = None) -> int:
    """Drops the chosen tasks' unfinished rollouts, of one model or of all, and stops following."""
    await selection.check()
    ids = [entry.id async for entry in selection.entries()]
    async with selection.db.transaction() as tx:
        for name, text in (await rollouts.plans(tx)).items():
            if model in (None, name) and not selection.filters.ids:
                await rollouts.set_plan(tx, name, replace(Plan.parse(text), follow=None).text)
        dropped = sum([await rollouts.cancel(tx, name, model) for name in ids])
        await runs.record(tx, "command", f"cancelled {count(dropped, 'rollout')}")
    return dropped
