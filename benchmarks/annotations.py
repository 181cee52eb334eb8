"""Compares the fairness and sufficiency checks with the annotations that people made for SWE-bench Verified.

    python benchmarks/annotations.py ROWS.jsonl ANNOTATIONS.csv --clone OWNER/NAME=PATH...

Each row's own statement is judged as it was published, with no interface added. No sandbox runs: the row's own test
lists stand in for a validation, so the checks lack the output of the run before the fix.
"""

import argparse
import csv
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from corpus import print_table

from swestream_tui.analysis.needs import find_needs
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.checks import fairness, sufficiency
from swestream_tui.domain.outcome import TestLists, TestRun
from swestream_tui.sources.mirror import Mirror
from swestream_tui.sources.rows import Row, commit_row, read_rows

SEVERE = 2
"""On the annotators' scale of 0 to 3, a row with this mark or more was left out of Verified."""
COLUMNS = {"fairness": "false_negative", "sufficiency": "underspecified"}


def objections(mirror, row):
    """What each check has against the row, or an empty string."""
    candidate = commit_row(mirror, row.repo, row, row.base_commit).candidate
    change, lists = mirror.change(candidate), TestLists(row.f2p, row.p2p, {})
    study = ParsedChange(mirror, candidate.base_commit, candidate.merge_commit, change)
    needs = find_needs(study, lists, TestRun(), ())
    enough = sufficiency.judge(row.problem_statement, sufficiency.find_subjects(study, lists), change)
    return {
        "fairness": ", ".join(repr(need.text) for need in needs if not fairness.gives(row.problem_statement, need)),
        "sufficiency": "" if enough.passed else enough.message,
    }


def compare(rows, marks, clones):
    for name, _, path in (clone.partition("=") for clone in clones):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "clone", "--quiet", "--bare", "--shared", path, folder], check=True)
            for row in read_rows(rows):
                if isinstance(row, Row) and row.repo == name and row.instance_id in marks:
                    for check, found in objections(Mirror(Path(folder)), row).items():
                        yield row, check, found, float(marks[row.instance_id][COLUMNS[check]])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=Path)
    parser.add_argument("annotations", type=Path)
    parser.add_argument("--clone", action="append", required=True, metavar="OWNER/NAME=PATH")
    options = parser.parse_args()
    with options.annotations.open(newline="") as file:
        marks = {line["instance_id"]: line for line in csv.DictReader(file)}
    results = list(compare(options.rows, marks, options.clone))
    table = []
    for check in COLUMNS:
        seen = Counter((bool(found), mark >= SEVERE) for _, each, found, mark in results if each == check)
        table.append([check, seen.total(), seen[True, True], seen[False, True], seen[True, False], seen[False, False]])
    print_table(("Check", "Rows", "Both object", "Only people", "Only the check", "Neither"), table)
    print()
    for row, check, found, mark in results:
        if found or mark >= SEVERE:
            print(f"- {row.instance_id}, {check}: people gave {mark:g}; the check found {found[:200] or 'nothing'}")


if __name__ == "__main__":
    main()
