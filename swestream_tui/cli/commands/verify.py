"""`swestream verify`: do the accepted tasks still hold?"""

import asyncio
from collections import Counter
from typing import Annotated

import typer

from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import InputError, SwestreamError, Trouble
from swestream_tui.domain.text import count, one_line
from swestream_tui.store import candidates, records
from swestream_tui.store.database import Database


@app.command(rich_help_panel="Use the tasks")
def verify(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="With no id, every accepted task.")] = None,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Run tasks and their checks again. Exits 0 if all hold, 1 if one is flagged, and 2 if one could not be checked."""
    call = Invocation.of(context, workspace, flags)
    try:
        tally = call.with_database(lambda db: _verify(call, db, ids or []))
    except SwestreamError as error:
        raise InputError(str(error)) from error
    print(f"{tally['ok']:,} of {count(tally.total(), 'task')} verified.")
    if tally["FLAGGED"]:
        print(f"{tally['FLAGGED']:,} flagged: held for a person, and left out of exports.")
    raise typer.Exit(1 if tally["FLAGGED"] else 2 if tally["error"] else 0)


async def _verify(call: Invocation, db: Database, ids: list[str]) -> Counter[str]:
    from swestream_tui.catalogue.verify import verify as verify_task
    from swestream_tui.engine.host import cores
    from swestream_tui.services import Services, open_services
    from swestream_tui.sources.mirror import Incomplete

    for name in ids:
        task = await records.task(db, name)
        if task.candidate.state not in (State.ACCEPTED, State.HELD):
            raise InputError(f"{name} is {task.candidate.state}; only an accepted or a held task can be verified.")
    pending = iter(dict.fromkeys(ids or [each.id async for each in candidates.every(db, [State.ACCEPTED])]))
    tally: Counter[str] = Counter()

    async def work(services: Services) -> None:
        for name in pending:
            try:
                why = await verify_task(services, name)
                result = "FLAGGED" if why else "ok"
            except (Trouble, InputError, Incomplete) as error:
                result, why = "error", str(error)
            tally[result] += 1
            print(f"{result:<8} {name}  {one_line(why)}".rstrip(), flush=True)

    async with open_services(call.workspace, call.settings, db) as services:
        await asyncio.gather(*(work(services) for _ in range(call.settings.engine.slots or cores())))
    return tally
