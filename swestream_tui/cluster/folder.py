"""The shared folder of a cluster run: what was asked for, each shard's saved work and progress, and the bundles."""

import json
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path
from typing import TypeVar

from swestream_tui.bundle.format import decode, encode
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.reading import SourceFilters
from swestream_tui.domain.text import digest
from swestream_tui.export.files import staged

T = TypeVar("T")


@dataclass(frozen=True)
class Plan:
    """The work that all the shards divide."""

    shards: int
    specs: tuple[str, ...]
    limit: int | None
    filters: SourceFilters
    files: dict[str, str]
    """The submitting workspace's settings and prompts, by their paths in it."""
    flags: tuple[str, ...]
    """The values of `--set`."""
    version: str
    """A digest of all that decides the tasks. A shard that finished another version has work left."""


class Phase(StrEnum):
    WORKING = "working"
    EXPORTING = "exporting"
    STOPPED = "stopped"
    FAILED = "failed"
    DONE = "done"


@dataclass(frozen=True)
class Progress:
    """What a shard's job last said of itself."""

    phase: Phase = Phase.STOPPED
    version: str = ""
    node: str = ""
    candidates: dict[str, int] = field(default_factory=dict)
    """How many are in each state."""
    saved_at: float = 0
    problem: str = ""


@dataclass(frozen=True)
class ClusterFolder:
    """All but the bundles is hidden, so that `swestream import DIR/*` takes just those."""

    path: Path

    @property
    def state(self) -> Path:
        return self.path / ".cluster"

    @property
    def logs(self) -> Path:
        return self.state / "logs"

    @property
    def job_name(self) -> str:
        return f"swestream-{digest(str(self.path))[:10]}"

    def bundle(self, shard: int) -> Path:
        return self.path / f"shard-{shard}"

    def saved(self, shard: int) -> Path:
        return self.state / f"shard-{shard}"

    def plan(self) -> Plan | None:
        return _read(self.state / "plan.json", Plan)

    def require_plan(self) -> Plan:
        if (plan := self.plan()) is None:
            raise InputError(f"{self.path} holds no cluster run. Start one with `swestream cluster LIST --shards N`.")
        return plan

    def set_plan(self, plan: Plan) -> None:
        _write(self.state / "plan.json", plan)

    def jobs(self) -> dict[int, str]:
        """The id of each shard's latest job."""
        return _read(self.state / "jobs.json", dict[int, str]) or {}

    def set_jobs(self, jobs: dict[int, str]) -> None:
        _write(self.state / "jobs.json", jobs)

    def progress(self, shard: int) -> Progress:
        return _read(self.saved(shard) / "progress.json", Progress) or Progress()

    def set_progress(self, shard: int, progress: Progress) -> None:
        _write(self.saved(shard) / "progress.json", progress)


def _read(path: Path, kind: type[T]) -> T | None:
    try:
        return decode(kind, json.loads(path.read_bytes()))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}") from None


def _write(path: Path, value: object) -> None:
    with staged(path) as draft:
        draft.write_bytes(encode(value))
