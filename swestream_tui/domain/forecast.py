"""What the work that is left will yield and cost, by what each stage has yielded and cost so far."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.domain.candidate import STAGES, StageName

GIB = 2**30
TYPICAL_LAYER = 0.1 * GIB


@dataclass(frozen=True)
class Cost:
    seconds: float = 0
    """On the clock, with the other slots at work too."""
    disk: float = 0
    tokens: float = 0
    dollars: float = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __mul__(self, times: float) -> "Cost":
        return Cost(*(value * times for value in vars(self).values()))


@dataclass(frozen=True)
class Rates:
    passing: Mapping[StageName, float]
    """The share of the candidates that pass each stage."""
    costs: Mapping[StageName, Cost]
    """Of one candidate at each stage."""
    first_build: Cost
    """What a repository's first image costs more than its later ones."""
    shared_disk: float
    """The bytes of shared layers that come with each later one."""


@dataclass(frozen=True)
class Backlog:
    """One repository's unfinished work."""

    waiting: Mapping[StageName, float] = field(default_factory=dict)
    """How many candidates are at each stage."""
    room: float = float("inf")
    """How many more tasks its cap allows."""
    built: bool = False
    ahead: Sequence[int] = ()
    """The bytes of shared layers that each of its next candidates will add, by their recipes."""


@dataclass(frozen=True)
class Forecast:
    tasks: float = 0
    cost: Cost = Cost()
    measured: bool = True
    """False while it rests on typical rates, and not on this workspace's own."""


def typical(cores: int, model: Cost) -> Rates:
    """Those of small libraries. `model` is what a model adds to one candidate."""
    passing = dict(zip(STAGES, (1, 0.95, 0.8, 0.97, 1, 0.9), strict=True))
    core_seconds = dict(zip(STAGES, (0, 15, 25, 15, 5, 20), strict=True))
    costs = {stage: Cost(seconds / cores) + model * (1 / len(STAGES)) for stage, seconds in core_seconds.items()}
    costs[StageName.ENVIRONMENT] += Cost(disk=0.005 * GIB)
    return Rates(passing, costs, Cost(120 / cores, 0.4 * GIB), 0.025 * GIB)


def chance(rates: Rates, stage: StageName) -> float:
    """That a candidate at this stage becomes a task."""
    share = 1.0
    for later in STAGES[stage.position :]:
        share *= rates.passing[later]
    return share


def _shared_layers(rates: Rates, backlog: Backlog, builds: float) -> Cost:
    """What so many builds of one repository cost besides their own layers. Rates serve for those not surveyed."""
    first, surveyed = Cost() if backlog.built else rates.first_build, backlog.ahead[: math.ceil(builds)]
    disk = sum(surveyed) if surveyed else first.disk
    return replace(first, disk=disk + max(builds - len(surveyed), 0) * rates.shared_disk)


def forecast(rates: Rates, backlogs: Iterable[Backlog], measured: bool) -> Forecast:
    """A repository's candidates are worked on, the furthest first, until it reaches its cap."""
    tasks, worked, cost = 0.0, dict.fromkeys(STAGES, 0.0), Cost()
    chances = {stage: chance(rates, stage) for stage in STAGES}
    for backlog in backlogs:
        room, builds = backlog.room, 0.0
        for stage in sorted(backlog.waiting, key=lambda stage: -stage.position):
            taken = min(backlog.waiting[stage], max(room, 0) / max(chances[stage], 1e-9))
            worked[stage] += taken
            tasks, room = tasks + taken * chances[stage], room - taken * chances[stage]
            builds += taken * {StageName.SELECT: rates.passing[stage], StageName.ENVIRONMENT: 1}.get(stage, 0)
        cost += _shared_layers(rates, backlog, builds) if builds else Cost()
    reaching = 0.0
    for stage in STAGES:
        reaching += worked[stage]
        cost += rates.costs[stage] * reaching
        reaching *= rates.passing[stage]
    return Forecast(tasks, cost, measured)
