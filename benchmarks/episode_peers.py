"""One task's episodes in SWE-Stream, in Harbor on Podman, and in mini-swe-agent's container environment.

    python3.12 -m venv PEERS && PEERS/bin/pip install harbor podman-compose mini-swe-agent
    python benchmarks/episode_peers.py --peers PEERS --bare 'pytest -q' WORKSPACE ID [--episodes 10]

An episode is offline. It runs `true` 21 times, applies the fix, and is graded in a fresh container. Episodes run one
at a time, and each side's first is left out. No side's own start-up counts. mini-swe-agent has no grader, so its
reward is the exported script in a second environment. `--bare` is the project's own command for the task's tests.
Exits 1 if any reward is not 1.
"""

import argparse
import asyncio
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from datetime import datetime
from pathlib import Path
from statistics import mean, median

from corpus import print_table, swestream

from swestream_tui import open_tasks
from swestream_tui.activity import Activity
from swestream_tui.runtime import open_runtime
from swestream_tui.sandbox.protocol import Command

COMMANDS = 20
MOMENTS = ("started", "first", "commands", "applied", "graded", "ended")


def applying(patch):
    return f"printf %s {shlex.quote(patch)} | git apply --whitespace=nowarn"


async def ours(options, warm):
    episodes = []
    async with open_tasks(options.workspace, include_held=True) as tasks:
        for _ in range(options.episodes + 1):
            if warm:
                await tasks.warm([options.id])
                await asyncio.sleep(2)  # As while a trainer takes its step.
            times = [time.time()]
            async with tasks.start(options.id) as episode:
                for commands in (["true"], ["true"] * COMMANDS, [applying(tasks.spec(options.id).fix)]):
                    for command in commands:
                        assert (await episode.run(command)).exit_code == 0
                    times.append(time.time())
                reward = (await episode.grade()).reward
                times.append(time.time())
            episodes.append(dict(zip(MOMENTS, [*times, time.time()], strict=True), reward=reward))
    return episodes


async def floor(options):
    """The median seconds of one sandbox's start, and of the bare tests on their first run in it."""
    async with open_tasks(options.workspace, include_held=True) as tasks:
        task = tasks.spec(options.id)
    starts, runs = [], []
    async with open_runtime() as runtime:
        for _ in range(options.episodes + 1):
            started = time.monotonic()
            async with runtime.sandbox.open(task.image, task.limits, Activity()) as container:
                await container.run(Command("true", 60))
                starts.append(time.monotonic() - started)
                for patch in filter(None, (task.fix, *task.test_patches)):
                    await container.run(Command(applying(patch), 60))
                result = await container.run(Command(options.bare, task.time_limit))
                assert result.exit_code == 0, result.output
                runs.append(result.seconds)
            await runtime.sandbox.settle()
    return median(starts[1:]), median(runs[1:])


def in_peers(options, folder, program, *arguments):
    variables = {
        "PATH": f"{options.peers / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(Path(__file__).with_name("peers").absolute()),
        "HARBOR_TELEMETRY": "0",
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "MSWEA_GLOBAL_CONFIG_DIR": str(folder),
        "EPISODE": str(folder / "episode.json"),
    }
    command = swestream(folder, "socket", options.peers / "bin" / program, *arguments)
    subprocess.run(command, cwd=folder, env=os.environ | variables, stdout=sys.stderr, check=True)


def harbor(options, folder):
    """Harbor's own way to cut the network pulls helper images, so a Compose file does it."""
    export(options, "--format=harbor", "--output", folder / "tasks")
    file = folder / "tasks" / options.id / "task.toml"
    file.write_text(re.sub(r"(?m)^network_mode = .*\n", "", file.read_text()))
    compose = {"services": {"main": {"network_mode": "none"}}}
    (file.parent / "environment/docker-compose.yaml").write_text(json.dumps(compose))
    run = ["run", "-p", "tasks", "-a", "timed_harbor:TimedAgent", "-e", "podman", "-o", "jobs", "-n", "1", "-q", "-y"]
    in_peers(options, folder, "harbor", *run, "-k", options.episodes + 1)
    episodes = []
    for result in folder.glob("jobs/*/*/result.json"):
        trial, times = json.loads(result.read_text()), json.loads((result.parent / "agent/times.json").read_text())
        moments = (trial["environment_setup"]["started_at"], trial["verifier"]["finished_at"], trial["finished_at"])
        started, *last = (datetime.fromisoformat(moment).timestamp() for moment in moments)
        reward = trial["verifier_result"]["rewards"]["reward"]
        episodes.append(dict(zip(MOMENTS, [started, *times, *last], strict=True), reward=reward))
    return sorted(episodes, key=lambda episode: episode["started"])


def mini_swe_agent(options, folder):
    in_peers(options, folder, "python", "-m", "timed_mini", options.episodes + 1, folder / "mini.json")
    found = json.loads((folder / "mini.json").read_text())
    return [dict(zip(MOMENTS, times, strict=True), reward=reward) for times, reward in found]


def export(options, *arguments):
    command = swestream(options.workspace, "export", options.id, "--include-held", *arguments)
    subprocess.run(command, stdout=sys.stderr, check=True)


def row(name, episodes, hourly=True):
    def spans(start, end):
        return [episode[end] - episode[start] for episode in episodes[1:]]

    medians = (median(spans("started", "first")), median(spans("first", "commands")) / COMMANDS)
    milliseconds = (f"{seconds * 1000:,.0f}" for seconds in (*medians, median(spans("applied", "graded"))))
    return name, *milliseconds, f"{3600 / mean(spans('started', 'ended')):,.0f}" if hourly else ""


def main(options, folder):
    export(options, "--output", folder / "row.jsonl")
    task = json.loads((folder / "row.jsonl").read_text())
    steps = [["true"], ["true"] * COMMANDS, [applying(task["patch"])]]
    (folder / "episode.json").write_text(json.dumps({"steps": steps, **task}))
    found = {
        "SWE-Stream": asyncio.run(ours(options, warm=False)),
        "SWE-Stream, warmed": asyncio.run(ours(options, warm=True)),
        "Harbor": harbor(options, folder),
        "mini-swe-agent": mini_swe_agent(options, folder),
    }
    head = ("", "To the first command's result, ms", "A command, ms", "To the reward, ms", "Episodes an hour")
    print_table(head, [row(name, episodes, "warmed" not in name) for name, episodes in found.items()])
    start, bare = asyncio.run(floor(options))
    print(f"\nA sandbox starts in {start * 1000:,.0f} ms, and the bare tests take {bare * 1000:,.0f} ms.")
    print(f"1.2 times the bare tests plus one start is {(1.2 * bare + start) * 1000:,.0f} ms.")
    return any(episode["reward"] != 1 for episodes in found.values() for episode in episodes)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peers", type=lambda text: Path(text).absolute(), required=True, help="their environment")
    parser.add_argument("--bare", required=True, metavar="COMMAND")
    parser.add_argument("--episodes", type=int, default=10)
    parser.add_argument("workspace", type=Path)
    parser.add_argument("id")
    with tempfile.TemporaryDirectory(prefix="peers-") as scratch:
        sys.exit(main(parser.parse_args(), Path(scratch)))
