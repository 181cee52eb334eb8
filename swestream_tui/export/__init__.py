"""Tasks and trajectories in the forms that other tools read. docs/exports.md describes each.

A format has a name in `request.Format`, a module that renders one task or rollout, a branch in `writer.Writer`, and a
line on its use in `card`. A column that every format should carry is a field of `catalogue.finished.About`.
"""

from collections.abc import Callable

from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.export.request import ExportRequest, Format, Summary
from swestream_tui.settings import Settings
from swestream_tui.workspace import Workspace

__all__ = ["ExportRequest", "Format", "Summary", "TaskFilters", "export"]


async def export(
    workspace: Workspace, settings: Settings, request: ExportRequest, say: Callable[[str], None] = lambda line: None
) -> Summary:
    """Safe while an engine runs, on its loop or in another process. `say` hears of slow steps."""
    from swestream_tui.export.steps import run_export  # It loads Podman's client, which would slow every command.

    return await run_export(workspace, settings, request, say)
