"""Grades a battery of wrong and right solutions on a workspace's accepted and held tasks. See solutions.py.

    python benchmarks/rewards.py --workspace DIR [--per-repo N] [--repeats N] [--only SOLUTION]... [--swestream PATH]

Each task's own fix is also committed inside an episode and graded, graded with the clock three years on, and graded
`--repeats` more times. `--swestream` names another release's command, for a workspace that it made, and tries only the
battery. Results are kept in the workspace, so a second run tries only the tasks that are new. Exits 1 if a wrong
solution earns the reward, or a right one does not.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from corpus import print_table
from solutions import RIGHT, WRONG, Checkout

from swestream_tui.activity import Activity
from swestream_tui.grading import Exam
from swestream_tui.grading.grade import Grade
from swestream_tui.runtime import open_runtime
from swestream_tui.sandbox.protocol import Command
from swestream_tui.store import records
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

THREE_YEARS = 3 * 365 * 24 * 3600
COMMIT = (
    "git apply --whitespace=nowarn <<'END_OF_FIX'\n{}END_OF_FIX\n"
    "git add -A && git -c user.name=solver -c user.email=solver@example.invalid commit -qnm Fix"
)


def swestream(options, *arguments, stdin=b""):
    program = [options.swestream] if options.swestream else [sys.executable, "-m", "swestream_tui"]
    return subprocess.run([*program, "--workspace", options.workspace, *arguments], input=stdin, capture_output=True)


def chosen_rows(options, folder):
    swestream(options, "export", "--include-held", "--output", folder / "tasks.jsonl").check_returncode()
    seen = Counter()
    for row in map(json.loads, (folder / "tasks.jsonl").read_text().splitlines()):
        seen[row["repo"]] += 1
        if seen[row["repo"]] <= (options.per_repo or sys.maxsize):
            yield row


def is_wanted(options, solution):
    return not options.only or solution in options.only


def battery(options, folder, row, private_names):
    """Each solution's name, whether it is right, and its patch."""
    mirror = options.workspace / "repos" / f"{row['repo'].replace('/', '__')}.git"
    subprocess.run(["git", "init", "-q", folder], check=True)
    (folder / ".git/objects/info/alternates").write_text(f"{mirror.resolve()}/objects\n")
    checkout = Checkout(folder, row, private_names)
    makers = (maker for maker in (*WRONG, *RIGHT) if is_wanted(options, maker.__name__))
    patches = ((maker.__name__, maker in RIGHT, checkout.solve(maker)) for maker in makers)
    return [each for each in patches if each[2] is not None]


def by_command(options, folder, row):
    name = row["instance_id"]
    secrets = json.loads(swestream(options, "show", name, "--json").stdout)["evidence"]["secrets"]
    return [
        (kind, right, swestream(options, "grade", name, "--patch", "-", stdin=patch).returncode == 0)
        for kind, right, patch in battery(options, folder, row, secrets["names"])
    ]


async def in_process(options, folder, row, runtime):
    """A patch that does not apply, or a fault of the grader's, ends the benchmark."""
    async with open_database(Workspace.at(options.workspace).database) as db:
        task = await records.task(db, row["instance_id"])
    spec, fix = task.spec, task.change.fix
    patches = await asyncio.to_thread(battery, options, folder, row, list(task.evidence.secrets.names))
    if is_wanted(options, "the_fix_committed"):
        async with runtime.start(spec) as episode:
            committed = await episode.run(Command(COMMIT.format(fix), 60))
            if committed.exit_code:
                sys.exit(f"{row['instance_id']}: cannot commit the fix: {committed.output}")
            patches.append(("the_fix_committed", True, await episode.patch()))
    patches += [("the_fix_again", True, fix)] * options.repeats
    tries = [(kind, right, (await runtime.grade(spec, patch)).resolved) for kind, right, patch in patches]
    if is_wanted(options, "the_fix_three_years_on"):
        grader = await runtime.grader(spec, Activity())
        later = await grader.run(replace(Exam.of(spec), clock_offset=THREE_YEARS), fix)
        tries.append(("the_fix_three_years_on", True, Grade.of(spec, later).resolved))
    return tries


async def measure(options, folder):
    record = options.workspace / f"rewards-{'-'.join([str(options.repeats), *options.only])}.json"
    done = json.loads(record.read_text()) if record.exists() else {}
    rows, slots = list(chosen_rows(options, folder)), asyncio.Semaphore(options.workers)

    async def attempt(row):
        async with slots:
            arguments = (options, folder / row["instance_id"], row)
            work = asyncio.to_thread(by_command, *arguments) if options.swestream else in_process(*arguments, runtime)
            done[row["instance_id"]] = await work
            record.write_text(json.dumps(done))

    async with open_runtime() as runtime:
        await asyncio.gather(*(attempt(row) for row in rows if row["instance_id"] not in done))
    return rows, [(*each, row["instance_id"]) for row in rows for each in done[row["instance_id"]]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--per-repo", type=int, metavar="N", help="take only each repository's first N tasks")
    parser.add_argument("--repeats", type=int, default=0)
    parser.add_argument("--only", action="append", default=[], metavar="SOLUTION", help="as the table names it")
    parser.add_argument("--swestream", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows, tries = asyncio.run(measure(options, Path(folder)))
    tried, earned = Counter(each[:2] for each in tries), Counter(each[:2] for each in tries if each[2])
    table = [
        [kind, "right" if right else "wrong", total, earned[kind, right]] for (kind, right), total in tried.items()
    ]
    print(f"{len(rows)} tasks: {dict(Counter(row['language'] for row in rows))}\n")
    print_table(("Solution", "Is", "Tried", "Earned the reward"), table)
    mistakes = [f"{name}: {kind}" for kind, right, resolved, name in tries if right != resolved]
    print("\nMisjudged:", ", ".join(mistakes) or "none")
    sys.exit(bool(mistakes))


if __name__ == "__main__":
    main()
