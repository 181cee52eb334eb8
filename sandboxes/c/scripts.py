"""Running a test script. It is out of a solution's reach, so what it prints of its tests is believed."""

import build
import lines
from attempt import attempt
from build import JOB
from entry import Entry


def own_entry(file):
    """For a script that the build system does not list."""
    command, folder = JOB["scripts"][file]
    return Entry(file, command, f"/testbed/{folder}", {"srcdir": "."})


def results(file, entries):
    return [result for entry in entries for result in _results(file, entry, f"::{entry.name}" * (len(entries) > 1))]


def _results(file, entry, suffix):
    whole = build.relative(file) + suffix
    if entry.excused:
        return [(whole, "skipped", "It is disabled or expected to fail.", 0)]
    done = attempt(entry)
    done.show()
    found = [(f"{whole}::{line.name}", *line[1:]) for line in done.lines]
    if not found:
        is_skipped = done.is_skipped or (done.succeeded and done.output.startswith("1..0"))
        outcome = "skipped" if is_skipped else "passed" if done.succeeded else "failed"
        rest = [(f"{whole}::", "unloaded", done.ending, 0)] if outcome == "failed" else []
        return [(whole, outcome, done.ending, done.seconds), *rest]
    failures, cause = [result for result in found if result[1] == "failed"], lines.cut_short(done.output)
    if cause or not (failures or done.succeeded):
        return [*failures, (f"{whole}::", "unloaded", cause or done.ending, 0)]
    return found
