"""How much new work may start: halved under lasting pressure, and raised again step by step."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean

from swestream_tui.domain.status import HostLoad
from swestream_tui.domain.text import size
from swestream_tui.settings import Settings
from swestream_tui.settings.machine import EngineSettings

RECOVERED = 0.82
"""A pressure has passed once it is below this share of its threshold."""
TICKS_TO_HALVE = 3
TICKS_TO_GROW = 2


def default_workers(slots: int) -> int:
    """None for a few slots, which one core serves without the cost of further processes."""
    return slots // 4 if slots >= 16 else 0


def default_slots(cores: int) -> int:
    """More than the cores, because a step also waits for Podman, the disk and the network."""
    return cores + max(1, cores // 4)


def most_waiting(slots: int, settings: Settings) -> int:
    """Enough to keep the model's queue full. Beyond that, new candidates would only join it."""
    return 2 * max(slots, settings.model.concurrency)


@dataclass(frozen=True)
class Pressure:
    level: float
    """1 at the threshold."""
    cause: str
    floor: int
    """Intake is not lowered beyond this."""


class Admission:
    def __init__(self, settings: EngineSettings, slots: int, clock: Callable[[], float]) -> None:
        self.slots = self.intake = slots
        self.slowed = ""
        self._settings, self._clock = settings, clock
        self._window: list[HostLoad] = []
        self._congested = self._recovered = 0
        self._admitted_at = clock()

    def admits(self, busy: int) -> bool:
        """However long a pressure lasts, one candidate now and then still goes through."""
        stalled = busy == 0 and self._clock() - self._admitted_at >= self._settings.stall_seconds
        return busy < self.intake or stalled

    def admitted(self) -> None:
        self._admitted_at = self._clock()

    def observe(self, load: HostLoad) -> str | None:
        """Takes one sample. Returns the decision with its cause, if intake changed."""
        self._window.append(load)
        if len(self._window) < self._settings.tick_samples:
            return None
        pressures, self._window = self._pressures(), []
        over = [pressure for pressure in pressures if pressure.level >= 1]
        calm = all(pressure.level <= RECOVERED for pressure in pressures)
        self._congested = self._congested + 1 if over else 0
        self._recovered = self._recovered + 1 if calm else 0
        if self._congested >= TICKS_TO_HALVE:
            worst = min(over, key=lambda pressure: (pressure.floor, -pressure.level))
            self.slowed = worst.cause if max(self.intake // 2, worst.floor) < self.slots else ""
            return self._set(max(self.intake // 2, worst.floor), worst.cause)
        if self._recovered >= TICKS_TO_GROW and self.intake < self.slots:
            intake = min(self.slots, self.intake + max(1, self.slots // 8))
            self.slowed = "recovering from pressure" if intake < self.slots else ""
            return self._set(intake, "the pressure has passed")
        return None

    def _set(self, intake: int, cause: str) -> str | None:
        earlier, self.intake = self.intake, intake
        self._congested = self._recovered = 0
        return None if intake == earlier else f"intake {earlier} -> {intake}: {cause}"

    def _pressures(self) -> list[Pressure]:
        settings, free = self._settings, self._window[-1].disk_free
        contention = fmean(load.contention for load in self._window)
        memory = fmean(load.memory for load in self._window)
        network = fmean(load.network for load in self._window)
        return [
            Pressure(contention / settings.congested_cpu, f"other programs use {contention:.0%} of the CPUs", 1),
            Pressure(memory / settings.congested_memory, f"memory is {memory:.0%} full", 0),
            Pressure(network / settings.congested_network, f"the network is {network:.0%} busy", 1),
            Pressure(settings.min_free_disk / max(free, 1), f"only {size(free)} of disk is free", 0),
        ]
