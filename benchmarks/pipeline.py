"""The whole pipeline beside the usual way: one image from the toolchain for each candidate, one candidate at a time.

    python benchmarks/pipeline.py [--limit 20] CLONE...

Both sides are the product, with the same recipes, checks and test runs, and both start with only the toolchains built.
The usual way has one slot, and a mark in each layer that keeps candidates from sharing it. CPU use is the machine's,
sampled while a candidate waits.
"""

import argparse
import asyncio
import secrets
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import psutil
from corpus import print_table

from swestream_tui.domain.candidate import State
from swestream_tui.domain.reading import SourceFilters
from swestream_tui.domain.text import size
from swestream_tui.engine import disk, run_engine
from swestream_tui.sandbox.images import BuildFailed, Images
from swestream_tui.services import open_services
from swestream_tui.settings import load_settings
from swestream_tui.store import candidates, requests, resources
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace


def marked_builds(shared):
    build, run = Images.build, secrets.token_hex()

    async def marked(images, recipe, commit, *rest):
        first, *others = recipe.layers
        first = replace(first, script=f"# {run} {'' if shared else commit}\n{first.script}")
        return await build(images, replace(recipe, layers=(first, *others)), commit, *rest)

    return patch.object(Images, "build", marked)


def toolchains_only():
    seen = set()

    async def build(images, recipe, commit, testbed, *rest):
        if commit not in seen:
            seen.add(commit)
            await images.shared(replace(recipe, layers=()), *rest)
        raise BuildFailed("task", "only the toolchain is wanted")

    return patch.object(Images, "build", build)


@asynccontextmanager
async def new_workspace(options, flags=()):
    """Gives a function that runs it, and its database. Its images are removed afterwards."""
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.at(Path(folder))
        settings = load_settings(workspace.settings_file, flags)
        async with open_database(workspace.database) as db:
            await requests.add(db, [str(clone.resolve()) for clone in options.clones], options.limit, SourceFilters())
            yield partial(run_engine, workspace, settings, db, True, partial(print, file=sys.stderr)), db
            async with open_services(workspace, settings, db) as services:
                await disk.evict(services)


async def sample_cpu(db, shares):
    while True:
        psutil.cpu_percent()
        await asyncio.sleep(1)
        if (await candidates.totals(db))[State.WAITING]:
            shares.append(psutil.cpu_percent() / 100)


async def measure(options, usual):
    shares = []
    async with new_workspace(options, ["engine.slots=1"] * usual) as (run, db):
        sampling, started = asyncio.create_task(sample_cpu(db, shares)), time.monotonic()
        with marked_builds(shared=not usual):
            await run()
        seconds, added = time.monotonic() - started, await resources.image_bytes(db)
        sampling.cancel()
        tasks = await db.value("SELECT count(*) FROM candidates WHERE validated")
    return [tasks, f"{seconds:.0f}", f"{tasks / seconds * 3600:.0f}", size(added / tasks), f"{fmean(shares):.0%}"]


async def compare(options):
    async with new_workspace(options) as (run, _):
        with toolchains_only():
            await run()
        return [["SWE-Stream", *await measure(options, False)], ["The usual way", *await measure(options, True)]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--limit", type=int, default=20)
    rows = asyncio.run(compare(parser.parse_args()))
    print_table(("", "Validated tasks", "Seconds", "Tasks an hour", "Added disk a task", "CPU use"), rows)


if __name__ == "__main__":
    main()
