"""Commands that look after the machine."""

import asyncio
import shlex
from pathlib import Path
from typing import Annotated

import typer

from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation, interruptible
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count, one_line, size
from swestream_tui.store.database import Database


@app.command(rich_help_panel="Upkeep")
def doctor(
    context: typer.Context,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write a page for a bug report, with no secret in it.")
    ] = None,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Say what works on this machine, which limits are really enforced, and how to mend the rest."""
    from swestream_tui.engine.bug_report import bug_report
    from swestream_tui.engine.doctor import Health, examine

    call = Invocation.of(context, workspace, flags)

    async def is_broken() -> bool:
        checks = []
        async for check in examine(call.workspace, call.settings):
            checks.append(check)
            print(f"{check.health:<5} {check.subject:<14} {one_line(check.message, 600)}", flush=True)
        if report:
            page = await bug_report(call.workspace, call.settings, checks)
            try:
                report.write_text(page, encoding="utf-8", errors="replace")
            except OSError as error:
                raise InputError(f"Cannot write {report}: {error.strerror}.") from error
            print(f"Wrote {report}. It may name your repositories and hosts, so read it before you share it.")
        return any(check.health is Health.BROKEN for check in checks)

    raise typer.Exit(int(interruptible(is_broken())))


@app.command(rich_help_panel="Upkeep")
def gc(
    context: typer.Context,
    tasks: Annotated[
        bool, typer.Option("--tasks", help="The images of accepted and held tasks too. Each is rebuilt when needed.")
    ] = False,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Remove this workspace's leftover containers, and its images that no task uses."""
    from swestream_tui.engine import disk
    from swestream_tui.services import open_services

    call = Invocation.of(context, workspace, flags)

    async def collect(db: Database) -> None:
        with call.workspace.lock() as alone:
            newest = db.clock() - (0 if alone else disk.SETTLED_SECONDS)
        async with open_services(call.workspace, call.settings, db) as services:
            swept = await services.runtime.sandbox.sweep()
            freed = await disk.evict(services, tasks=tasks, newer_than=newest)
        print(f"Removed {count(swept, 'container')} and {count(freed.images, 'image')}, {size(freed.bytes)}.")

    call.with_database(collect)


@app.command(rich_help_panel="Upkeep", context_settings={"allow_interspersed_args": False})
def socket(
    command: Annotated[
        list[str] | None, typer.Argument(metavar="[COMMAND]...", help="Run this with the socket, and then stop.")
    ] = None,
) -> None:
    """Serve Podman's Docker-compatible API to other tools, such as the SWE-bench harness."""
    from swestream_tui.sandbox.external import serve_external

    async def serve() -> int:
        async with serve_external() as podman:
            if command:
                return await podman.run(command)
            print(*(f"export {name}={shlex.quote(value)}" for name, value in podman.variables.items()), sep="\n")
            print("# Serving until Ctrl-C.", flush=True)
            return await asyncio.Future[int]()

    raise typer.Exit(interruptible(serve()))
