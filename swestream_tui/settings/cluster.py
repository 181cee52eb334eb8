"""Settings for the Slurm jobs of `swestream cluster`."""

from typing import Annotated

from pydantic import AfterValidator, ByteSize, Field, NonNegativeInt, PositiveFloat, PositiveInt

from swestream_tui.settings.machine import GIB
from swestream_tui.settings.section import Section

_OURS = {
    **dict.fromkeys(("array", "error", "job-name", "nodes", "ntasks", "ntasks-per-node", "output", "signal"), ""),
    **dict.fromkeys(("mem", "mem-per-cpu"), "; use cluster.memory"),
    "cpus-per-task": "; use cluster.cpus",
    "time": "; use cluster.minutes",
}


def _sbatch_options(options: dict[str, str | int | bool]) -> dict[str, str | int | bool]:
    """The key `mail_type` is the option --mail-type. A flag can give `true` only as text."""
    named = {name.replace("_", "-"): True if value == "true" else value for name, value in options.items()}
    for name, value in named.items():
        if name in _OURS:
            raise ValueError(f"SWE-Stream sets --{name} itself{_OURS[name]}")
        if not (name.replace("-", "").isalnum() and str(value).isprintable()):
            raise ValueError(f"{name!r} must be a long option of sbatch, with a value on one line")
    return {name: value for name, value in named.items() if value is not False and value != "false"}


class ClusterSettings(Section):
    cpus: PositiveInt = 8
    memory: Annotated[ByteSize, Field(ge=GIB)] = ByteSize(32 * GIB)
    minutes: Annotated[int, Field(ge=2)] = 720
    requeues: NonNegativeInt = 50
    save_minutes: PositiveFloat = 5
    scratch: str = ""
    """A folder on each node's own disk. Variables in it are the node's. It is TMPDIR if empty."""
    sbatch: Annotated[dict[str, str | int | bool], AfterValidator(_sbatch_options)] = Field(default_factory=dict)

    @property
    def warning_seconds(self) -> int:
        """How long before its time limit a job stops working and saves."""
        return min(600, self.minutes * 60 // 4)
