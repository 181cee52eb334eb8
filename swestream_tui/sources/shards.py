"""Dividing a list of sources among machines, by repository."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import digest
from swestream_tui.settings.sources import GitHubSettings
from swestream_tui.sources import rows, spec
from swestream_tui.sources.clones import Clone


@dataclass(frozen=True)
class Shard:
    number: int
    """It counts from 1."""
    of: int

    @classmethod
    def parse(cls, text: str) -> "Shard":
        found = re.fullmatch(r"\s*(\d{1,6})\s*/\s*(\d{1,6})\s*", text, re.ASCII)
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise InputError(f"--shard takes I/N, with I from 1 to N, as in 2/8. It cannot be {text!r}.")
        return cls(int(found[1]), int(found[2]))

    def has(self, repo: str) -> bool:
        """Only the name decides, so a list may grow. The owner is ignored, so that a fork goes with its origin."""
        name = repo.lower().removesuffix(".git").rpartition("/")[2]
        return int(digest("shard", name), 16) % self.of == self.number - 1


def specs_in(shard: Shard, specs: Iterable[str], github: GitHubSettings, folder: Path) -> list[str]:
    """The sources of a shard. A file of SWE-bench rows is replaced by one in `folder` with only the shard's rows."""
    kept = []
    for each in specs:
        if each.startswith(spec.ROWS):
            kept += _rows_in(shard, Path(each.removeprefix(spec.ROWS)), folder)
        elif shard.has(_repository_of(each, github)):
            kept.append(each)
    return kept


def _repository_of(source: str, github: GitHubSettings) -> str:
    if source.startswith("/"):
        return Clone.at(Path(source)).repository.name
    return spec.parse_url(source, github).location


def _rows_in(shard: Shard, path: Path, folder: Path) -> list[str]:
    folder.mkdir(parents=True, exist_ok=True)
    target = (
        folder / f"{path.stem[:100]}-{hashlib.sha256(bytes(path)).hexdigest()[:8]}-{shard.number}-of-{shard.of}.jsonl"
    )
    with (draft := target.with_suffix(".part")).open("w", encoding="utf-8") as file:
        for row in rows.read_rows(path):
            if isinstance(row, rows.Row) and shard.has(row.repo):
                print(row.model_dump_json(by_alias=True), file=file)
    draft.replace(target)
    return [f"{spec.ROWS}{target}"] if target.stat().st_size else []
