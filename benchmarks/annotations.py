"""Compares what is done to published statements with the annotations that people made for SWE-bench Verified.

    python benchmarks/annotations.py ROWS.jsonl ANNOTATIONS.csv --clone OWNER/NAME=PATH...

Each row's issue goes through the describe stage's rules and the statement's checks. No sandbox runs: the row's own test
lists stand in for a validation, and every example is taken to fail before the fix and to pass after it.
"""

import argparse
import csv
import subprocess
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

from corpus import print_table

from swestream_tui import ecosystems
from swestream_tui.analysis.examples.failures import Failure
from swestream_tui.checks import statement_findings
from swestream_tui.checks.fairness import gives
from swestream_tui.checks.reading import parse_change, read_evidence
from swestream_tui.domain.change import Passage, PassageKind
from swestream_tui.domain.outcome import RunIds, TestLists, TestRun
from swestream_tui.domain.recipe import Environment, Layer, Recipe, TestPlan
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.task import Suite, ValidatedChange, Validation
from swestream_tui.experiments.examples import Example, TriedTest
from swestream_tui.sources.mirror import Mirror
from swestream_tui.sources.rows import Row, commit_row, read_rows
from swestream_tui.statements import gathering
from swestream_tui.statements.compose import compose

SEVERE = 2
"""On the annotators' scale of 0 to 3, a row with this mark or more was left out of Verified."""
MARKS = {"Unfair": "false_negative", "Vague": "underspecified"}
FATES = ("Held", "Given names or texts", "Given examples only", "Left as it is")


def unrun(mirror, row):
    candidate = replace(commit_row(mirror, row.repo, row, row.base_commit).candidate, language="python")
    change = replace(mirror.change(candidate), passages=(Passage(PassageKind.ISSUE, row.problem_statement),))
    environment = Environment(Recipe("none", (), (), Layer("install", ":")), "", "")
    validation = Validation(TestLists(row.f2p, row.p2p, {}), 1, RunIds(0, 0), Limits(1, 1, 1), 1)
    return ValidatedChange(candidate, change, environment, Suite(TestPlan("", {})), validation)


def fate(mirror, row):
    validated = unrun(mirror, row)
    parsed = parse_change(mirror, validated)
    evidence = read_evidence(parsed, validated, TestRun())
    tried = [
        TriedTest(
            test,
            tuple(Example(cut, Failure()) for cut in test.cuts or test.whole),
            dict.fromkeys(test.tests, Failure()),
        )
        for test in gathering.cut(mirror, ecosystems.for_language("python"), parsed, validated, TestRun())
    ]
    reading = gathering.read_change(parsed, validated, evidence, gathering.calls_in(tried))
    task = replace(compose(gathering.material_of(validated, evidence, reading, tried)), evidence=evidence)
    if not all(finding.passed for finding in statement_findings(task)):
        return FATES[0]
    if not all(gives(row.problem_statement, need) for need in evidence.needs):
        return FATES[1]
    return FATES[3] if task.statement.original else FATES[2]


def compare(rows, marks, clones):
    for name, _, path in (clone.partition("=") for clone in clones):
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["git", "clone", "--quiet", "--bare", "--shared", path, folder], check=True)
            for row in read_rows(rows):
                if isinstance(row, Row) and row.repo == name and row.instance_id in marks:
                    found = [mark for mark, column in MARKS.items() if float(marks[row.instance_id][column]) >= SEVERE]
                    yield row.instance_id, found or ["Sound"], fate(Mirror(Path(folder)), row)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", type=Path)
    parser.add_argument("annotations", type=Path)
    parser.add_argument("--clone", action="append", required=True, metavar="OWNER/NAME=PATH")
    options = parser.parse_args()
    with options.annotations.open(newline="") as file:
        marks = {line["instance_id"]: line for line in csv.DictReader(file)}
    results = list(compare(options.rows, marks, options.clone))
    seen = Counter((mark, found) for _, marked, found in results for mark in marked)
    counts = {mark: [seen[mark, each] for each in FATES] for mark in (*MARKS, "Sound")}
    print_table(("People marked it", "Rows", *FATES), [[mark, sum(row), *row] for mark, row in counts.items()])
    print()
    for name, marked, found in results:
        if found == FATES[0] or (found == FATES[3] and marked != ["Sound"]):
            print(f"- {name}: {', '.join(marked).lower()}; {found.lower()}")


if __name__ == "__main__":
    main()
