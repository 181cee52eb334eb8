"""Running a validated task again, to see that its test lists still hold."""

from dataclasses import replace

from swestream_tui.domain.outcome import Outcome
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count
from swestream_tui.experiments.trials import SuiteRunner
from swestream_tui.experiments.workbench import Unbuildable, Workbench


async def confirm_lists(bench: Workbench, task: Task) -> tuple[Task, str]:
    """Runs one more pair. Returns the task with the digest of the image, and how the pair differs from the lists."""
    runner = SuiteRunner(bench, task.change, task.environment, task.suite)
    pair = await runner.pair(0, "confirming the task", task.validation.hung)
    lists = task.validation.lists
    if pair.before.timed_out or pair.after.timed_out:
        return task, "its tests no longer end within its time limit"
    if wrong := [test for test in lists.f2p + lists.p2p if pair.after.outcome(test) is not Outcome.PASSED]:
        return task, f"{count(len(wrong), 'listed test')} no longer passed after the fix, such as {wrong[0]}"
    if wrong := [test for test in lists.f2p if pair.before.outcome(test) is Outcome.PASSED]:
        return task, f"{count(len(wrong), 'F2P test')} no longer failed before the fix, such as {wrong[0]}"
    image_id = await bench.runtime.images.id_of(task.environment.image) or ""
    return replace(task, validation=replace(task.validation, image_id=image_id)), ""


async def confirm_image(bench: Workbench, task: Task) -> Task:
    """Makes sure that the task's image exists, and that the lists hold in this very build of it.

    Building a recipe again may install other versions under the same name, so the image's digest decides, whoever built
    it and whenever. Raises `Unbuildable` if the lists do not hold.
    """
    images, name = bench.runtime.images, task.environment.image
    found = await images.id_of(name)
    if found == task.validation.image_id:
        return task
    confirmed, fault = await confirm_lists(bench, task)
    if not fault:
        return confirmed
    if found and not task.validation.image_id:  # For all we know, this is the original, so it is kept.
        raise Unbuildable(fault)
    await images.remove(name)
    raise Unbuildable(f"its image was built again, and {fault}")
