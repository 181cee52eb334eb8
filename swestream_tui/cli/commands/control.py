"""Commands that steer a run. Each writes rows, which a running engine follows."""

from typing import Annotated

import typer

from swestream_tui.cli.app import WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count
from swestream_tui.store import commands, decisions

Ids = Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="With no id, the whole run.")]
Repo = Annotated[str | None, typer.Option(metavar="OWNER/NAME", help="Every candidate of this repository.")]


@app.command(rich_help_panel="Steer")
def pause(context: typer.Context, ids: Ids = None, repo: Repo = None, workspace: WorkspaceOption = None) -> None:
    """Freeze candidates, a repository or the whole run."""
    call = Invocation.of(context, workspace)
    if not ids and not repo:
        call.with_database(commands.pause_run)
        print("Paused the run.")
        return
    changed = call.with_database(lambda db: commands.pause(db, ids)) if ids else 0
    changed += call.with_database(lambda db: commands.pause_repo(db, repo)) if repo else 0
    print(f"Paused {count(changed, 'candidate')}.")


@app.command(rich_help_panel="Steer")
def resume(context: typer.Context, ids: Ids = None, repo: Repo = None, workspace: WorkspaceOption = None) -> None:
    """Let paused work go on."""
    call = Invocation.of(context, workspace)
    if not ids and not repo:
        call.with_database(commands.resume_all)
        print("Resumed the run.")
        return
    changed = call.with_database(lambda db: commands.resume(db, ids)) if ids else 0
    changed += call.with_database(lambda db: commands.resume_repo(db, repo)) if repo else 0
    print(f"Resumed {count(changed, 'candidate')}.")


@app.command(rich_help_panel="Steer")
def retry(
    context: typer.Context,
    ids: Annotated[list[str] | None, typer.Argument(metavar="[ID]...", help="With no id, all that failed.")] = None,
    stage: Annotated[StageName | None, typer.Option("--from", help="Start again at this stage.")] = None,
    workspace: WorkspaceOption = None,
) -> None:
    """Give candidates fresh attempts."""
    if stage and not ids:
        raise InputError("--from needs the ids of the candidates to retry.")
    queued = Invocation.of(context, workspace).with_database(
        lambda db: commands.retry(db, ids, stage) if ids else commands.retry_failed(db)
    )
    print(f"Queued {count(queued, 'candidate')}. A running engine, or the next `swestream run`, takes them up.")


@app.command(rich_help_panel="Steer")
def discard(
    context: typer.Context,
    candidate_id: Annotated[str, typer.Argument(metavar="ID")],
    workspace: WorkspaceOption = None,
) -> None:
    """Stop work on a candidate without judging it."""
    Invocation.of(context, workspace).with_database(lambda db: decisions.discard(db, candidate_id))
    print(f"Discarded {candidate_id}. `swestream retry {candidate_id}` takes it up again.")
