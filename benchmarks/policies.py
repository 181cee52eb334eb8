"""Batch, fixed-limit streaming and elastic streaming on the workload of workload.py.

    python benchmarks/policies.py [--plot FILE.svg]               32 candidates in real containers; a unit is 1 s
    python benchmarks/policies.py --simulate [--plot FILE.svg]    1,000 on 64 cores, on a virtual clock; a unit is 60 s

All three use the product's scheduler with the same slots. Batch adds a barrier after each stage, and still overlaps
model waits within a stage. Batch and fixed limits cannot raise a sandbox's memory. Plots need matplotlib.
"""

import argparse
import asyncio
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import simulation
from corpus import print_table
from workload import add_candidates, demand

from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import OutOfMemory
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.verdict import Advance, Reject
from swestream_tui.engine.admission import Admission, default_slots, most_waiting
from swestream_tui.engine.host import cores
from swestream_tui.engine.pipeline import Pipeline
from swestream_tui.engine.profiles import Profiles
from swestream_tui.engine.scheduler import Scheduler
from swestream_tui.engine.stage_job import StageContext
from swestream_tui.sandbox.protocol import Command
from swestream_tui.services import open_services
from swestream_tui.settings import load_settings
from swestream_tui.store import candidates
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

MEMORY, HUNGER = 128 * 2**20, 150 * 2**20
BURN = "python3 -Sc 'import time\nkept = b\"x\" * {memory}\nwhile time.process_time() < {seconds}: pass'"


class Batch(Pipeline):
    """No candidate enters a stage before all have left the one before."""

    async def next_ready(self, activity):
        return None

    async def next_new(self, activity):
        tallies = await candidates.tallies(self._db)
        stages = [stage for stage, state in tallies if state in (State.WAITING, State.RUNNING)]
        stage = min(stages, key=lambda stage: stage.position, default="")
        row = await self._db.row(
            "SELECT * FROM candidates WHERE stage = ? AND state = 'waiting' ORDER BY turn", [stage]
        )
        return row and await self.claim(candidates.from_row(row), activity)


POLICIES = {"Batch": (Batch, MEMORY), "Fixed limits": (Pipeline, MEMORY), "Elastic": (Pipeline, 8 * MEMORY)}


@asynccontextmanager
async def real(workspace, settings):
    async with open_database(workspace.database) as db, open_services(workspace, settings, db) as services:
        image = await services.runtime.images.base(Limits(1, 2**31, 2**32), Activity())

        async def compute(need, limits, activity):
            script = BURN.format(memory=HUNGER if need.hungry else 2**20, seconds=need.cpu)
            await services.runtime.sandbox.run(image, Command(script, 600), limits, activity)

        yield db, compute


@asynccontextmanager
async def simulated(workspace, settings):
    free = asyncio.Semaphore(simulation.CORES)

    async def compute(need, limits, activity):
        killed = need.hungry and limits.memory < HUNGER
        async with free:
            await asyncio.sleep(need.cpu * simulation.UNIT * (0.5 if killed else 1))
        if killed:
            raise OutOfMemory

    async with simulation.database(workspace.database) as db:
        yield db, compute


async def run(policy, workspace, simulate):
    """Returns when each task was accepted, the seconds in all, the share of CPU used and the number lost to OOM."""
    lane, most_memory = POLICIES[policy]
    cpus, unit, repos, each = (simulation.CORES, simulation.UNIT, 200, 5) if simulate else (cores(), 1, 8, 4)
    flags = [f"sandbox.memory={MEMORY}", f"sandbox.max_memory={most_memory}", f"model.concurrency={4 * cpus}"]
    settings = load_settings(workspace.settings_file, flags)
    model, used = asyncio.Semaphore(settings.model.concurrency), []
    async with (simulated if simulate else real)(workspace, settings) as (db, compute):

        async def work(candidate, dossier, activity, limits):
            need = demand(candidate)
            if need.cpu:
                await compute(need, limits, activity)
                used.append(need.cpu * unit)
            if need.wait:
                async with activity.waiting("the model"), model:
                    await asyncio.sleep(need.wait * unit)
            return Advance(dossier) if need.passes else Reject(dossier, Reason.UNSUITABLE, "by the workload")

        await add_candidates(db, repos, each)
        slots, started = default_slots(cpus), db.clock()
        context = StageContext(db, settings, Profiles(settings.sandbox, cpus, 2**40), work)
        admission = Admission(settings.engine, slots, db.clock)
        await Scheduler(db, [lane(context)], admission, most_waiting(slots, settings)).run(lambda: True)
        seconds = db.clock() - started
        accepted = await db.rows("SELECT updated_at - ? FROM candidates WHERE state = 'accepted' ORDER BY 1", [started])
        lost = await db.value("SELECT count(*) FROM candidates WHERE code = ?", [Reason.OUT_OF_MEMORY])
    return [row[0] for row in accepted], seconds, sum(used) / seconds / cpus, lost


def plot(results, file, simulate):
    import matplotlib.pyplot as pyplot

    pyplot.rcParams["svg.fonttype"] = "none"
    figure, axes = pyplot.subplots(figsize=(6, 3.2), layout="constrained")
    unit = simulation.UNIT if simulate else 1
    for policy, (moments, seconds, *_) in results.items():
        times = [moment / unit for moment in (0, *moments, seconds)]
        axes.step(times, [*range(len(moments) + 1), len(moments)], where="post", label=policy)
    title = "Simulation: 1,000 candidates on 64 cores" if simulate else f"Real containers on {cores()} cores"
    axes.set(title=title, xlabel="minutes" if simulate else "seconds", ylabel="accepted tasks")
    axes.legend()
    figure.savefig(file, metadata={"Date": None, "Creator": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--simulate", action="store_true")
    parser.add_argument("--plot", type=Path)
    options = parser.parse_args()
    results = {}
    for policy in POLICIES:
        with tempfile.TemporaryDirectory() as folder:
            work = run(policy, Workspace.at(Path(folder)), options.simulate)
            results[policy] = simulation.run(work) if options.simulate else asyncio.run(work)
    rates = {policy: len(moments) / seconds * 3600 for policy, (moments, seconds, *_) in results.items()}
    rows = [
        [
            name,
            len(moments),
            lost,
            f"{seconds:,.0f}",
            f"{cpu:.0%}",
            f"{rates[name]:,.0f}",
            f"{rates[name] / rates['Batch']:.2f}",
        ]
        for name, (moments, seconds, cpu, lost) in results.items()
    ]
    print_table(("Policy", "Accepted", "Lost to OOM", "Seconds", "Useful CPU", "Tasks an hour", "Against batch"), rows)
    if options.plot:
        plot(results, options.plot, options.simulate)


if __name__ == "__main__":
    main()
