"""The cost of one dispatch, and the engine's memory, with more and more candidates waiting.

    python benchmarks/dispatch.py [--waiting 20000 200000] [--dispatches 3000] [--rounds 5]

The whole engine runs, in a process of its own, with stages that pass at once. The sizes take turns, and each figure is
the median of the rounds, with their range.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import psutil
from corpus import print_table
from workload import add_candidates

from swestream_tui import stages
from swestream_tui.domain.verdict import Advance
from swestream_tui.engine import run_engine
from swestream_tui.settings import load_settings
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

PER_REPO = 100


async def fill(folder, waiting):
    folder.mkdir()
    async with open_database(Workspace.at(folder).database) as db:
        await add_candidates(db, waiting // PER_REPO, PER_REPO)


async def measure(workspace, dispatches):
    moments, done = [], asyncio.Event()

    async def passes(step):
        moments.append((time.perf_counter(), time.process_time()))
        if len(moments) > dispatches:
            done.set()
        return Advance(step.dossier)

    stages.STAGES.update(dict.fromkeys(stages.STAGES, passes))
    async with open_database(workspace.database) as db:
        engine = asyncio.create_task(run_engine(workspace, load_settings(workspace.settings_file), db, lambda: False))
        await done.wait()
        memory = psutil.Process().memory_info().rss / 2**20
        engine.cancel()
        await asyncio.wait([engine])
    costs = [(end - start) / dispatches * 1000 for start, end in zip(moments[0], moments[dispatches], strict=True)]
    print(json.dumps([*costs, memory]))


def spread(values):
    return f"{median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--waiting", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--dispatches", type=int, default=3000)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--measure", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        asyncio.run(measure(Workspace.at(options.measure), options.dispatches))
        return
    rounds = {waiting: [] for waiting in options.waiting}
    command = [sys.executable, __file__, "--dispatches", str(options.dispatches), "--measure"]
    with tempfile.TemporaryDirectory() as folder:
        for waiting in rounds:
            asyncio.run(fill(Path(folder, str(waiting)), waiting))
        for waiting in [*rounds] * options.rounds:
            rounds[waiting].append(json.loads(subprocess.check_output([*command, Path(folder, str(waiting))])))
    rows = [[f"{waiting:,}", *map(spread, zip(*seen, strict=True))] for waiting, seen in rounds.items()]
    print_table(("Waiting", "ms a step", "CPU ms a step", "MiB"), rows)


if __name__ == "__main__":
    main()
