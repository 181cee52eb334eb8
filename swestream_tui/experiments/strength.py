"""How much of the fix the tests really hold in place."""

import re
import time
from collections.abc import Iterator
from dataclasses import replace

from swestream_tui.analysis.study import ParsedChange, ParsedFile, numbered
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.evidence import Hunk, Strength
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count, digest, squeezed
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import NotApplied


async def measure(bench: Workbench, task: Task, study: ParsedChange, most: int, seconds: float) -> Strength | None:
    """Grades the fix without each of its `most` largest hunks in turn, for about `seconds` at most."""
    hunks, earlier = code_hunks(study), task.evidence and task.evidence.strength
    if not hunks or not most:
        return None
    lists = task.validation.lists
    basis = digest(task.environment.image, task.change.fix, task.test_patch, task.suite.plan.command, lists.f2p, most)
    if earlier and earlier.basis == basis:
        return earlier
    if len(hunks) == 1:  # Without it, this is the run before the fix.
        return Strength(basis, 1, 1)
    # Half a fix may well loop for ever, and need not be waited for as long as a real solution.
    spec = replace(task.spec, time_limit=min(task.validation.time_limit, 60 + 10 * task.validation.seconds))
    started = time.monotonic()
    noticed: dict[Hunk, bool] = {}
    for hunk in hunks[:most]:
        if time.monotonic() - started + task.validation.seconds > seconds:
            break
        bench.activity.say(f"strength: without hunk {len(noticed) + 1} of {min(most, len(hunks))}")
        try:
            noticed[hunk] = not (await bench.runtime.grade(spec, without(spec.fix, hunk), bench.activity)).resolved
        except NotApplied:
            continue
    unnoticed = tuple(hunk for hunk, seen in noticed.items() if not seen)
    return Strength(basis, len(hunks), len(noticed), unnoticed) if noticed else None


def judge(strength: Strength | None, least: float) -> Finding:
    if strength is None:
        return Finding(Check.STRENGTH, not least, "the tests' strength was not measured", StageName.TESTS)
    noticed = strength.tried - len(strength.unnoticed)
    message = f"the tests notice {noticed} of {count(strength.tried, 'hunk')} left out"
    if strength.hunks > strength.tried:
        message += f" (the fix has {strength.hunks})"
    if strength.unnoticed:
        message = f"weak tests: {message}; they pass without the one in {strength.unnoticed[0].path}"
    if strength.share < least:
        message += f"; checks.min_strength is {least:g}"
    lines = tuple(hunk.line for hunk in strength.unnoticed)
    return Finding(Check.STRENGTH, strength.share >= least, message, StageName.TESTS, "fix", lines)


def code_hunks(study: ParsedChange) -> list[Hunk]:
    """The largest first. One that changes only comments, imports, layout or type stubs is not among them."""
    edits = {edit.path: edit for edit in study.sources if not edit.path.endswith((".pyi", ".d.ts"))}
    sized = [(_size(edits[hunk.path], hunk.text), hunk) for hunk in _hunks(study.change.fix) if hunk.path in edits]
    return [hunk for size, hunk in sorted(sized, key=lambda each: -each[0]) if size]


def without(fix: str, hunk: Hunk) -> str:
    sections = []
    for file in files_of(fix):
        kept = [text for text in file.hunks if (file.path, text) != (hunk.path, hunk.text)]
        sections += [file.header, *kept] if kept or not file.hunks else []
    return "".join(sections)


def _hunks(fix: str) -> Iterator[Hunk]:
    line = 1
    for file in files_of(fix):
        line += file.header.count("\n")
        for text in file.hunks:
            yield Hunk(file.path, text, line)
            line += text.count("\n")


def _bare(line: str) -> str:
    """Its indentation counts, and no other layout, nor a remark at its end."""
    indent = line[: len(line) - len(line.lstrip())]
    return indent + squeezed(re.sub(r"""\s(#|//) [^"']*$""", "", line))


def _size(edit: ParsedFile, hunk: str) -> int:
    added, removed = (
        [_bare(line) for number, line in numbered(hunk, sign).items() if number in side.code or not side.grammar]
        for sign, side in (("+", edit.new), ("-", edit.old))
    )
    rewrapped = squeezed("".join(added)) == squeezed("".join(removed))
    indented = edit.new.traits.indentation_matters and len(added) == len(removed) and added != removed
    return 0 if rewrapped and not indented else len(added) + len(removed)
