"""A dry run: selection by rule in a workspace that is thrown away."""

import asyncio
import tempfile
from collections.abc import AsyncGenerator, Sequence
from pathlib import Path

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.reading import SourceFilters, SourceRequest
from swestream_tui.intake.reader import SourceReader
from swestream_tui.settings import Settings
from swestream_tui.store import candidates, runs
from swestream_tui.store.database import open_database
from swestream_tui.store.runs import Event
from swestream_tui.workspace import Workspace


async def preview(
    workspace: Workspace, settings: Settings, specs: Sequence[str], newest: int | None, filters: SourceFilters
) -> AsyncGenerator[Candidate | Event, None]:
    """Each source's changes, and what is said while it is read."""
    with tempfile.TemporaryDirectory(prefix="dry-run-", dir=workspace.path) as folder:  # /tmp may be too small.
        scratch = Workspace(Path(folder))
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
