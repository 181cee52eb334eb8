"""The memory that this engine and its sandboxes hold, for a machine of which they have only a part."""

from collections import defaultdict
from contextlib import suppress

import psutil

from swestream_tui.sandbox.monitors import container_of


def memory_in_use(owner: str) -> int:
    """Resident bytes. `owner` begins each of our containers' names."""
    children: dict[int, list[psutil.Process]] = defaultdict(list)
    ours = [psutil.Process()]
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            children[process.ppid()].append(process)
            ours += [process] if container_of(process).startswith(owner) else []
    resident = {}
    for process in ours:
        with suppress(psutil.Error):
            resident[process.pid] = process.memory_info().rss
        ours += children.pop(process.pid, ())
    return sum(resident.values())
