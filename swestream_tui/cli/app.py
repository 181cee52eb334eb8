"""The command group, and the options that every command shares."""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated

import typer

from swestream_tui.cli.invocation import Invocation
from swestream_tui.cli.launch import open_app

WorkspaceOption = Annotated[
    Path | None,
    typer.Option("--workspace", "-w", help="The folder with the run's state. Default: SWESTREAM_WORKSPACE."),
]
SetOption = Annotated[list[str] | None, typer.Option("--set", metavar="SECTION.KEY=VALUE", help="Override a setting.")]

app = typer.Typer(
    name="swestream",
    help="Turn the merged changes of real repositories into validated tasks for coding agents.",
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.callback(invoke_without_command=True)
def _shared(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    flags: SetOption = None,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if show_version:
        print(f"swestream {version('swestream-tui')}")
        raise typer.Exit
    context.obj = (workspace, flags or [])
    if context.invoked_subcommand is None:
        open_app(Invocation.of(context, None))
