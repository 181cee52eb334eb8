"""Widening a task's tests towards the project's whole suite, so that a solution cannot break the rest unnoticed."""

import asyncio
import math
from collections.abc import Sequence
from dataclasses import replace

from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.analysis.references import References
from swestream_tui.domain.outcome import Trial
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Dossier, Suite
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported
from swestream_tui.experiments.callers import guards_of_callers
from swestream_tui.experiments.suites import plan_for
from swestream_tui.experiments.trials import SuiteRunner
from swestream_tui.workers import compute

_TRIES = 3
_SHRINK = 4
"""Each try runs a quarter as many of the other test files as the one before."""
_HEADROOM = 0.7
_P2P_KEPT = 0.9
"""Other files may disturb a few of the affected tests. If they disturb more, they are not worth having."""


async def widen(
    runner: SuiteRunner, subject: ChangeInRepo, trial: Trial, seconds: float, likely_share: float
) -> tuple[Suite, Trial]:
    """The widest suite that runs within `seconds`, with its trial.

    `runner` has the affected tests, and `trial` is theirs. The search starts at `likely_share` of the other files.
    """
    narrow, ecosystem = runner.suite, runner.bench.ecosystem
    try:
        everything = await compute(_suite, ecosystem, subject)
    except Unsupported:
        everything = []
    rest = sorted(set(everything).difference(narrow.plan.files))
    sizes, limit = tries(len(rest), likely_share, trial.pair.after.seconds, seconds)
    # A longer run would need a longer time limit, within which a test that seemed to hang might end.
    for size in () if trial.pair.before.hung else sizes:
        more = spread(rest, size)
        if size < len(rest):
            more = sorted({*more, *await asyncio.to_thread(_guards_of_callers, runner, everything)})
        plan = await compute(plan_for, ecosystem, subject, narrow.runner, more)
        if plan.files == narrow.plan.files:
            break
        wide = replace(runner, suite=replace(narrow, plan=replace(plan, unprivileged=narrow.plan.unprivileged)))
        runner.bench.activity.say(f"trial: with {len(more):,} of the {len(rest):,} other test files")
        if wider := await _trial_within(wide, limit, runner, trial):
            return _measured(wide.suite, everything), wider
    return _measured(narrow, everything), trial


def tries(files: int, likely_share: float, affected_seconds: float, seconds: float) -> tuple[list[int], float]:
    """How many of the other test files each try takes, and the seconds that its run gets.

    Where the affected tests alone take most of the `seconds`, the others still get half. Each try then costs so much
    that there is only one.
    """
    shares = [likely_share / _SHRINK**step for step in range(_TRIES)]
    if affected_seconds > seconds / 2:
        shares = [min(likely_share, 1 / _SHRINK ** (_TRIES - 1))]
    sizes = dict.fromkeys(math.ceil(files * share) for share in shares) if files and seconds else ()
    return list(sizes), max(seconds, affected_seconds + seconds / 2)


def likely_share(neighbour: Dossier, seconds: float) -> float:
    """How much of the suite is likely to run within `seconds`, to judge by another task of the repository."""
    if not (neighbour.suite and neighbour.validation and 0 < neighbour.suite.guard_share < 1):
        return 1
    return min(1, neighbour.suite.guard_share * _HEADROOM * seconds / max(neighbour.validation.seconds, 1))


def spread(files: Sequence[str], size: int) -> list[str]:
    """So many of the sorted files, at even steps, so that each part of the project has some."""
    return [files[number * len(files) // size] for number in range(size)]


def _suite(ecosystem: Ecosystem, subject: ChangeInRepo) -> Sequence[str]:
    return ecosystem.suite(subject)


def _guards_of_callers(runner: SuiteRunner, everything: Sequence[str]) -> list[str]:
    """A wrong solution is likeliest to break what calls the changed code, so a cut suite keeps tests of that."""
    candidate, plan = runner.bench.candidate, runner.suite.plan
    change = ParsedChange(runner.bench.mirror, candidate.base_commit, candidate.merge_commit, runner.change, "")
    return guards_of_callers(change, References(change, plan.protected), set(everything), plan.files)


async def _trial_within(wide: SuiteRunner, seconds: float, narrow: SuiteRunner, narrow_trial: Trial) -> Trial | None:
    """The wide suite's trial, or None if it takes too long or loses what the narrow one had shown."""
    after = await wide.after(seconds=seconds)
    if after.timed_out:
        return None
    trial = await wide.wider_trial(after, narrow_trial.pair)
    had, has = narrow.lists(narrow_trial), wide.lists(trial)
    kept = set(had.f2p) <= set(has.f2p) and len(set(had.p2p) & set(has.p2p)) >= _P2P_KEPT * len(had.p2p)
    return trial if kept and not trial.pair.before.hung else None


def _measured(suite: Suite, everything: Sequence[str]) -> Suite:
    share = len(set(everything) & set(suite.plan.files)) / len(set(everything)) if everything else 0
    return replace(suite, guard_share=share)
