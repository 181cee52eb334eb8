"""The memory that this engine and its sandboxes hold, for a machine of which they have only a part."""

import os
from collections import defaultdict
from contextlib import suppress

import psutil


def memory_in_use(owner: str) -> int:
    """Resident bytes. `owner` is part of each of our containers' names, whose monitors are no children of ours."""
    children: dict[int, list[psutil.Process]] = defaultdict(list)
    ours = []
    for process in psutil.process_iter():
        with suppress(psutil.Error), process.oneshot():
            children[process.ppid()].append(process)
            if process.pid == os.getpid() or (process.name() == "conmon" and owner in " ".join(process.cmdline())):
                ours.append(process)
    resident = {}
    for process in ours:
        with suppress(psutil.Error):
            resident[process.pid] = process.memory_info().rss
        ours += children.pop(process.pid, ())
    return sum(resident.values())
