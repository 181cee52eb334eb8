"""Measures the CPU time that the checks add to a task, on the validated tasks of a workspace. It changes nothing there.

    python benchmarks/checks.py --workspace DIR [--every N]

For each task it makes the statement and runs every check afresh, and then runs one pair. A task's own cost is taken
as its pairs alone, without its builds, so the share is an upper bound. CPU time is that of this process, git, Podman's
service and the scripts in the sandboxes, so other work on the machine hardly changes it.
"""

import argparse
import asyncio
import os
import re
import tempfile
from collections import Counter, defaultdict
from dataclasses import replace
from pathlib import Path

import psutil
from corpus import print_table

from swestream_tui.activity import Activity
from swestream_tui.catalogue.images import workbench_of
from swestream_tui.checks import run_checks
from swestream_tui.domain.candidate import State
from swestream_tui.experiments.confirmation import confirm_lists
from swestream_tui.experiments.layer_index import lower_indexes
from swestream_tui.services import open_services
from swestream_tui.settings import load_settings
from swestream_tui.statements.compose import compose
from swestream_tui.statements.gathering import gather
from swestream_tui.store import candidates, records, results
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

PARTS = ("tasks", "pairs", "checks", "indexes")


class Meter:
    def __init__(self, sandbox):
        self._inside, self._sandbox, self._run = 0.0, sandbox, sandbox.run
        sandbox.run = self._timed

    async def measure(self, work):
        started = self._now()
        await work
        await self._sandbox.settle()
        return self._now() - started

    def _now(self):
        own = psutil.Process()
        return self._inside + sum(sum(process.cpu_times()[:4]) for process in (own, *own.children()))

    async def _timed(self, image, command, limits, activity):
        script = f"trap 'echo; times' EXIT\n{command.script}"
        result = await self._run(image, replace(command, script=script), limits, activity)
        self._inside += sum(60 * int(m) + float(s) for m, s in re.findall(r"(\d+)m([\d.]+)s", result.output[-80:]))
        return result


async def check(bench, task, before, settings):
    await run_checks(bench, compose(await gather(bench, task, before)), before, settings)


async def measure(workspace, every):
    costs = defaultdict(Counter)
    settings = load_settings(workspace.settings_file)
    async with open_database(workspace.database) as db, open_services(workspace, settings, db) as services:
        meter = Meter(services.runtime.sandbox)
        names = [each.id async for each in candidates.every(db, [State.ACCEPTED, State.HELD]) if each.validated]
        for name in names[::every]:
            task = await records.task(db, name)
            bench = workbench_of(services, task, Activity())
            before = await results.load_run(db, task.validation.last.before)
            lineage = await services.runtime.images.lineage(await bench.image(task.environment))
            cost = Counter(tasks=1, indexes=await meter.measure(lower_indexes(bench, lineage)))
            cost["checks"] = await meter.measure(check(bench, task, before, settings))
            cost["pairs"] = task.validation.pairs * await meter.measure(confirm_lists(bench, task))
            costs[task.candidate.repo].update(cost)
    return {**costs, "All": sum(costs.values(), Counter())}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="Take every Nth task.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache  # So that no shared layer has been indexed yet.
        costs = asyncio.run(measure(Workspace.at(options.workspace), options.every))
    rows = [
        [repo, *(f"{cost[part]:.0f}" for part in PARTS), f"{cost['checks'] / cost['pairs']:.0%}"]
        for repo, cost in costs.items()
    ]
    print_table(("Repository", "Tasks", "Pairs, CPU s", "Checks, CPU s", "Shared indexes, CPU s", "Checks add"), rows)


if __name__ == "__main__":
    main()
