"""Validation beside bare pytest and beside `validate_pr` of repo2rlenv: one pair a change, with the images ready.

    python3.12 -m venv PEER && PEER/bin/pip install repo2rlenv==0.9.4
    python benchmarks/validation.py --workspace DIR --peer PEER/bin/python [--rounds 3] CLONE

CLONE is a Python repository. Our pair is the trial of the affected tests. The peer needs the `docker` command, which
is pointed at Podman. It gets one offline container of our newest task image, with the whole history, and picks its
tests itself.
"""

import argparse
import asyncio
import json
import re
import shlex
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import median

from corpus import cpu_seconds, print_table, query, swestream

from swestream_tui import stages
from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.verdict import Hold
from swestream_tui.engine import run_engine
from swestream_tui.sandbox.podman import connect
from swestream_tui.sandbox.protocol import Command
from swestream_tui.settings import load_settings
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import candidates
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

FLAGS = ("tests.suite_seconds=0", "validate.pairs=1", "checks.max_hunks=0", "select.max_per_repo=1000")
LIMITS = Limits(cpus=2, memory=2**32, storage=2**32)


async def tried(workspace):
    """The changes that had a trial run, newest first."""
    async with open_database(workspace.database) as db:
        found = [(each, await candidates.dossier(db, each.id)) async for each in candidates.every(db)]
    return sorted(((each, parts) for each, parts in found if parts.trial), key=lambda pair: -pair[0].merged_at)


async def validate_only(workspace):
    async def stop(step):
        return Hold(step.dossier, Reason.AWAITS_PERSON, "")

    stages.STAGES[StageName.VALIDATE] = stop
    async with open_database(workspace.database) as db:
        await run_engine(workspace, load_settings(workspace.settings_file, FLAGS), db)


def ours(workspace, changes):
    with tempfile.TemporaryDirectory() as folder:
        copy = Workspace.at(Path(folder))
        (copy.path / "repos").symlink_to(workspace.path / "repos")
        with closing(sqlite3.connect(workspace.database)) as old, closing(sqlite3.connect(copy.database)) as new, new:
            old.backup(new)
            new.executemany(
                "UPDATE candidates SET stage = 'tests', state = 'waiting' WHERE id = ?",
                [(each.id,) for each, _ in changes],
            )
            [last] = new.execute("SELECT max(id) FROM attempts").fetchone()
        cpu = cpu_seconds([sys.executable, __file__, "--validate-only", "--workspace", copy.path, "."])
        [(seconds, found)] = query(
            copy.path,
            "SELECT max(ended_at) - min(started_at), sum(result = 'passed') FROM attempts"
            f" WHERE id > {last} AND stage = 'tests'",
        )
    return seconds, cpu, found


async def bare(workspace, changes):
    """Only pytest's own process is timed, so the sandbox around it costs this side nothing."""
    seconds = cpu = 0
    async with connect(load_settings(workspace.settings_file).sandbox, workspace.key) as sandbox:
        for _, parts in changes:
            pytest = f"time python -m pytest -q --continue-on-collection-errors {shlex.join(parts.suite.plan.files)}"
            steps = [f"git apply $INPUT/{patch}; {pytest} >/dev/null 2>&1" for patch in ("tests", "fix")]
            files = {"tests": parts.change.test_patch.encode(), "fix": parts.change.fix.encode()}
            command = Command("\n".join(["TIMEFORMAT='took %R %U %S'", *steps]), 1800, files)
            result = await sandbox.run(parts.environment.image, command, LIMITS, Activity())
            for real, user, system in re.findall(r"took (\S+) (\S+) (\S+)", result.output):
                seconds, cpu = seconds + float(real), cpu + float(user) + float(system)
    return seconds, cpu, None


def peer(workspace, changes, python, at_a_time):
    newest, parts = changes[0]
    work = {
        "image": parts.environment.image,
        "history": Mirror(workspace.mirror(newest.repo)).testbed(newest.merge_commit).hex(),
        "changes": [(each.base_commit, parts.change.fix, parts.change.test_patch) for each, parts in changes],
        "at_a_time": at_a_time,
    }
    command = swestream(workspace.path, "socket", python, Path(__file__).with_name("validation_peer.py"))
    answer = json.loads(subprocess.run(command, input=json.dumps(work).encode(), stdout=-1, check=True).stdout)
    return answer["seconds"], None, answer["verified"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--peer", help="The Python that has repo2rlenv.")
    parser.add_argument("--limit", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--validate-only", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    workspace = Workspace.at(options.workspace)
    if options.validate_only:
        asyncio.run(validate_only(workspace))
        return
    run = swestream(
        workspace.path,
        *(f"--set={flag}" for flag in FLAGS),
        "run",
        "--headless",
        "--limit",
        options.limit,
        options.clone,
    )
    subprocess.run(run, stdout=sys.stderr, check=True)
    changes = asyncio.run(tried(workspace))
    sides = {
        "SWE-Stream": lambda: ours(workspace, changes),
        "Bare pytest": lambda: asyncio.run(bare(workspace, changes)),
    }
    if options.peer:
        sides["repo2rlenv"] = lambda: peer(workspace, changes, options.peer, 1)
        sides["repo2rlenv, two at a time"] = lambda: peer(workspace, changes, options.peer, 2)
    rounds = [[side() for side in sides.values()] for _ in range(options.rounds)]
    rows = []
    for name, results in zip(sides, zip(*rounds, strict=True), strict=True):
        figures = ["" if None in each else f"{median(each):.3g}" for each in zip(*results, strict=True)]
        rows.append([name, *figures])
    print(f"{len(changes)} changes; the median of {options.rounds} rounds\n")
    print_table(("", "Seconds", "CPU seconds", "With an F2P test"), rows)


if __name__ == "__main__":
    main()
