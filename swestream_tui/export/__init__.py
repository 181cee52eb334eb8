"""Tasks and trajectories in the forms that other tools read. docs/exports.md describes each."""

from collections.abc import Callable

from swestream_tui.export.request import ExportRequest, Format, Summary, TaskFilters
from swestream_tui.settings import Settings
from swestream_tui.workspace import Workspace

__all__ = ["ExportRequest", "Format", "Summary", "TaskFilters", "export"]


async def export(
    workspace: Workspace, settings: Settings, request: ExportRequest, say: Callable[[str], None] = lambda line: None
) -> Summary:
    """Safe while an engine runs, on its loop or in another process. `say` hears of slow steps."""
    from swestream_tui.export.steps import run_export  # It loads Podman's client, which would slow every command.

    return await run_export(workspace, settings, request, say)
