"""What a user may ask of an export, and what is told back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path

from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count

MOST_TOKENS = 131_072
SHOWN_IDS = 5


class Format(StrEnum):
    SWEBENCH = "swebench"
    SCALE_SWE = "scale-swe"
    HARBOR = "harbor"
    SFT = "sft"
    TRAJECTORIES = "trajectories"
    BUNDLE = "bundle"
    HUB = "hub"

    @property
    def is_folder(self) -> bool:
        return self in (Format.HARBOR, Format.TRAJECTORIES, Format.BUNDLE, Format.HUB)

    @property
    def holds_tasks(self) -> bool:
        return self not in (Format.SFT, Format.TRAJECTORIES)


@dataclass(frozen=True)
class ExportRequest:
    format: Format
    output: Path
    filters: TaskFilters = field(default_factory=TaskFilters)
    push: str = ""
    """A repository in a registry, which gets one tag a task."""
    archive: Path | None = None
    online: bool = False
    """Whether a Harbor task's solver has a network."""
    model: str = ""
    max_tokens: int = MOST_TOKENS
    include_failed: bool = False
    no_images: bool = False
    release: str = ""
    """The name under which to remember this export."""
    changed_since: str = ""
    """The name of an earlier release."""
    saved_images: Path | None = None
    """A folder of `SavedImages` that a bundle takes its images from, and that gains those which it lacks."""

    @property
    def is_kept_whole(self) -> bool:
        """Whether a release of it keeps all that it needs in the workspace. Only rows are small enough for that."""
        return (self.is_parquet or not self.format.is_folder) and not self.archive

    @property
    def is_parquet(self) -> bool:
        return self.format is Format.HUB or (not self.format.is_folder and self.output.suffix.lower() == ".parquet")

    def __post_init__(self) -> None:
        fits = {
            "--push": not self.push or self.format.holds_tasks,
            "--save-images": not self.archive or (self.format.holds_tasks and self.format is not Format.BUNDLE),
            "--no-images": not self.no_images or self.format is Format.BUNDLE,
            "--include-failed": not self.include_failed or not self.format.holds_tasks,
            "--release": not self.release or self.format.holds_tasks,
            "--changed-since": not self.changed_since or self.format.holds_tasks,
            "Parquet": not self.is_parquet or self.format.holds_tasks,
            "--online": not self.online or self.format is Format.HARBOR,
            "--model": not self.model or not self.format.holds_tasks,
            "--max-tokens": self.max_tokens == MOST_TOKENS or self.format is Format.SFT,
        }
        for option, fitting in fits.items():
            if not fitting:
                raise InputError(f"{option} does not apply to the {self.format} format.")
        if self.is_parquet and find_spec("pyarrow") is None:
            raise InputError("Parquet needs pyarrow. Install SWE-Stream with that extra: pip install -e '.[parquet]'")
        if self.push and self.archive:
            raise InputError("Give --push or --save-images, not both: a row names its image in one place.")
        if self.push and self.no_images:
            raise InputError("Give --push or --no-images, not both.")
        if self.release and not re.fullmatch(r"\w[-\w.+]{0,99}", self.release):
            raise InputError(f"A release's name is letters, digits and ._+-, as in v1.2, not {self.release!r}.")


@dataclass
class Summary:
    output: Path
    noun: str = "task"
    written: int = 0
    held: int = 0
    """How many of those written await a person."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """Ids by cause, apart from what the filters leave out."""
    notes: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        held = f", {self.held:,} of them held for a person" if self.held else ""
        yield f"Wrote {count(self.written, self.noun)} to {self.output}{held}."
        for cause, names in self.left_out.items():
            yield f"Left out {len(names):,} {cause}: {some(names)}"
        yield from self.notes


def some(names: list[str]) -> str:
    """The first few ids."""
    return ", ".join(names[:SHOWN_IDS]) + (", …" if len(names) > SHOWN_IDS else "")
