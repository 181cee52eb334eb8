"""A candidate's image and grader, as the stages and the commands need them."""

from dataclasses import replace
from functools import partial

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import InputError, OutOfMemory, OutOfStorage, Trouble
from swestream_tui.domain.outcome import Outcome, TestRun
from swestream_tui.domain.recipe import Recipe
from swestream_tui.domain.task import Dossier, Task
from swestream_tui.domain.text import count, one_line
from swestream_tui.grading import Exam, Grader
from swestream_tui.grading.grade import Grade
from swestream_tui.sandbox.images import BuildFailed
from swestream_tui.sandbox.protocol import Command
from swestream_tui.stages.services import Services
from swestream_tui.stages.step import Step
from swestream_tui.store import candidates
from swestream_tui.store.database import Reader


class Unbuildable(Trouble):
    """A task's image is gone, and building it again does not give what was validated."""


async def validated(db: Reader, candidate_id: str) -> tuple[Task, Dossier]:
    candidate, dossier = await candidates.get(db, candidate_id), await candidates.dossier(db, candidate_id)
    task = Task.of(candidate, dossier)
    if task is None or not candidate.validated:
        raise InputError(f"{candidate.id} is not a validated task: it is {candidate.state} at {candidate.stage}.")
    return task, dossier


async def load(services: Services, candidate_id: str, activity: Activity) -> tuple[Step, Task]:
    """A validated task, with a step that has the limits that it was validated under."""
    task, dossier = await validated(services.db, candidate_id)
    return Step(services, task.candidate, dossier, activity, task.validation.limits), task


async def grade(step: Step, task: Task, solution: str | bytes) -> Grade:
    """Raises `NotApplied` for a patch that does not apply. A solution that exhausts a limit is not resolved."""
    grader = await grader_for(step)
    try:
        return Grade.of(task.validation.lists, await grader.run(Exam.of(task), solution))
    except (OutOfMemory, OutOfStorage) as limit:
        return Grade.of(task.validation.lists, TestRun(), str(limit))


async def build_image(step: Step, recipe: Recipe) -> str:
    base = step.candidate.base_commit
    testbed = partial(step.services.mirror(step.candidate.repo).testbed, base)
    return await step.services.images.build(recipe, base, testbed, step.limits, step.activity)


async def versions_in(step: Step, image: str, recipe: Recipe) -> tuple[str, ...]:
    if not recipe.versions:
        return ()
    command = Command(f'(\n{recipe.versions}\n) >"$OUTPUT"', 120)
    result = await step.services.sandbox.run(image, command, step.limits, step.activity)
    return tuple(one_line(line) for line in result.collected.decode(errors="replace").splitlines() if line.strip())


async def ensure_image(step: Step) -> str:
    """The candidate's image. One that is gone is built again and, for a validated task, validated again."""
    environment, images = step.dossier.environment, step.services.images
    assert environment
    if await images.exists(environment.image):
        return environment.image
    step.activity.say("its image is gone; building it again")
    sandbox = step.settings.sandbox
    roomy = replace(step.limits, memory=max(step.limits.memory, sandbox.memory))
    try:
        image = await build_image(replace(step, limits=roomy), environment.recipe)
    except BuildFailed as failure:
        raise Unbuildable(f"its image is gone and cannot be built again: {failure}") from failure
    if task := Task.of(step.candidate, step.dossier):
        await _confirm(step, task, image)
    await images.tag(image, environment.image)
    return environment.image


async def grader_for(step: Step) -> Grader:
    return _grader(step, await ensure_image(step))


def unmet(exam: Exam, run: TestRun) -> list[str]:
    return [test for test in exam.required if run.outcome(test) is not Outcome.PASSED]


async def misbehaviour(grader: Grader, task: Task) -> str:
    """How one more pair differs from what was validated, or an empty string."""
    exam = Exam.of(task)
    before = await grader.run(exam)
    if before.timed_out or (after := await grader.run(exam, task.change.fix)).timed_out:
        return "its tests no longer end within tests.run_minutes"
    if wrong := unmet(exam, after):
        return f"{count(len(wrong), 'listed test')} no longer passed after the fix, such as {wrong[0]}"
    failing = (Outcome.FAILED, Outcome.UNLOADED)
    if wrong := [test for test in task.validation.lists.f2p if before.outcome(test) not in failing]:
        return f"{count(len(wrong), 'F2P test')} no longer failed before the fix, such as {wrong[0]}"
    return ""


def _grader(step: Step, image: str) -> Grader:
    return Grader(step.services.sandbox, image, step.limits, step.settings.tests.run_minutes * 60, step.activity)


async def _confirm(step: Step, task: Task, image: str) -> None:
    if fault := await misbehaviour(_grader(step, image), task):
        await step.services.images.remove(image)
        raise Unbuildable(f"its image was built again, and {fault}")
