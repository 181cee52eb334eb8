"""The CPU time that the engine and its Podman service spend on each task, and so how many cores one engine can feed.

    python benchmarks/overhead.py --workspace NEW_DIR [--limit 10] [--set KEY=VALUE]... [CLONE...]

Without a clone it runs the sample. The threads of the engine's process share one core, through Python's lock, so the
cores that it can feed are the whole run's CPU time over that process's. Imports are left out. Unset CONTAINER_HOST.
"""

import argparse
import asyncio
import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
from corpus import cpu_seconds, print_table, query

from swestream_tui import ecosystems
from swestream_tui.domain.reading import SourceFilters
from swestream_tui.engine import run_engine
from swestream_tui.settings import load_settings
from swestream_tui.sources.sample import build_sample
from swestream_tui.store import requests
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

RESULT = "overhead.json"
ENGINE = "The engine's process"


class TimedThreads(ThreadPoolExecutor):
    """Adds up the CPU time of each function that `asyncio.to_thread` runs."""

    def __init__(self):
        super().__init__()
        self.seconds = Counter()

    def submit(self, call, *arguments):
        function = call.args[0] if getattr(call, "args", None) else call

        def timed():
            start = time.thread_time()
            try:
                return call(*arguments)
            finally:
                self.seconds[getattr(function, "__qualname__", repr(function))] += time.thread_time() - start

        return super().submit(timed)


async def watch_helpers(seconds):
    """Keeps the latest CPU time of each of the engine's lasting children, without that of their own children."""
    while True:
        for child in psutil.Process().children():
            with suppress(psutil.Error):
                for kind, sign in (("Podman service", "system service"), ("Worker processes", "swestream_tui.workers")):
                    if sign in " ".join(child.cmdline()):
                        family = [each for each in child.children() if each.cmdline() == child.cmdline()]
                        seconds[kind].update({each.pid: sum(each.cpu_times()[:2]) for each in (child, *family)})
        await asyncio.sleep(2)


async def measure(options):
    workspace = Workspace.at(options.workspace)
    workspace.create()
    settings = load_settings(workspace.settings_file, options.set)
    clones = options.clones or [build_sample(workspace.path / "sample")]
    asyncio.get_running_loop().set_default_executor(threads := TimedThreads())
    ecosystems.every()
    helpers = {"Podman service": {}, "Worker processes": {}}
    async with open_database(workspace.database) as db:
        await requests.add(db, [str(clone.resolve()) for clone in clones], options.limit, SourceFilters())
        watching = asyncio.create_task(watch_helpers(helpers))
        start, loop_start = time.process_time(), time.thread_time()
        await run_engine(workspace, settings, db, until_idle=True, tell=print)
        loop, whole = time.thread_time() - loop_start, time.process_time() - start
        watching.cancel()
    parts = {ENGINE: whole, "of which its event loop": loop}
    parts |= {f"of which {name}": spent for name, spent in threads.seconds.most_common(options.top)}
    parts |= {kind: sum(each.values()) for kind, each in helpers.items()}
    (workspace.path / RESULT).write_text(json.dumps({"start": start, "parts": parts}))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", nargs="*", type=Path)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--limit", type=int, default=10)
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    parser.add_argument("--top", type=int, default=3, help="how many of the costliest functions to name")
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inside:
        asyncio.run(measure(options))
        return
    if options.workspace.exists():
        sys.exit(f"{options.workspace} exists. Give a new folder.")
    total = cpu_seconds([sys.executable, *sys.argv, "--inside"])
    result = json.loads((options.workspace / RESULT).read_text())
    [[tasks]] = query(options.workspace, "SELECT count(*) FROM candidates WHERE state IN ('accepted', 'held')")
    parts = {"Everything": total - result["start"], **result["parts"]}
    print_table((f"{tasks} tasks", "CPU s a task"), [(name, f"{s / max(tasks, 1):.2f}") for name, s in parts.items()])
    print(f"\nOne engine can feed {parts['Everything'] / parts[ENGINE]:.0f} cores.")


if __name__ == "__main__":
    main()
