"""Running a finished task's tests on solutions that should fail them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.domain.errors import OutOfMemory, OutOfStorage
from swestream_tui.domain.outcome import Outcome, TestRun
from swestream_tui.domain.task import Task
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading import Exam, NotApplied
from swestream_tui.grading.compile_cache import CompileCaches


@dataclass
class Prober:
    """Runs wrong solutions through the task's own grader, and counts the runs."""

    bench: Workbench
    check: str
    """What the dashboard calls the work."""
    spare_seconds: float = 30
    """A wrong solution may loop for ever. It gets so long, on top of four times what the fix took."""
    runs: int = 0
    _caches: CompileCaches = field(default_factory=lambda: CompileCaches(1))
    """What a wrong solution compiles is of use only to its own next run."""

    async def run(
        self, task: Task, label: str, solution: str, only: Sequence[str] | None = None, fail_fast: bool = False
    ) -> TestRun | None:
        """None if the solution does not apply. A run that exhausts any of its limits counts as timed out."""
        self.bench.activity.say(f"{self.check}: {label}")
        self.runs += 1
        seconds = min(task.validation.time_limit, self.spare_seconds + 4 * task.validation.seconds)
        spec = replace(task.spec, time_limit=seconds)
        grader = await self.bench.runtime.grader(spec, self.bench.activity)
        if spec.plan.compile_cache and (shared := self.bench.cache(spec.image_id)):
            grader = replace(grader, cache=self._caches.of(solution, shared.parts))
        try:
            return await grader.run(replace(Exam.of(spec), only=only, required=(), fail_fast=fail_fast), solution)
        except NotApplied:
            return None
        except (OutOfMemory, OutOfStorage):
            return TestRun(timed_out=True)


def passing(run: TestRun | None, tests: Iterable[str]) -> list[str]:
    return [test for test in tests if run and run.outcome(test) is Outcome.PASSED]


def ending_tests(task: Task, tests: Iterable[str]) -> list[str]:
    """Those of the tests that can be run without the fix, because they do not hang then."""
    return [test for test in tests if test not in task.validation.hung]
