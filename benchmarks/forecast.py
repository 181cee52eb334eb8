"""How near the forecast comes. Start it just after a run, on a workspace that is new.

    python benchmarks/forecast.py WORKSPACE

It notes the forecast as the run goes on. When the run has ended, it compares those that were made after a tenth, a
quarter and half of the candidates with the time and the disk that the rest then took.
"""

import asyncio
import sys
from pathlib import Path

from corpus import print_table

from swestream_tui.settings import load_settings
from swestream_tui.store import resources, runs
from swestream_tui.store.database import open_database
from swestream_tui.store.views import forecast
from swestream_tui.workspace import Workspace

_DONE = """SELECT count(*), count(*) FILTER (WHERE state = 'accepted') FROM candidates
WHERE state IN ('accepted', 'held', 'rejected') AND id IN (SELECT candidate_id FROM attempts)"""


async def main(workspace):
    settings, notes = load_settings(workspace.settings_file), []
    async with open_database(workspace.database) as db:
        while not notes or (await runs.status(db)).pid:
            await asyncio.sleep(10)
            (done, accepted), expected = await db.row(_DONE), await forecast.of_run(db, settings)
            so_far = (db.clock(), await resources.image_bytes(db), accepted)
            notes.append((done, so_far, (expected.cost.seconds, expected.cost.disk, expected.tasks)))
    total, at_the_end, _ = notes[-1]
    rows = []
    for part in (10, 4, 2):
        done, so_far, expected = next(note for note in notes if note[0] >= total / part)
        errors = (guess / (end - then or 1) - 1 for guess, end, then in zip(expected, at_the_end, so_far, strict=True))
        rows.append((f"{done} of {total}", *(f"{error:+.0%}" for error in errors)))
    print_table(("Candidates done", "Error in time", "In disk", "In tasks"), rows)


if __name__ == "__main__":
    asyncio.run(main(Workspace.at(Path(sys.argv[1]))))
