"""The limits that a repository's sandboxes get, and when they grow."""

import math
from collections.abc import Callable
from statistics import fmean

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.resources import Limits, Usage
from swestream_tui.settings.machine import GIB, SandboxSettings
from swestream_tui.store import resources
from swestream_tui.store.database import Reader

MIB = 2**20


class Profiles:
    def __init__(self, settings: SandboxSettings, cores: int, memory: int) -> None:
        """No limit goes beyond what the host has."""
        self._settings = settings
        self.most_cpus = min(max(settings.max_cpus, settings.cpus), cores)
        self.most_memory = min(max(settings.max_memory, settings.memory), int(memory * 0.8) // MIB * MIB)

    async def limits(self, db: Reader, repo: str, stage: StageName) -> Limits:
        # The later stages run the same tests again, so they need not find out the hard way what those take.
        stages = {stage, StageName.TESTS} if stage.position > StageName.TESTS.position else {stage}
        found = [await resources.profile(db, repo, each) for each in stages]
        cpus = max(self._settings.cpus, *(cpus for cpus, _ in found))
        memory = max(self._settings.memory, *(memory for _, memory in found))
        settings = self._settings
        return Limits(
            min(cpus, self.most_cpus), int(min(memory, self.most_memory)), int(settings.storage), settings.processes
        )

    def after_oom(self, limits: Limits) -> int | None:
        """The memory for the next try, or None if there is no more to give."""
        unit = GIB if limits.memory >= 2 * GIB else 16 * MIB
        memory = min(math.ceil(limits.memory * 1.5 / unit) * unit, self.most_memory)
        return int(memory) if memory > limits.memory else None


class UsageWatcher:
    """Watches one attempt, and asks for more of a resource once its use has stayed near the limit for two windows."""

    def __init__(self, profiles: Profiles, window_seconds: float, clock: Callable[[], float]) -> None:
        self.cpus, self.memory = 0.0, 0
        """The higher limits that later attempts should get, or zeros."""
        self._profiles, self._seconds, self._clock = profiles, window_seconds, clock
        self._since = clock()
        self._samples: list[Usage] = []
        self._full = (False, False)

    def observe(self, usage: Usage, limits: Limits) -> None:
        self._samples.append(usage)
        if self._clock() - self._since < self._seconds:
            return
        cpus = fmean(sample.cpus for sample in self._samples) >= 0.95 * limits.cpus
        memory = fmean(sample.memory for sample in self._samples) >= 0.9 * limits.memory
        if cpus and self._full[0] and limits.cpus < self._profiles.most_cpus:
            self.cpus = min(limits.cpus + 1, self._profiles.most_cpus)
        if memory and self._full[1] and limits.memory < self._profiles.most_memory:
            step = min((4 if limits.memory > 16 * GIB else 2) * GIB, limits.memory // 2)
            self.memory = int(min(limits.memory + step, self._profiles.most_memory))
        self._since, self._samples, self._full = self._clock(), [], (cpus, memory)
