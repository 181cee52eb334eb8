"""Many episodes at once, while their sandboxes and the Podman service are killed at random.

    python benchmarks/episodes.py BUNDLE_OR_WORKSPACE [--episodes 1000] [--at-once 16] [--kill-every 5]

Every other episode applies its task's fix, so each reward is known. It exits 1 for a wrong reward or a leftover
container. With `--kill-every 0 --at-once 1`, the times are those of an undisturbed episode.
"""

import argparse
import asyncio
import json
import os
import random
import shlex
import statistics
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress

import psutil

from swestream_tui import NotGraded, open_tasks
from swestream_tui.domain.errors import Trouble
from swestream_tui.runtime import open_runtime

OURS = json.dumps({"name": [f"^swestream-episodes-{os.getpid()}-"]})


async def attempt(tasks, number, times):
    name, fixing = tasks.ids[number // 2 % len(tasks.ids)], number % 2
    command = f"printf %s {shlex.quote(tasks.spec(name).fix)} | git apply" if fixing else "true"
    started = time.monotonic()
    try:
        async with tasks.start(name) as episode:
            await episode.run("true")
            first = time.monotonic()
            await episode.run(command)
            second = time.monotonic()
            reward = (await episode.grade()).reward
            times["to the first command's result"].append(first - started)
            times["a command"].append(second - first)
            times["to the reward"].append(time.monotonic() - second)
    except NotGraded:
        return "not graded"
    return "right" if reward == fixing else "WRONG"


async def kill_at_random(api, seconds, tally):
    """It kills only this process's own sandboxes and service."""
    chance = random.Random(0)
    while seconds:
        await asyncio.sleep(chance.expovariate(1 / seconds))
        if chance.random() < 0.2 and api.service.process:
            api.service.process.kill()
            tally["services killed"] += 1
            continue
        with suppress(Trouble, IndexError):
            victim = chance.choice(await api.call("get", "/containers/json", filters=OURS))
            await api.call("post", f"/containers/{victim['Id']}/kill")
            tally["sandboxes killed"] += 1


async def main(options):
    tally, times, numbers, memory = Counter(), defaultdict(list), iter(range(options.episodes)), []

    async def work():
        for number in numbers:
            tally[await attempt(tasks, number, times)] += 1
            memory.append(psutil.Process().memory_info().rss // 2**20)

    async with open_tasks(options.path) as tasks:
        await tasks.prepare()
        killer = asyncio.create_task(kill_at_random(tasks._runtime.sandbox.api, options.kill_every, tally))
        started = time.monotonic()
        await asyncio.gather(*(work() for _ in range(options.at_once)))
        seconds = time.monotonic() - started
        killer.cancel()
    async with open_runtime() as runtime:
        tally["containers left"] = len(
            await runtime.sandbox.api.call("get", "/containers/json", all=True, filters=OURS)
        )
    print(f"{options.episodes:,} episodes in {seconds:.0f} s: {dict(tally)}")
    print(f"Memory: {memory[0]} MiB after the first, {memory[-1]} MiB after the last")
    for what, taken in times.items():
        print(f"Median seconds {what}: {statistics.median(taken):.3f}")
    return int(bool(tally["WRONG"] or tally["containers left"]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path")
    parser.add_argument("--episodes", type=int, default=1000)
    parser.add_argument("--at-once", type=int, default=16)
    parser.add_argument("--kill-every", type=float, default=5, help="mean seconds between kills; 0 for none")
    sys.exit(asyncio.run(main(parser.parse_args())))
