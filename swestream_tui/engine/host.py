"""The machine's load, from psutil."""

import os
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import psutil

from swestream_tui.domain.status import HostLoad
from swestream_tui.engine.footprint import memory_in_use
from swestream_tui.sandbox.monitors import container_of

SATURATED = 0.85
CENSUS_SECONDS = 3
"""Reading every process costs CPU itself, so it is done no more often, and only while the CPUs are full."""


def cores() -> int:
    return len(os.sched_getaffinity(0))


class Host:
    def __init__(self, disks: Sequence[Path], network_speed: int, owner: str, memory: int | None = None) -> None:
        """`owner` begins the name of each of our containers. `memory` is our part of a machine that is shared."""
        self._memory = memory
        self._disks = [disk for disk in disks if os.access(disk, os.X_OK)]
        self._network_speed, self._owner = network_speed, owner
        self._at, self._cpu, self._traffic = time.monotonic(), _cpu_seconds(), _traffic()
        self._census: tuple[float, float] | None = None
        self._contention = 0.0

    def sample(self) -> HostLoad:
        """The load since the last sample. It blocks for some milliseconds."""
        now, cpu, traffic = time.monotonic(), _cpu_seconds(), _traffic()
        share = (cpu[0] - self._cpu[0]) / max(cpu[1] - self._cpu[1], 1e-6)
        speed = max(0, traffic - self._traffic) / max(now - self._at, 1e-6)
        self._at, self._cpu, self._traffic = now, cpu, traffic
        self._weigh_others(now, share)
        memory_used, memory_total = self._memory_use()
        disk = min((psutil.disk_usage(str(path)) for path in self._disks), key=lambda usage: usage.free)
        return HostLoad(
            cpu=min(max(share, 0), 1),
            contention=self._contention,
            memory=min(memory_used / memory_total, 1),
            network=min(speed / self._network_speed, 1),
            disk=disk.percent / 100,
            network_bytes=speed,
            disk_free=disk.free,
            cores=cores(),
            memory_total=memory_total,
            disk_total=disk.total,
        )

    def _memory_use(self) -> tuple[int, int]:
        """Bytes in use, and in all."""
        if self._memory:
            return memory_in_use(self._owner), self._memory
        memory = psutil.virtual_memory()
        return memory.total - memory.available, memory.total

    def _weigh_others(self, now: float, share: float) -> None:
        if self._census and now - self._census[0] < CENSUS_SECONDS:
            return
        if share < SATURATED:
            self._census, self._contention = None, 0
            return
        used = self._others()
        if self._census:
            then, earlier = self._census
            spent = max(used - earlier, 0)
            self._contention = min(spent / (now - then) / (psutil.cpu_count() or 1), 1)
        self._census = (now, used)

    def _others(self) -> float:
        """CPU seconds so far of the processes that are neither ours nor in one of our sandboxes.

        Only the sum is steady: when a process ends, its whole past moves to its parent.
        """
        seconds, children, ours = {}, defaultdict(list), [os.getpid()]
        ancestors = {1, *(parent.pid for parent in psutil.Process().parents())}
        for process in psutil.process_iter():
            with suppress(psutil.Error), process.oneshot():
                name, times = process.name(), process.cpu_times()
                children[process.ppid()].append(process.pid)
                ours += [process.pid] if container_of(process).startswith(self._owner) else []
                # An ancestor or systemd reaps our containers' monitors, so what their children spent may be ours.
                adopts = process.pid in ancestors or name == "systemd"
                reaped = 0 if adopts else times.children_user + times.children_system
                seconds[process.pid] = times.user + times.system + reaped
        for pid in ours:
            seconds.pop(pid, None)
            ours += children.pop(pid, ())
        return sum(seconds.values())


def _cpu_seconds() -> tuple[float, float]:
    """Busy, and in all."""
    times = psutil.cpu_times()
    total = sum(times) - times.guest - times.guest_nice
    return total - times.idle - times.iowait, total


def _traffic() -> int:
    cards = psutil.net_io_counters(pernic=True).items()
    outside = (card for name, card in cards if not name.startswith(("lo", "veth", "podman", "cni", "docker")))
    return sum(card.bytes_recv + card.bytes_sent for card in outside)
