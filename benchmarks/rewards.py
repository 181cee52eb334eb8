"""Grades a battery of wrong and right solutions on a workspace's accepted and held tasks. See solutions.py.

    python benchmarks/rewards.py --workspace DIR [--per-repo N] [--repeats N] [--swestream PATH]

`--repeats` grades each task's own fix so many times as well. `--swestream` names another release's command, for a
workspace that it made. Exits 1 if a wrong solution earns the reward, or a right one does not.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from corpus import print_table
from solutions import RIGHT, WRONG, Checkout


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


def try_task(options, folder, row):
    """Each solution's name, whether it is right, and whether it earned the reward."""
    name, mirror = row["instance_id"], options.workspace / "repos" / f"{row['repo'].replace('/', '__')}.git"
    subprocess.run(["git", "init", "-q", folder / name], check=True)
    (folder / name / ".git/objects/info/alternates").write_text(f"{mirror.resolve()}/objects\n")
    secrets = json.loads(swestream(options, "show", name, "--json").stdout)["evidence"]["secrets"]
    checkout = Checkout(folder / name, row, secrets["names"])
    patches = [(maker.__name__, maker in RIGHT, checkout.solve(maker)) for maker in (*WRONG, *RIGHT)]
    patches += [("the_fix", True, row["patch"].encode())] * options.repeats
    return [
        (kind, right, swestream(options, "grade", name, "--patch", "-", stdin=patch).returncode == 0, name)
        for kind, right, patch in patches
        if patch is not None
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--per-repo", type=int, metavar="N", help="take only each repository's first N tasks")
    parser.add_argument("--repeats", type=int, default=0)
    parser.add_argument("--swestream", type=Path)
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(options.workers) as pool:
        rows = list(chosen_rows(options, Path(folder)))
        tries = [each for task in pool.map(lambda row: try_task(options, Path(folder), row), rows) for each in task]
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
