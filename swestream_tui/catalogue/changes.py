"""What has happened to the tasks since a release."""

from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass

from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.catalogue.tasks import Catalogue, LeftOut
from swestream_tui.domain.text import digest
from swestream_tui.store import candidates, releases
from swestream_tui.store.releases import Digests


def digests_of(task: FinishedTask) -> Digests:
    """The fields that make it another task to train on. New evidence and new pass counts do not."""
    fields = asdict(task.spec) | {"state": task.about.state, "split": task.about.split}
    return {name: digest(value) for name, value in fields.items()}


def changed_fields(old: Digests, new: Digests) -> list[str]:
    """A field that did not exist at the time of the release has not changed."""
    return [name for name in new if old.get(name, new[name]) != new[name]]


@dataclass(frozen=True)
class ChangedTasks(Catalogue):
    """Those of the chosen tasks that a release lacks, or has in another form."""

    release: str = ""

    async def tasks(self, since: float = 0) -> AsyncIterator[FinishedTask]:
        async for task in super().tasks(since):
            old = await releases.digests(self.db, self.release, task.id)
            if old is None or changed_fields(old, digests_of(task)):
                yield task


async def withdrawn(catalogue: Catalogue, release: str) -> dict[str, str]:
    """The release's tasks that are no longer fit to export, each with why. One that the filters pass over still is."""
    filters = TaskFilters(include_held=catalogue.filters.include_held)
    every = Catalogue(catalogue.db, catalogue.workspace, catalogue.settings, filters)
    fit = {task.id async for task in every.tasks()}.union(every.left_out[LeftOut.SAMPLE])
    causes = {name: f"left out {cause}" for cause, names in every.left_out.items() for name in names}
    gone = {}
    for name in await releases.ids(catalogue.db, release):
        if name not in fit:
            candidate = await candidates.get(catalogue.db, name)
            if candidate.reason:
                gone[name] = f"{candidate.state}: {candidate.reason}"
            else:
                gone[name] = causes.get(name, f"{candidate.state} at {candidate.stage} again")
    return gone
