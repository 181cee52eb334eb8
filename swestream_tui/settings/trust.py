"""Settings for the mechanical checks, and for what is left out."""

import re
from fnmatch import fnmatchcase
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt

from swestream_tui.domain.benchmarks import BENCHMARKS, benchmark_of
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.settings.section import Section, listed

PERMISSIVE = "0bsd apache-2.0 bsd-2-clause bsd-3-clause bsl-1.0 cc0-1.0 isc mit psf-2.0 unlicense zlib"


def _lowered(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in names)


def _benchmarks(names: tuple[str, ...]) -> tuple[str, ...]:
    if unknown := [name for name in names if name not in (*BENCHMARKS, "all")]:
        raise ValueError(f"{unknown[0]} is none of all, {', '.join(BENCHMARKS)}")
    return tuple(BENCHMARKS) if "all" in names else names


def _repos(names: tuple[str, ...]) -> tuple[str, ...]:
    """An address does as well as `owner/name`, and a bare name stands for any owner's."""
    paths = (re.split("[/:]", name.rstrip("/").removesuffix(".git")) for name in names)
    return tuple("/".join(["*", *parts][-2:]) for parts in paths)


def _licences(names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(each for name in names for each in (PERMISSIVE.split() if name == "permissive" else (name,)))


Names = Annotated[tuple[str, ...], BeforeValidator(listed), AfterValidator(_lowered)]
Licences = Annotated[Names, AfterValidator(_licences)]


class ChecksSettings(Section):
    max_hunks: NonNegativeInt = 3
    max_mutants: NonNegativeInt = 2
    min_strength: Annotated[float, Field(ge=0, le=1)] = 0


class ExcludeSettings(Section):
    benchmarks: Annotated[Names, AfterValidator(_benchmarks)] = ()
    repos: Annotated[Names, AfterValidator(_repos)] = ()
    instances: Names = ()
    licences: Licences = ()
    licences_other_than: Licences = ()

    def cause(self, candidate: Candidate, licence: str, tree: Snapshot) -> str:
        """Why these settings leave the change out, or an empty string. Of several licences, each must be allowed."""
        if found := benchmark_of(candidate.repo, tree, self.benchmarks):
            return f"{found}, which exclude.benchmarks leaves out"
        if _matches(candidate.repo, self.repos):
            return f"exclude.repos leaves out {candidate.repo}"
        if candidate.id.lower() in self.instances:
            return "exclude.instances leaves it out"
        for name in licence.split(" AND "):
            if _matches(name, self.licences):
                return f"its licence is {name}, which exclude.licences leaves out"
            if self.licences_other_than and not _matches(name, self.licences_other_than):
                return f"its licence is {name}, which is not in exclude.licences_other_than"
        return ""


def _matches(name: str, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(name.lower(), pattern) for pattern in patterns)
