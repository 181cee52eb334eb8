"""The app's speed and size with very many candidates, measured from outside through a 160x48 terminal.

    python benchmarks/app.py [--candidates 200000] [--rounds 8]

attached: the app watches a whole engine in another process, whose 8 slots run stand-in stages that each take a second
and write a log. own engine: the app runs the engine, on the sample in real sandboxes; the other candidates are paused.
Idle means that no key is pressed; with its own engine, also that the sample is done.
"""

import argparse
import asyncio
import math
import os
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from corpus import print_table

from swestream_tui.domain.candidate import State
from swestream_tui.domain.verdict import Advance
from swestream_tui.settings import load_settings
from swestream_tui.store import attempts, commands
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace
from tests.support.terminal import Terminal
from tests.ui import made

PER_REPO = 100
IDLE_SECONDS = 20
PREVIEW = r"╭─ \S+-\w+ ─"
"""The preview's frame is drawn again only when the cursor is on another candidate, and after the list is."""
TABS, ESCAPE = "Origin", "\x1b[27u"
PASTE = "\x1b[200~", "\x1b[201~"
SEARCHES = {
    "a repository": "repo:made/r77",
    "a word of a few hundred candidates": "1234",
    "a word of every candidate": "reading",
    "a language": "lang:go",
    "a word of 45%, all at the list's end": "notice",
    "one candidate": "made__huge",
}
ROUND = [
    *[("move the cursor", "j", PREVIEW)] * 12,
    *[("move the cursor", "k", PREVIEW)] * 4,
    ("change screen", "\r", "Attempts"),
    *[("change tab or candidate", "]", TABS)] * 4,
    *[("change tab or candidate", "L", "made__")] * 2,
    ("change screen", ESCAPE, "Stages"),
    ("jump, or change view or sort", "G", PREVIEW),
    # Two orders may begin with the same candidate, so the cursor leaves the top between them.
    *[("jump, or change view or sort", "s", PREVIEW), ("move the cursor", "\x1b[6~", PREVIEW)] * 4,
    ("jump, or change view or sort", "F", PREVIEW),
    ("jump, or change view or sort", "f", PREVIEW),
    ("change screen", "2", "Statement"),
    *[("change tab or candidate", " ", "made__")] * 2,
    ("change screen", "3", "Yield by"),
    ("change screen", "4", "Sources"),
    ("change screen", "1", "Stages"),
]
_FILL = """
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < :total)
INSERT INTO candidates (id, repo, merge_commit, base_commit, title, merged_at, language, stage, state, validated, code,
                        reason, returns, failed_reviews, failures, paused, turn, updated_at)
SELECT printf('made__r%d-%d', n / :each, n), 'made/r' || (n / :each), hex(randomblob(20)), hex(randomblob(20)),
       'Mend the reading of a value that ends in a sign, number ' || n, abs(random()) % 1700000000,
       json_extract('["python", "go", "java"]', printf('$[%d]', n / :each % 3)),
       iif(n % 20 = 0, 'review', 'select'), iif(n % 20 = 0, 'accepted', iif(n % 2, 'waiting', 'rejected')), n % 20 = 0,
       iif(n % 20 AND NOT n % 2, iif(n % 3, 'no_tests', 'documentation'), ''),
       iif(n % 20 AND NOT n % 2, 'it changes nothing that a test could notice', ''), '{}', 0, 0, 0, n % :each, :now - n
FROM numbers"""


async def fill(workspace, total):
    """Half wait, 45% are rejected and 5% accepted. One has a 100 MB log and a 20,000-line fix."""
    async with open_database(workspace.database) as db:
        async with db.transaction() as tx:
            repos = [(f"made/r{number}",) for number in range(math.ceil(total / PER_REPO))]
            await tx.run_many("INSERT INTO repos (name, location) VALUES (?, 'nowhere')", repos)
            await tx.run(_FILL, {"total": total, "each": PER_REPO, "now": time.time() - 7200})
        for number in range(60):
            await made.add(db, f"made__spans-{number}", parts=made.dossier(p2p=500))
        huge = made.dossier(added=[f"value_{n} = compute({n}, 'text')  # huge" for n in range(20_000)])
        name = await made.add(db, "made__huge-1", State.REJECTED, huge)
        attempt = (await attempts.history(db, name))[-1].id
        async with db.transaction() as tx:
            for _ in range(100):
                await attempts.append_log(tx, attempt, f"{'compiling a huge file ':.<99}\n" * 10_000)
        await db.rows("PRAGMA wal_checkpoint(TRUNCATE)")


async def pause_all(workspace):
    async with open_database(workspace.database) as db:
        for row in await db.rows("SELECT name FROM repos"):
            await commands.pause_repo(db, row["name"])


async def stand_in_engine(workspace):
    from swestream_tui import stages
    from swestream_tui.engine import run_engine

    parts = made.dossier(findings=(made.FAIR,))

    async def work(step):
        for part in range(4):
            step.bench.activity.say(f"part {part} of {step.candidate.stage}")
            step.bench.activity.log("a line of output\n" * 25)
            await asyncio.sleep(0.25)
        return Advance(parts)

    stages.STAGES.update(dict.fromkeys(stages.STAGES, work))
    settings = load_settings(workspace.settings_file, ["engine.slots=8", "engine.congested_cpu=1"])
    with workspace.lock():
        async with open_database(workspace.database) as db:
            engine = asyncio.create_task(run_engine(workspace, settings, db, may_end=lambda: False))
            print("locked", flush=True)
            await asyncio.to_thread(sys.stdin.read)
            engine.cancel()
            with suppress(asyncio.CancelledError):
                await engine


def p95(values):
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


def timed(terminal, keys, pattern):
    """Wall and CPU milliseconds. The CPU time includes whatever follows the frame."""
    cpu, seconds = terminal.cpu_seconds(), terminal.press(keys, pattern)
    terminal.drain(0.12)
    return seconds * 1000, (terminal.cpu_seconds() - cpu) * 1000


def measure(workspace, rounds, *arguments):
    command = [sys.executable, "-m", "swestream_tui", *arguments]
    with Terminal(command, {"SWESTREAM_WORKSPACE": str(workspace.path)}) as terminal:
        painted = terminal.expect(r"1 of [\d,]+") - terminal.started
        figures = {"First paint": f"{painted:.2f} s ({terminal.cpu_seconds():.2f} CPU s)"}
        terminal.expect("slots? busy")
        terminal.drain(2)
        times = defaultdict(list)
        for kind, keys, pattern in ROUND * rounds:
            times[kind].append(timed(terminal, keys, pattern))
        times["any of these"] = [each for kind in list(times) for each in times[kind]]
        for kind, pairs in times.items():
            wall, cpu = (p95(column) for column in zip(*pairs, strict=True))
            figures[f"P95 to {kind}"] = f"{wall:.0f} ms ({cpu:.0f} CPU ms; {len(pairs)} keys)"
        while arguments and busy(workspace):
            terminal.drain(1)
        terminal.drain(3)
        cpu = terminal.cpu_seconds()
        terminal.drain(IDLE_SECONDS)
        figures["Idle"] = f"{(terminal.cpu_seconds() - cpu) / IDLE_SECONDS:.1%} of a core"
        figures |= open_huge(terminal)
        return figures | {"Peak memory": f"{terminal.peak_megabytes():.0f} MB"}


def busy(workspace):
    async def unfinished():
        async with open_database(workspace.database) as db:
            return await db.value("SELECT sum(total) FROM tallies WHERE state IN ('waiting', 'running')")

    return asyncio.run(unfinished())


def searched(terminal, words):
    """Wall and CPU milliseconds from the last key to the frame with the results. The median of five, by CPU time."""
    times = []
    for _ in range(5):
        terminal.type(f"/{ESCAPE}")
        terminal.drain(0.5)
        terminal.press("/", "rollout:")
        terminal.drain(1)
        cpu, seconds = terminal.cpu_seconds(), terminal.press(f"{PASTE[0]}{words}{PASTE[1]}\r", f"/{words[:12]}.* of ")
        times.append((seconds * 1000, (terminal.cpu_seconds() - cpu) * 1000))
        terminal.drain(0.5)
    return sorted(times, key=lambda pair: pair[1])[2]


def open_huge(terminal):
    steps = {}
    for name, words in SEARCHES.items():
        steps[f"Search: {name}"] = searched(terminal, words)
    steps["Open a 100 MB log"] = timed(terminal, "\r", "compiling a huge")
    steps["Go to its top"] = timed(terminal, "g", "── review")
    timed(terminal, "]", TABS)
    steps["Open a 20,000-line diff"] = timed(terminal, "]", "value_0 ")
    steps["Go to its end"] = timed(terminal, "G", "value_19999")
    return {name: f"{wall:.0f} ms ({cpu:.0f} CPU ms)" for name, (wall, cpu) in steps.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--candidates", type=int, default=200_000)
    parser.add_argument("--rounds", type=int, default=8, help=f"of {len(ROUND)} keys each")
    parser.add_argument("--attached-only", action="store_true", help="start no sandbox")
    parser.add_argument("--engine", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.engine:
        asyncio.run(stand_in_engine(Workspace.at(options.engine)))
        return
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Only a first launch has to compile what it imports.
    subprocess.run(
        [sys.executable, "-c", "import swestream_tui.ui, swestream_tui.cli as cli; cli.main()", "-h"],
        capture_output=True,
    )
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.at(Path(folder))
        asyncio.run(fill(workspace, options.candidates))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen([sys.executable, __file__, "--engine", folder], **pipes) as engine:
            engine.stdout.readline()
            attached = measure(workspace, options.rounds)
        if options.attached_only:
            print_table(("", "Attached"), list(attached.items()))
            return
        asyncio.run(pause_all(workspace))
        own = measure(workspace, options.rounds, "run", "--sample")
    print_table(("", "Attached", "Own engine"), [(name, attached[name], own[name]) for name in attached])


if __name__ == "__main__":
    main()
