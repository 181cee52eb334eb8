"""`swestream import`: bundles into this workspace."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from swestream_tui.cli.app import WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.text import one_line


@app.command("import", rich_help_panel="Use the tasks")
def import_command(
    context: typer.Context,
    paths: Annotated[list[Path], typer.Argument(metavar="BUNDLE...", help="Folders from `export --format bundle`.")],
    workspace: WorkspaceOption = None,
) -> None:
    """Merge bundles into this workspace. Nothing in them is run, and importing one again changes nothing."""
    from swestream_tui.bundle.importing import import_bundles, open_bundles

    call, bundles = Invocation.of(context, workspace), open_bundles(paths, _say)
    summary = call.with_database(lambda db: import_bundles(db, call.workspace, bundles, _say), create=True)
    print("\n".join(one_line(line, 1000) for line in summary.lines()))


def _say(line: str) -> None:
    print(one_line(line), file=sys.stderr, flush=True)
