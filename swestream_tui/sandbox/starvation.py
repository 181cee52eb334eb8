"""Telling a command that other programs keep off the CPUs from one that is slow or stuck by itself."""

from contextlib import suppress

import psutil

FAIR_SHARE = 0.5
"""A command that still wants to compute is owed this share of its time limit, in CPU seconds."""


def is_starved(container_pid: int, time_limit: float) -> bool:
    """Whether a thread in the container is ready to run, while the container has had less than its fair share.

    An endless loop soon uses its share up, and a deadlock has no such thread, so both are still stopped.
    """
    used, runnable = 0.0, False
    with suppress(psutil.Error):
        first = psutil.Process(container_pid)
        for process in (first, *first.children(recursive=True)):
            with suppress(psutil.Error):
                times = process.cpu_times()
                used += times.user + times.system + times.children_user + times.children_system
                states = (psutil.Process(thread.id).status() for thread in process.threads())
                runnable = runnable or psutil.STATUS_RUNNING in states
    return runnable and used < FAIR_SHARE * time_limit
