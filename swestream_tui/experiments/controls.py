"""Controls: solutions that must not earn a task's reward. One that would is shut out, or the task is held."""

from swestream_tui.analysis.inert import inert_part
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.analysis.references import References
from swestream_tui.domain.evidence import Control, ControlKind, ControlResult, Controls
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count, digest, first_few
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.experiments.distant_damage import try_distant_damage
from swestream_tui.experiments.gutted_helpers import try_gutted_helpers
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.experiments.wrong_solutions import Prober, ending_tests, passing
from swestream_tui.workers import compute

NOT_BEHAVIOUR = "it passes with only the fix's documentation, comments, manifests and version"
NEEDS_EXPECTATION = "it needs an expected output that only the fix brings"
_NO_SOLUTION = Control(ControlKind.NO_SOLUTION, ControlResult.REFUSED, "no F2P test passes without a solution")
"""Every pair of validation has shown it."""


async def run_controls(bench: Workbench, task: Task, change: ParsedChange, before: TestRun) -> tuple[Task, Controls]:
    """Returns the task with its holes mended, and what each control showed. `before` is a run before the fix."""
    earlier = task.evidence and task.evidence.controls
    if earlier and earlier.basis == _basis(task):
        return task, earlier
    prober = Prober(bench, "controls")
    task, inert = await _try_inert_part(prober, task, change)
    tried = [_NO_SOLUTION, inert]
    if inert.result is not ControlResult.EARNED:
        task, expected = await _protect_expectations(prober, task, change)
        task, gutted = await try_gutted_helpers(prober, task, change, before)
        tried += [expected, gutted, await try_distant_damage(prober, task, change)]
    return task, Controls(_basis(task), tuple(tried), prober.runs)


def judge(controls: Controls) -> Finding:
    """A task with no F2P test that is about behaviour fails fatally."""
    for control in controls.tried:
        if control.result is ControlResult.EARNED:
            return Finding(Check.CONTROLS, False, control.message, fatal=control.kind is ControlKind.INERT_PART)
    mended = [control.message for control in controls.tried if control.result is ControlResult.MENDED]
    return Finding(Check.CONTROLS, True, "; ".join(["no control earns the reward", *mended]))


def _basis(task: Task) -> str:
    plan = task.plan
    patches = (task.change.fix, task.test_patch)
    return digest(task.environment.image, patches, plan.command, plan.protected, plan.files, task.validation.basis)


async def _try_inert_part(prober: Prober, task: Task, change: ParsedChange) -> tuple[Task, Control]:
    """F2P tests that pass with nothing but the fix's inert part are not about behaviour, and leave the lists."""
    kind, lists = ControlKind.INERT_PART, task.validation.lists
    part = "the fix's documentation, comments, manifests and version"
    solution, tests = await compute(inert_part, change), ending_tests(task, lists.f2p)
    if not (solution and tests):
        return task, Control(kind, ControlResult.SKIPPED, "no F2P test could pass through documentation or a version")
    if (run := await prober.run(task, "the fix's inert part", solution, tests)) is None:
        return task, Control(kind, ControlResult.SKIPPED, f"{part} cannot be applied without the rest")
    if not (passed := passing(run, tests)):
        return task, Control(kind, ControlResult.REFUSED, f"no F2P test passes with only {part}")
    if len(passed) == len(lists.f2p):
        message = f"no F2P test is about behaviour: each, such as {passed[0]}, passes with only {part}"
        return task, Control(kind, ControlResult.EARNED, message)
    message = f"dropped {count(len(passed), 'test')} that passed with only {part}"
    return task.with_lists(lists.without(passed, NOT_BEHAVIOUR)), Control(kind, ControlResult.MENDED, message)


async def _protect_expectations(prober: Prober, task: Task, change: ParsedChange) -> tuple[Task, Control]:
    """Has the grader put back the files that tests read as their expected output.

    The split gives such a file to the tests if the change edits it. Where it is in the fix all the same, as a changelog
    or in a published row, the tests that need the fix's version of it leave the lists.
    """
    kind, lists = ControlKind.EXPECTATIONS, task.validation.lists
    if not (found := await compute(_open_expectations, task, change)):
        return task, Control(kind, ControlResult.SKIPPED, "the tests name no file that a solution could rewrite")
    fix = list(files_of(task.change.fix))
    mended = task.protecting(found)
    message = f"protected {', '.join(first_few(found, 3))}, which tests read"
    if edited := [file.path for file in fix if file.path in found]:
        run = await prober.run(mended, "the fix without its expected output", task.change.fix)
        unmet = {*lists.f2p, *lists.p2p}.difference(passing(run, lists.f2p + lists.p2p))
        kept = lists.without(sorted(unmet), NEEDS_EXPECTATION)
        if not (kept.f2p and kept.p2p):
            message = f"the tests compare with {edited[0]}, which is in the fix, so a solution can rewrite it"
            return task, Control(kind, ControlResult.EARNED, message)
        if unmet:
            mended = mended.with_lists(kept)
            message += f", and dropped {count(len(unmet), 'test')} that needed the fix's {edited[0]}"
    return mended, Control(kind, ControlResult.MENDED, message)


def _open_expectations(task: Task, change: ParsedChange) -> list[str]:
    references = References(change, task.suite.plan.protected)
    found = SourceTree(change.merged).expectations(change.merged.paths)
    return [path for path in found if not references.is_restored(path)]
