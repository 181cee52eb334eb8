"""The host's load and the scheduler's limits over the whole of a run, in a fixed amount of room."""

import json
from dataclasses import astuple, dataclass
from statistics import fmean

from swestream_tui.domain.status import EngineStatus
from swestream_tui.store import meta
from swestream_tui.store.database import Reader, Transaction

MOST_SAMPLES = 240
FIRST_SECONDS = 5


@dataclass(frozen=True)
class Sample:
    at: float
    cpu: float
    memory: float
    busy: float
    intake: float
    slots: float


async def samples(db: Reader) -> list[Sample]:
    """Those of the latest engine to run, the oldest first."""
    return [Sample(*each) for each in json.loads(await meta.get(db, "trends") or "[]")]


class Recorder:
    """Averages an engine's heartbeats. When its room is full, it joins the samples in pairs."""

    def __init__(self) -> None:
        self._seconds = FIRST_SECONDS
        self._beats: list[Sample] = []
        self._samples: list[Sample] = []

    async def add(self, tx: Transaction, status: EngineStatus) -> None:
        host = status.host
        self._beats.append(Sample(status.updated_at, host.cpu, host.memory, status.busy, status.intake, status.slots))
        if status.updated_at - self._beats[0].at < self._seconds:
            return
        self._samples, self._beats = [*self._samples, _mean(self._beats)], []
        if len(self._samples) == MOST_SAMPLES:
            self._samples = [_mean(self._samples[at : at + 2]) for at in range(0, MOST_SAMPLES, 2)]
            self._seconds *= 2
        value = json.dumps([astuple(sample) for sample in self._samples])
        await meta.put(tx, "trends", value)


def _mean(some: list[Sample]) -> Sample:
    return Sample(*(round(fmean(values), 3) for values in zip(*map(astuple, some), strict=True)))
