"""What the engine tells every screen about itself."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class HostLoad:
    """Shares from 0 to 1, unless named otherwise."""

    cpu: float = 0
    contention: float = 0
    """The share of the CPUs that other programs use while there is none to spare."""
    memory: float = 0
    network: float = 0
    disk: float = 0
    network_bytes: float = 0
    """A second."""
    disk_free: int = 0
    cores: int = 0
    memory_total: int = 0
    disk_total: int = 0


@dataclass(frozen=True)
class EngineStatus:
    pid: int = 0
    """0 when no engine runs. After a kill it is stale, so check `updated_at` too."""
    started_at: float = 0
    updated_at: float = 0
    host: HostLoad = field(default_factory=HostLoad)
    slots: int = 0
    busy: int = 0
    intake: int = 0
    """New candidates start while fewer than this many slots are busy."""
    slowed: str = ""
    """Why intake is below `slots`."""
    doing: str = ""
    """What the run as a whole is doing or waiting for."""
    slotless: dict[str, str] = field(default_factory=dict)
    """The stage of each candidate whose step has begun, and waits for a model, a shared build or a slot."""
