"""The `conmon` processes that watch our containers. They are no children of ours, and are found by name."""

from contextlib import suppress

import psutil


def monitors(prefix: str) -> dict[str, psutil.Process]:
    """By the name of the container, for the names that begin with `prefix`."""
    found = {}
    for process in psutil.process_iter():
        with suppress(psutil.Error, ValueError):
            if process.name() == "conmon":
                words = process.cmdline()
                if (name := words[words.index("-n") + 1]).startswith(prefix):
                    found[name] = process
    return found


def kill_monitor(monitor: psutil.Process) -> None:
    """Kills it with its container's processes. A `podman` that it started to clean up is left to finish."""
    with suppress(psutil.Error):
        for process in [*(child for child in monitor.children() if child.name() != "podman"), monitor]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
