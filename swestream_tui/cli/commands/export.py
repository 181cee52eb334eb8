"""`swestream export`: tasks and trajectories for other tools."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from swestream_tui.cli import filters
from swestream_tui.cli.app import SetOption, WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.text import one_line
from swestream_tui.export import ExportRequest, Format, export
from swestream_tui.export.request import MOST_TOKENS


@app.command("export", rich_help_panel="Use the tasks")
def export_tasks(
    context: typer.Context,
    output: Annotated[
        Path, typer.Option("--output", "-o", help="A .jsonl or .parquet file; for some formats, a folder.")
    ],
    ids: filters.Ids = None,
    form: Annotated[Format, typer.Option("--format", help="What to write.")] = Format.SWEBENCH,
    include_held: Annotated[bool, typer.Option("--include-held", help="Add tasks that await a person.")] = False,
    push: Annotated[str, typer.Option(metavar="REGISTRY/NAME", help="Push the images, and name them so.")] = "",
    save_images: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the images in this archive.")] = None,
    no_images: Annotated[bool, typer.Option("--no-images", help="bundle: only the images' recipes.")] = False,
    release: Annotated[str, typer.Option(metavar="NAME", help="Remember this export under a name.")] = "",
    changed_since: Annotated[
        str, typer.Option(metavar="NAME", help="Only what is new or changed since that release; list the withdrawn.")
    ] = "",
    online: Annotated[bool, typer.Option("--online/--offline", help="harbor: give the solver a network.")] = False,
    model: Annotated[str, typer.Option(metavar="NAME", help="sft and trajectories: only this solver's.")] = "",
    max_tokens: Annotated[int, typer.Option(min=1, help="sft: leave out longer trajectories.")] = MOST_TOKENS,
    include_failed: Annotated[
        bool, typer.Option("--include-failed", help="sft: every graded trajectory, with its reward.")
    ] = False,
    language: filters.Languages = None,
    repo: filters.Repos = None,
    provenance: filters.Provenances = None,
    reviewer: filters.Reviewers = None,
    strength: filters.Strengths = None,
    split: filters.Splits = None,
    assurance: filters.Assurances = None,
    kept_back: filters.KeptBack = None,
    solved: filters.Solved = None,
    solver: filters.Solvers = None,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
) -> None:
    """Write the accepted tasks, or their trajectories, for other tools."""
    call = Invocation.of(context, workspace, flags)
    named = {"assurance": assurance, "kept_back": kept_back, "solved": solved, "solvers": solver}
    chosen = filters.of(ids, language, repo, provenance, reviewer, strength, split, **named)
    request = ExportRequest(
        form,
        output,
        replace(chosen, include_held=include_held),
        push,
        save_images,
        online,
        model,
        max_tokens,
        include_failed=include_failed,
        no_images=no_images,
        release=release,
        changed_since=changed_since,
    )
    summary = call.with_database(lambda _: export(call.workspace, call.settings, request, _say))
    print("\n".join(one_line(line, 1000) for line in summary.lines()))


def _say(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)
