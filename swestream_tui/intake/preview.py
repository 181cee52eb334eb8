"""A dry run: selection by rule in a workspace that is thrown away."""

import asyncio
import shutil
import tempfile
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.reading import SourceFilters, SourceRequest
from swestream_tui.intake.reader import SourceReader
from swestream_tui.settings import Settings
from swestream_tui.store import candidates, runs
from swestream_tui.store.database import open_database
from swestream_tui.store.runs import Event
from swestream_tui.workspace import Workspace

_PREFIX = "dry-run-"


async def preview(
    workspace: Workspace, settings: Settings, specs: Sequence[str], newest: int | None, filters: SourceFilters
) -> AsyncGenerator[Candidate | Event, None]:
    """Yields each source's changes, and the events that are recorded while it is read."""
    with _scratch_workspace(workspace) as scratch:
        async with open_database(scratch.database) as db:
            reader = SourceReader(db, scratch, settings, wake=lambda: None, dry=True)
            last_row = last_event = 0
            serving = None
            try:
                for spec in specs:
                    serving = asyncio.create_task(reader.serve(SourceRequest(0, spec, newest, filters)))
                    done = False
                    while not done:
                        done = bool((await asyncio.wait([serving], timeout=0.5))[0])
                        for row in await db.rows("SELECT * FROM candidates WHERE seq > ? ORDER BY seq", (last_row,)):
                            last_row = row["seq"]
                            yield candidates.from_row(row)
                        for event in await runs.events(db, last_event, limit=-1):
                            last_event = event.id
                            yield event
                    serving.result()
            finally:
                if serving:
                    serving.cancel()
                    await asyncio.wait([serving])
                await reader.close()


def sweep_dry_runs(workspace: Workspace) -> None:
    """Removes what killed dry runs have left. A live one holds its folder's lock."""
    for database in workspace.path.glob(f"{_PREFIX}*/{workspace.database.name}"):
        with suppress(OSError), Workspace(database.parent).lock() as abandoned:
            if abandoned:
                shutil.rmtree(database.parent)


@contextmanager
def _scratch_workspace(workspace: Workspace) -> Iterator[Workspace]:
    sweep_dry_runs(workspace)
    with tempfile.TemporaryDirectory(prefix=_PREFIX, dir=workspace.path) as folder:  # /tmp may be too small.
        scratch = Workspace(Path(folder))
        with scratch.lock():
            yield scratch
