"""Getting a stored task ready to run: its image must exist, and be one in which the task has been proved."""

import asyncio
from contextlib import suppress
from dataclasses import replace

from swestream_tui.activity import Activity
from swestream_tui.checks.reading import parse_change
from swestream_tui.domain.errors import Trouble
from swestream_tui.domain.events import Rechecked
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.task import Task
from swestream_tui.experiments import audit
from swestream_tui.experiments.confirmation import confirm_image
from swestream_tui.experiments.workbench import Unbuildable, Workbench
from swestream_tui.services import Services
from swestream_tui.store import records


async def ready_task(services: Services, candidate_id: str, activity: Activity) -> TaskSpec:
    """The task's spec, once its image can be used.

    An image that is gone is built again. Any build other than the one that was proved is first tested and searched for
    the fix, as the original was. Raises `Unbuildable` if it fails either.
    """
    record = await records.get(services.db, candidate_id)
    task = Task.require(record.candidate, record.dossier)
    bench = workbench_of(services, task, activity)
    confirmed = await confirm_image(bench, task)
    if confirmed != task:
        confirmed = await _audited(bench, confirmed)
        with suppress(Trouble):  # If the candidate has moved on, this goes unrecorded, and the next use repeats it.
            async with services.db.transaction() as tx:
                event = Rechecked(task.candidate.revision, confirmed.into(record.dossier))
                await records.apply(tx, await records.get(tx, candidate_id), event)
    return confirmed.spec


def workbench_of(services: Services, task: Task, activity: Activity) -> Workbench:
    """A workbench with the limits that the task was validated under."""
    return services.workbench(task.candidate, task.validation.limits, task.validation.time_limit, activity)


async def _audited(bench: Workbench, task: Task) -> Task:
    evidence = task.evidence or Evidence()
    searched = await audit.audit(bench, task, await asyncio.to_thread(parse_change, bench.mirror, task), evidence.audit)
    if searched.leaks:
        await bench.runtime.images.remove(task.environment.image)
        raise Unbuildable(audit.judge(searched).message)
    return replace(task, evidence=replace(evidence, audit=searched))
