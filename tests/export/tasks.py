"""The sample's tasks, and what a scripted solver does to them."""

import json
from dataclasses import replace

from swestream_tui.engine import run_engine
from swestream_tui.rollout import orders
from swestream_tui.store import candidates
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
    return await run_engine(selection.workspace, selection.settings, selection.db, until_idle=True)


async def revise(db, name, **parts):
    """Replaces parts of a dossier behind the lifecycle's back."""
    old = await candidates.dossier(db, name)
    async with db.transaction() as tx:
        await candidates.save_dossier(tx, name, replace(old, **parts), old)


def rows_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]
