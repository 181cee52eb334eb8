"""Running a task's tests on a solution, in a fresh offline sandbox."""

import json
from dataclasses import dataclass

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import SwestreamError
from swestream_tui.domain.outcome import Outcome, TestResult, TestRun
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.text import tail
from swestream_tui.grading.script import Exam, script, task_script
from swestream_tui.sandbox.protocol import Command, Sandbox

__all__ = ["Exam", "Grader", "NotApplied", "task_script"]


class NotApplied(SwestreamError):
    """The solution or the hidden tests could not be put in place, so nothing ran."""


@dataclass(frozen=True)
class Grader:
    sandbox: Sandbox
    image: str
    limits: Limits
    seconds: float
    activity: Activity

    async def run(self, exam: Exam, solution: str | bytes = b"", turn: int = 0) -> TestRun:
        patch = solution.encode() if isinstance(solution, str) else solution
        command = Command(script(exam, self.limits.cpus, patch, turn), self.seconds)
        result = await self.sandbox.run(self.image, command, self.limits, self.activity)
        output = tail(result.output.partition(">>>>> Start Test Output")[0], 80)
        if not result.collected:
            return TestRun(timed_out=result.exit_code is None, output=output)
        answer = json.loads(result.collected)
        if answer["problem"]:
            raise NotApplied(answer["problem"])
        results = tuple(
            TestResult(name, Outcome(outcome), message, seconds)
            for name, outcome, message, seconds in answer["results"]
        )
        unloaded: dict[str, str] = answer["unloaded"]
        failures = tuple(TestResult(prefix, Outcome.UNLOADED, why) for prefix, why in unloaded.items() if why)
        return TestRun(results, tuple(unloaded), output=output, seconds=result.seconds, load_failures=failures)
