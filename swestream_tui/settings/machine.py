"""Settings for the sandboxes and the scheduler."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, ByteSize, Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from swestream_tui.settings.section import Section, listed

GIB = 2**30
Share = Annotated[float, Field(gt=0, le=1)]
Room = Annotated[ByteSize, Field(ge=16 * 2**20)]
HostAndPort = Annotated[str, Field(pattern=r"^[-\w.]+(:\d{1,5})?$")]


class SandboxSettings(Section):
    base_image: Annotated[str, Field(min_length=1)] = "auto"
    cpus: Annotated[float, Field(ge=0.1)] = 4
    max_cpus: Annotated[float, Field(ge=0.1)] = 8
    memory: Room = ByteSize(8 * GIB)
    max_memory: Room = ByteSize(32 * GIB)
    storage: Room = ByteSize(16 * GIB)
    processes: Annotated[int, Field(ge=16)] = 2048
    build_network: Literal["private", "open", "host"] = "private"
    build_hosts: Annotated[tuple[HostAndPort, ...], BeforeValidator(listed)] = ()


class EngineSettings(Section):
    slots: PositiveInt | None = None
    workers: NonNegativeInt | None = None
    memory: Room | None = None
    ageing_minutes: PositiveFloat = 10
    retry_seconds: PositiveFloat = 5
    sample_seconds: PositiveFloat = 1
    tick_samples: PositiveInt = 3
    congested_cpu: Share = 0.35
    congested_memory: Share = 0.85
    congested_network: Share = 0.9
    network_speed: ByteSize = ByteSize(125_000_000)
    stall_seconds: NonNegativeFloat = 120
    profile_window_seconds: PositiveFloat = 15
    min_free_disk: ByteSize = ByteSize(5 * GIB)
    disk_budget: ByteSize = ByteSize(100 * GIB)
