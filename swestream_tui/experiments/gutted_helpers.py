"""The control that mends nothing, and guts the helpers through which the F2P tests assert."""

from collections.abc import Sequence

from swestream_tui.analysis.gutting import Gutted, gutted_solutions
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.analysis.references import References
from swestream_tui.domain.evidence import Control, ControlKind, ControlResult
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count
from swestream_tui.experiments.wrong_solutions import Prober, ending_tests, passing
from swestream_tui.workers import compute

_KIND = ControlKind.GUTTED_HELPERS
_ROUNDS = 3
"""A helper that is protected may have helpers of its own."""
_MOST_ALONE = 4


async def try_gutted_helpers(prober: Prober, task: Task, change: ParsedChange, before: TestRun) -> tuple[Task, Control]:
    """Returns the task with each file protected that only tests use, and whose gutting makes F2P tests pass."""
    f2p = ending_tests(task, task.validation.lists.f2p)
    failures = "\n".join(map(before.message, f2p[:50]))
    protected: list[str] = []
    tried: set[tuple[Gutted, ...]] = set()
    for _ in range(_ROUNDS if f2p else 0):
        references = References(change, task.plan.protected)
        had = len(protected)
        for solution in await compute(gutted_solutions, change, references, f2p, failures):
            if solution in tried:
                continue
            tried.add(solution)
            helpers, fault = await _probe(prober, task, solution, f2p)
            if fault:
                return task, Control(_KIND, ControlResult.EARNED, fault)
            if helpers:
                task, protected = task.protecting(helpers), protected + helpers
                if fault := await _still_earns(prober, task, solution, f2p):
                    return task, Control(_KIND, ControlResult.EARNED, fault)
                break
        if len(protected) == had:
            break
    if protected:
        message = f"protected {', '.join(protected)}, which only tests use, and whose gutting made F2P tests pass"
        return task, Control(_KIND, ControlResult.MENDED, message)
    if not tried:
        return task, Control(_KIND, ControlResult.SKIPPED, "the F2P tests use no helper that a solution could edit")
    files = count(len({file.path for solution in tried for file in solution}), "file")
    return task, Control(_KIND, ControlResult.REFUSED, f"gutting {files} that the F2P tests use earns no reward")


async def _probe(prober: Prober, task: Task, solution: Sequence[Gutted], f2p: list[str]) -> tuple[list[str], str]:
    """The files of a solution that should be protected, or else why the task must be held. Both may be empty."""
    if not passing(await _run(prober, task, solution, f2p), f2p):
        return [], ""
    lists = task.validation.lists
    likeliest = sorted(solution, key=lambda file: (not file.can_restore, not file.asserts))
    parts = [(file,) for file in likeliest[:_MOST_ALONE]]
    for part in dict.fromkeys([*parts, tuple(solution)]):
        run = await _run(prober, task, part, ending_tests(task, lists.f2p + lists.p2p))
        fooled, keeps_p2p = passing(run, f2p), len(passing(run, lists.p2p)) == len(lists.p2p)
        # A file whose gutting breaks other tests is tested in its own right, and so is product code unless it asserts.
        helpers = [file.path for file in part if file.can_restore and (keeps_p2p or file.asserts)]
        if fooled and helpers:
            return helpers, ""
        if keeps_p2p and len(fooled) == len(lists.f2p):
            return [], _fault(part)
    return [], ""


async def _still_earns(prober: Prober, task: Task, solution: Sequence[Gutted], f2p: list[str]) -> str:
    """Confirms the protection, with only the protected files gutted. Returns what is wrong, or an empty string."""
    restored = [file for file in solution if file.path in task.validation.protected]
    if passing(await _run(prober, task, restored, f2p), f2p):
        return f"F2P tests pass with {restored[0].path} gutted, although the grader puts that file back"
    return ""


async def _run(prober: Prober, task: Task, solution: Sequence[Gutted], tests: Sequence[str]) -> TestRun | None:
    return await prober.run(task, f"gutting {solution[0].path}", "".join(file.patch for file in solution), tests)


def _fault(solution: Sequence[Gutted]) -> str:
    return (
        f"a solution that only guts {', '.join(file.path for file in solution)} earns the reward, and that code cannot "
        "be put back, because the product or the fix needs it"
    )
