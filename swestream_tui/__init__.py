"""SWE-Stream: validated tasks for coding agents, from the merged changes of real repositories.

`open_tasks` gives a trainer the tasks of a workspace or a bundle as episodes. docs/episodes.md describes it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from swestream_tui.episodes import CommandResult, Episode, Grade, InputError, NotGraded, Tasks, open_tasks

__all__ = ["CommandResult", "Episode", "Grade", "InputError", "NotGraded", "Tasks", "open_tasks"]


def __getattr__(name: str) -> object:
    """These names load Podman's client, so they are imported on first use and not by every command."""
    if name in __all__:
        return getattr(import_module("swestream_tui.episodes"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
