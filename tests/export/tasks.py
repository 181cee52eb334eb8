"""The sample's tasks, and what a scripted solver does to them."""

import json
from dataclasses import replace

from swestream_tui.domain.rollout import RolloutState, basis_of
from swestream_tui.engine import run_engine
from swestream_tui.rollout import orders
from swestream_tui.store import candidates, records, rollouts
from tests.support.model import bash, says

ZERO, DAYS = "sample__timespans-2", "sample__timespans-6"
SOURCE = "timespans/__init__.py"
FIXES = {
    ZERO: f"""sed -i 's/return text$/return text or "0s"/' {SOURCE}""",
    DAYS: f"""sed -i 's/{{"h"/{{"d": 86400, "h"/' {SOURCE}""",
}


def task_of(request):
    return ZERO if "render(0)" in request["messages"][1]["content"] else DAYS


def turn_of(request):
    return sum(message["role"] == "assistant" for message in request["messages"])


def solver(request):
    return says("Fixed.") if turn_of(request) else bash(FIXES[task_of(request)])


def flags(server, *more):
    return ["rollout.model.name=solver", f"rollout.model.base_url={server.url}", "engine.retry_seconds=0.01", *more]


async def roll_out(selection):
    """Returns why any rollout was left undone."""
    await orders.enqueue(selection)
    return await run_engine(selection.workspace, selection.settings, selection.db)


async def revise(db, name, **parts):
    """Replaces parts of a dossier behind the lifecycle's back."""
    old = await candidates.dossier(db, name)
    async with db.transaction() as tx:
        await candidates.save_dossier(tx, name, replace(old, **parts), old)


async def record_rollouts(db, name, model, *results):
    """Stores graded attempts without running them."""
    basis = basis_of((await records.task(db, name)).spec)
    earlier = [each for each in await rollouts.of_candidate(db, name) if each.model == model]
    async with db.transaction() as tx:
        await rollouts.set_plan(tx, model, "a plan that names a server and a key")
        await rollouts.add_samples(tx, name, model, basis, len(earlier) + len(results))
        waiting = [each for each in await rollouts.of_candidate(tx, name) if not each.finished]
        for rollout, resolved in zip(waiting, results, strict=True):
            talk = [{"role": role, "content": "caf\u00e9 \ud800"} for role in ("system", "user", "assistant")]
            await rollouts.move(tx, replace(rollout, state=RolloutState.RUNNING))
            await rollouts.report(tx, replace(rollout, ending="answered"), 0, talk)
            await rollouts.save_patch(tx, rollout.id, b"\xff a patch")
            await rollouts.move(tx, replace(rollout, state=RolloutState("resolved" if resolved else "unresolved")))


def contents(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
