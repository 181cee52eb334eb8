"""What the checks and the reviewer found."""

from dataclasses import dataclass
from enum import StrEnum

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.recipe import RULES


class Check(StrEnum):
    """The mechanical checks. docs/trust.md explains each."""

    IMAGE_LEAK = "image_leak"
    STATEMENT_LEAK = "statement_leak"
    FAIRNESS = "fairness"
    SUFFICIENCY = "sufficiency"
    CONTROLS = "controls"
    STRENGTH = "strength"
    VERIFY = "verify"


@dataclass(frozen=True)
class Finding:
    """The result of one check."""

    check: str
    """A `Check`, or the name of a question that the reviewing model answered."""
    passed: bool
    message: str
    stage: StageName | None = None
    """The stage that could mend it."""
    part: str = ""
    """What it cites: `statement`, `fix` or `tests` (the test patch)."""
    lines: tuple[int, ...] = ()
    """Line numbers in that part, from 1."""
    author: str = RULES
    fatal: bool = False
    """Neither a revision nor a person can make the task sound."""
    tests: tuple[str, ...] = ()
    """The listed tests that it is about."""


@dataclass(frozen=True)
class Review:
    findings: tuple[Finding, ...]
    author: str = RULES

    @property
    def failed(self) -> list[Finding]:
        return [finding for finding in self.findings if not finding.passed]

    @property
    def flagged(self) -> bool:
        """Whether `swestream verify` found that the task no longer holds."""
        return any(finding.check == Check.VERIFY for finding in self.failed)
