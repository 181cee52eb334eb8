"""Rebuilds published SWE-bench rows with no model, and compares our F2P lists with theirs.

    python benchmarks/published.py --workspace DIR ROWS.jsonl [--clone OWNER/NAME=PATH]... [--set KEY=VALUE]...

`--report` reads the workspace without running anything. Rows that the run has not finished are counted apart.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path

from corpus import print_table, query, swestream

RESULTS = """
    SELECT c.*, json_extract(p.value, '$.lists') AS lists
    FROM candidates c LEFT JOIN parts p ON p.candidate_id = c.id AND p.name = 'validation'
"""
SHOWN = 3


def run(options):
    env = {**os.environ, "GIT_CONFIG_COUNT": str(len(options.clone))}
    for number, (name, _, path) in enumerate(clone.partition("=") for clone in options.clone):
        env[f"GIT_CONFIG_KEY_{number}"] = f"url.{Path(path).resolve()}/.insteadOf"
        env[f"GIT_CONFIG_VALUE_{number}"] = f"https://github.com/{name}"
    flags = [f"--set={flag}" for flag in ("select.max_per_repo=1000", *options.set)]
    command = swestream(options.workspace, *flags, "run", "--headless", options.rows)
    subprocess.run(command, env=env, stdout=sys.stderr, check=True)


def words(test):
    return "".join(f" {word}" for word in re.findall(r"\w+", test))


def is_same(ours, theirs):
    """Some published ids were cut at their first space. Outside Python they lack the file and differ in signs."""
    if ".py::" in theirs:
        return theirs in (ours, ours.split()[0])
    return words(ours).endswith(words(theirs))


def differences(row, lists):
    """What became of each published F2P test that is not in our list, and our F2P tests that are not in theirs."""
    theirs = row["FAIL_TO_PASS"]
    theirs = set(json.loads(theirs) if isinstance(theirs, str) else theirs)
    fates = dict.fromkeys(lists["p2p"], "passes before the fix") | lists["dropped"]
    missing = {
        test: next((fate for ours, fate in fates.items() if is_same(ours, test)), "not run")
        for test in sorted(theirs)
        if not any(is_same(ours, test) for ours in lists["f2p"])
    }
    return missing, [ours for ours in lists["f2p"] if not any(is_same(ours, test) for test in theirs)]


def describe(missing, extra):
    for fate in sorted(set(missing.values())):
        tests = [test for test in missing if missing[test] == fate]
        yield f"{len(tests)} of theirs: {fate}: {tests[:SHOWN]}"
    if extra:
        yield f"{len(extra)} only ours: {extra[:SHOWN]}"


def compare(row, result):
    """Whether the row is finished, rebuilt, has every published F2P test, and has no other; and notes on it."""
    if not result or (result["state"] not in ("accepted", "held", "rejected") and not result["validated"]):
        return (False, False, False, False), []
    if not result["lists"] or not json.loads(result["lists"])["f2p"]:
        return (True, False, False, False), [f"not rebuilt: {result['code']}: {result['reason']}"]
    missing, extra = differences(row, json.loads(result["lists"]))
    return (True, True, not missing, not missing and not extra), list(describe(missing, extra))


def report(options):
    with options.rows.open() as file:
        rows = [json.loads(line) for line in file]
    results = {result["id"]: result for result in query(options.workspace, RESULTS)}
    compared = [(row, *compare(row, results.get(row["instance_id"]))) for row in rows]
    table = []
    for repo in [*sorted({row["repo"] for row in rows}), "All"]:
        marks = [marks for row, marks, _ in compared if repo in (row["repo"], "All")]
        table.append([repo, len(marks), *map(sum, zip(*marks, strict=True))])
    print_table(("Repository", "Rows", "Finished", "Rebuilt", "Every published F2P found", "Same F2P list"), table)
    print()
    for row, _, notes in compared:
        for note in notes:
            print(f"- {row['instance_id']}: {note}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--workspace", type=Path, required=True)
    parser.add_argument("--clone", action="append", default=[], metavar="OWNER/NAME=PATH")
    parser.add_argument("--set", action="append", default=[], metavar="SECTION.KEY=VALUE")
    parser.add_argument("--report", action="store_true")
    options = parser.parse_args()
    if not options.report:
        run(options)
    report(options)


if __name__ == "__main__":
    main()
