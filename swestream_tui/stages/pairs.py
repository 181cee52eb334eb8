"""One run before the fix and one after it, each in a fresh sandbox."""

from swestream_tui.domain.outcome import Pair, TestRun
from swestream_tui.domain.task import Suite
from swestream_tui.grading import Exam, Grader
from swestream_tui.stages.step import Step


def exam_of(step: Step, suite: Suite) -> Exam:
    assert step.dossier.change
    return Exam(step.candidate.base_commit, suite.plan, (step.dossier.change.test_patch, suite.generated_patch))


async def run_pair(step: Step, grader: Grader, exam: Exam, turn: int, label: str) -> Pair:
    assert step.dossier.change
    step.activity.say(f"{label}: before the fix")
    before = await grader.run(exam, turn=turn)
    if before.timed_out:
        return Pair(before, TestRun(output="Not run, since the run before the fix did not end."))
    step.activity.say(f"{label}: after the fix")
    return Pair(before, await grader.run(exam, step.dossier.change.fix, turn))
