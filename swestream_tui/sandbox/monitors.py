"""The `conmon` processes that watch our containers. They are no children of ours, and are found by name."""

from contextlib import suppress

import psutil


def monitors(prefix: str) -> dict[str, psutil.Process]:
    """By the name of the container, for the names that begin with `prefix`."""
    return {name: each for each in psutil.process_iter() if (name := container_of(each)).startswith(prefix)}


def container_of(process: psutil.Process) -> str:
    """The name of the container that a process watches. It is empty for any other process."""
    with suppress(psutil.Error, ValueError):
        if process.name() == "conmon":
            words = process.cmdline()
            return words[words.index("-n") + 1]
    return ""


def kill_monitor(monitor: psutil.Process) -> None:
    """Kills it with its container's processes. A `podman` that it started to clean up is left to finish."""
    with suppress(psutil.Error):
        for process in [*(child for child in monitor.children() if child.name() != "podman"), monitor]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
