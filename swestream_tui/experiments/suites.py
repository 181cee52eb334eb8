"""Choosing a change's tests, and the command that runs them."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from swestream_tui.domain.change import Change, Role
from swestream_tui.domain.recipe import RULES, Recipe, Runner, TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Suite
from swestream_tui.ecosystems.protocol import Ecosystem, Unsupported
from swestream_tui.ecosystems.roles import language_of, role_of
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.workers import compute


async def choose_suite(bench: Workbench, change: Change, recipe: Recipe, earlier: Suite | None) -> Suite:
    """What the test agent chose earlier, if it did, and otherwise what the rules choose. Raises `Unsupported`."""
    if earlier and earlier.author != RULES:
        return earlier
    plan = await compute(plan_for, bench.ecosystem, bench.in_repo(change), recipe.runner)
    return Suite(plan, runner=recipe.runner)


def plan_for(ecosystem: Ecosystem, subject: ChangeInRepo, runner: Runner | None, more: Sequence[str] = ()) -> TestPlan:
    """The rules' plan, with the command and the reader of `runner` in place of their own if there is one.

    It runs the affected tests, and the test files in `more`.
    """
    if runner is None:
        return ecosystem.plan(subject, more)
    plan = _with_command(ecosystem, subject, runner, more) if runner.command else ecosystem.plan(subject, more)
    return replace(plan, first_step=runner.before)


def _with_command(ecosystem: Ecosystem, subject: ChangeInRepo, runner: Runner, more: Sequence[str]) -> TestPlan:
    changed = tuple(filter(language_of, subject.change.paths(Role.TEST)))
    try:
        plan = ecosystem.plan(subject, more)
    except Unsupported:
        if not runner.reader:
            raise
        plan = TestPlan("", {}, tuple(f"^{re.escape(path)}$" for path in test_files(subject)), files=changed)
    plan = replace(plan, protected=(*plan.protected, *(f"^{re.escape(path)}$" for path in plan.pinned)), pinned=())
    # Nothing is known of what somebody's own command needs, so it runs as whoever starts the grader.
    # And Go's cache holds test results too, which such a command might give again in place of a repeat.
    command = f"TEST_FILES=({shlex.join(plan.files)})\n{runner.command}"
    plan = replace(plan, unprivileged=False, command=command, compile_cache="")
    if not runner.reader:
        return plan
    # The rules know nothing of the ids that another reader gives.
    return replace(
        plan, helpers={**plan.helpers, "reader.py": runner.reader}, touched=(), family="^.*", touched_cases=""
    )


def test_files(subject: ChangeInRepo) -> list[str]:
    """The repository's test code after the change."""
    paths = {path for path in subject.merged.paths if role_of(path) is Role.TEST}
    paths -= {file.path for file in subject.change.files}
    return sorted(filter(language_of, paths.union(subject.change.paths(Role.TEST))))
