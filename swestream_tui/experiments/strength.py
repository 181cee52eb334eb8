"""How many plausible wrong solutions the tests refuse: the fix with a hunk left out, and mutants of it."""

import re
import time
from collections.abc import Sequence
from itertools import islice

from swestream_tui.analysis.inert import code_hunks
from swestream_tui.analysis.mutants import mutants
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.evidence import Hunk, Mutant, NeededHunk, Strength
from swestream_tui.domain.outcome import Outcome, TestRun
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import digest
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported
from swestream_tui.experiments.suites import plan_for
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.experiments.wrong_solutions import Prober
from swestream_tui.settings.trust import ChecksSettings
from swestream_tui.workers import compute

_SPARE_MUTANTS = 2
"""They stand in for those that do not compile or load."""
_QUICK_SECONDS = 0.5
_SPARE_SECONDS = 5
"""Mutants often loop, and one that is stopped too soon can only flatter the score."""


async def measure(
    bench: Workbench, task: Task, change: ParsedChange, before: TestRun, settings: ChecksSettings, stage_seconds: float
) -> Strength | None:
    """Runs the tests that could notice on each wrong solution in turn, for about half of `stage_seconds` at most."""
    if not settings.max_hunks or not (hunks := await compute(code_hunks, change)):
        return None
    fix, earlier = task.change.fix, task.evidence and task.evidence.strength
    made_of = (task.environment.image, fix, task.test_patch, task.suite.plan.command, task.validation.basis)
    basis = digest(*made_of, settings.max_hunks, settings.max_mutants)
    if earlier and earlier.basis == basis:
        return earlier
    # Without its only hunk a fix is no solution at all, so mutants get those runs.
    left_out = hunks[: settings.max_hunks] if len(hunks) > 1 else []
    wanted = settings.max_mutants if left_out else 2 * settings.max_mutants
    mutated = await compute(_first_mutants, change, digest(fix), wanted + _SPARE_MUTANTS)
    affected = await compute(affected_tests, bench.ecosystem, bench.in_repo(task.change), task)
    rounds = _rounds(affected, task.validation.lists.f2p, before)
    prober = Prober(bench, "strength", _SPARE_SECONDS)
    deadline = time.monotonic() + stage_seconds / 2 - task.validation.seconds

    f2p = task.validation.lists.f2p
    needed = [] if left_out else [NeededHunk(hunks[0].line, f2p)]

    async def is_noticed(label: str, solution: str, lacking: Hunk | None = None) -> bool | None:
        for tests in rounds:
            fail_fast = lacking is None  # Of a hunk we also want to know which tests need it.
            run = await prober.run(task, label, solution, tests, fail_fast) if time.monotonic() < deadline else None
            if (noticed := _notices(run, tests)) is not False:
                if run and lacking:
                    unmet = (test for test in set(f2p).intersection(tests) if run.outcome(test) is not Outcome.PASSED)
                    needed.append(NeededHunk(lacking.line, tuple(sorted(unmet))))
                return noticed
        return False

    by_hunk: dict[Hunk, bool] = {}
    for hunk in left_out:
        if (noticed := await is_noticed(f"without a hunk of {hunk.path}", without(fix, hunk), hunk)) is not None:
            by_hunk[hunk] = noticed
    by_mutant: list[tuple[Mutant, bool]] = []
    for mutant, patch in mutated:
        if (
            len(by_mutant) < wanted
            and (noticed := await is_noticed(f"a mutant of {mutant.path}", fix + patch)) is not None
        ):
            by_mutant.append((mutant, noticed))
    if not (by_hunk or by_mutant):
        return None
    unnoticed = tuple(hunk for hunk, noticed in by_hunk.items() if not noticed)
    survivors = tuple(mutant for mutant, noticed in by_mutant if not noticed)
    return Strength(basis, len(hunks), len(by_hunk), unnoticed, len(by_mutant), survivors, tuple(needed))


def judge(strength: Strength | None, least: float) -> Finding:
    if strength is None:
        return Finding(Check.STRENGTH, not least, "the tests' strength was not measured", StageName.TESTS)
    message = strength.summary
    if strength.hunks > strength.tried > 0:
        message += f" (the fix has {strength.hunks} hunks)"
    if strength.unnoticed:
        message = f"weak tests: {message}; they pass without a hunk of {strength.unnoticed[0].path}"
    elif strength.survivors:
        first = strength.survivors[0]
        message = f"weak tests: {message}; they pass with line {first.line} of {first.path} changed ({first.kind})"
    if strength.share < least:
        message += f"; checks.min_strength is {least:g}"
    lines = tuple(hunk.line for hunk in strength.unnoticed)
    return Finding(Check.STRENGTH, strength.share >= least, message, StageName.TESTS, "fix", lines)


def _first_mutants(change: ParsedChange, seed: str, most: int) -> list[tuple[Mutant, str]]:
    return list(islice(mutants(change, seed), most))


def affected_tests(ecosystem: Ecosystem, subject: ChangeInRepo, task: Task) -> tuple[str, ...]:
    """The F2P tests, and the P2P tests of the files that the rules choose for this change. It blocks."""
    lists = task.validation.lists
    try:
        files = plan_for(ecosystem, subject, task.suite.runner).files
    except Unsupported:
        files = ()
    # An id starts with the name of its file or package, or with that of its class, which ends the file's path.
    places = {test: re.split(r"::|[#$]", test)[0] for test in lists.p2p}
    stems = [f"/{file.rpartition('.')[0]}" for file in files]
    chosen = {
        place
        for place in set(places.values())
        if place in files or any(stem.endswith(f"/{place.replace('.', '/')}") for stem in stems)
    }
    return lists.f2p + (tuple(test for test in lists.p2p if places[test] in chosen) or lists.p2p)


def _rounds(tests: Sequence[str], f2p: Sequence[str], run: TestRun) -> list[Sequence[str]]:
    """The F2P tests refuse most wrong solutions, so they first run alone where the others are slow."""
    others = set(tests).difference(f2p)
    start = run.seconds - sum(result.seconds for result in run.results)
    is_slow = sum(result.seconds for result in run.results if result.id in others) > max(start / 2, _QUICK_SECONDS)
    return [f2p, tests] if is_slow else [tests]


def without(fix: str, hunk: Hunk) -> str:
    sections = []
    for file in files_of(fix):
        kept = [text for text in file.hunks if (file.path, text) != (hunk.path, hunk.text)]
        sections += [file.header, *kept] if kept or not file.hunks else []
    return "".join(sections)


def _notices(run: TestRun | None, tests: Sequence[str]) -> bool | None:
    """Whether the tests refuse a wrong solution. None if it does not compile or load, which shows nothing of them."""
    if run is None:
        return None
    outcomes = {run.outcome(test) for test in tests}
    if run.timed_out or Outcome.FAILED in outcomes:
        return True
    return None if Outcome.UNLOADED in outcomes or not run.results else outcomes != {Outcome.PASSED}
