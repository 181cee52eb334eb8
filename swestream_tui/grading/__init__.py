"""Running a task's tests on a solution, in a fresh offline sandbox."""

import json
from dataclasses import dataclass

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import SwestreamError, Trouble
from swestream_tui.domain.outcome import Outcome, TestResult, TestRun
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.text import one_line, tail
from swestream_tui.grading.compile_cache import CompileCache
from swestream_tui.grading.script import Exam, script, task_script
from swestream_tui.sandbox.protocol import Command, Sandbox

__all__ = ["Exam", "Grader", "NotApplied", "task_script"]


class NotApplied(SwestreamError):
    """The solution or the hidden tests could not be put in place, so nothing ran."""


@dataclass(frozen=True)
class Grader:
    """Runs the grading script in one image, under one set of limits."""

    sandbox: Sandbox
    image: str
    limits: Limits
    seconds: float
    activity: Activity
    cache: CompileCache | None = None
    """Each run is given it, and adds to it."""

    async def run(self, exam: Exam, solution: str | bytes = b"", turn: int = 0) -> TestRun:
        """Raises `NotApplied` if the solution does not apply, and `Trouble` if the script itself breaks."""
        patch = solution.encode() if isinstance(solution, str) else solution
        compiled = {f"compiled-{number}": part for number, part in enumerate(self.cache.parts if self.cache else ())}
        command = Command(script(exam, self.limits.cpus, patch, turn, bool(self.cache)), self.seconds, compiled)
        result = await self.sandbox.run(self.image, command, self.limits, self.activity)
        output = tail(result.output.partition(">>>>> Start Test Output")[0], 80)
        if result.exit_code is None:
            return TestRun(timed_out=True, output=output)
        if result.exit_code not in (0, 1) or not result.collected:
            raise Trouble(f"the grader broke: {one_line(tail(output, 3))}")
        line, _, added = result.collected.partition(b"\n")
        answer = json.loads(line)
        if self.cache:
            self.cache.add(added)
        if "problem" in answer:
            raise NotApplied(answer["problem"])
        results = tuple(
            TestResult(name, Outcome(outcome), message, seconds)
            for name, outcome, message, seconds in answer["results"]
        )
        unloaded: dict[str, str] = answer["unloaded"]
        failures = tuple(TestResult(prefix, Outcome.UNLOADED, why) for prefix, why in unloaded.items() if why)
        return TestRun(
            results,
            tuple(unloaded),
            output=output,
            seconds=result.seconds,
            load_failures=failures,
            tampered=answer["tampered"],
            touched_protected=tuple(answer["touched_protected"]),
        )
