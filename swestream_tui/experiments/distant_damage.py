"""The control that is the fix with a distant, tested module broken."""

import asyncio
import random

from swestream_tui.analysis.editable import editable
from swestream_tui.analysis.mutants import broken
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.analysis.references import References
from swestream_tui.domain.evidence import Control, ControlKind, ControlResult
from swestream_tui.domain.patch import diff_of
from swestream_tui.domain.task import Guard, Task
from swestream_tui.domain.text import digest
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.roles import language_of
from swestream_tui.experiments.callers import MOST_MODULES, callers, suite_members_using
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.experiments.wrong_solutions import Prober, passing

_KIND = ControlKind.DISTANT_DAMAGE


async def try_distant_damage(prober: Prober, task: Task, change: ParsedChange) -> Control:
    """Breaks one module whose tests the task does not run. Where it runs them all, validation has shown enough."""
    if task.suite.guard is Guard.SUITE:
        return Control(_KIND, ControlResult.SKIPPED, "the project's whole suite is run")
    if not (found := await asyncio.to_thread(_damage, prober.bench, task, change)):
        return Control(_KIND, ControlResult.SKIPPED, "found no module near the fix whose tests are not run")
    module, test, patch = found
    listed = task.validation.lists.f2p + task.validation.lists.p2p
    if (run := await prober.run(task, f"the fix with {module} broken", task.change.fix + patch)) is None:
        return Control(_KIND, ControlResult.SKIPPED, f"the fix with {module} broken cannot be applied")
    if len(passing(run, listed)) < len(listed):
        return Control(_KIND, ControlResult.REFUSED, f"the fix with {module} broken earns no reward")
    message = (
        f"the fix with {module} broken earns the reward, because {test} is not run; "
        "`retry --from tests` runs as much of the suite as tests.suite_seconds allows"
    )
    return Control(_KIND, ControlResult.EARNED, message)


def _damage(bench: Workbench, task: Task, change: ParsedChange) -> tuple[str, str, str] | None:
    """A module that only tests which are not run use, one of those tests, and a patch that breaks the module."""
    try:
        suite = set(bench.ecosystem.suite(bench.in_repo(task.change)))
    except Unsupported:
        return None
    if not suite.difference(task.plan.files):
        return None
    references = References(change, task.plan.protected)
    for module in _modules(task, change, references):
        tests: list[str] = []
        for member in suite_members_using(module, references, suite):
            tests.append(member)
            if member in task.plan.files:
                break
        else:
            file = editable(module, change.exact_text(module))
            if tests and file and (patch := diff_of(module, file.text, broken(file))):
                return module, tests[0], patch
    return None


def _modules(task: Task, change: ParsedChange, references: References) -> list[str]:
    """The callers of the changed code, and then any module, unless the suite was cut to fit its time budget.

    Such a task says what share of the suite it runs, so it is known to leave some unrelated modules unguarded. Modules
    with tests of their own come first, because the others are mostly ones that every test passes through.
    """
    others = [] if task.suite.guard_share else list(filter(language_of, change.merged.paths))
    random.Random(digest(task.change.fix)).shuffle(others)
    changed = {file.path for file in task.change.files}
    modules = dict.fromkeys([*callers(change, references), *others])
    distant = [path for path in modules if path not in changed and references.is_product(path)]
    return sorted(distant, key=lambda path: not references.has_own_tests(path))[:MOST_MODULES]
