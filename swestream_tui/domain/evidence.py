"""What the mechanical checks measured. It is kept with the task, so checking again repeats no run."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from swestream_tui.domain.review import Review


class NeedKind(StrEnum):
    DECLARATION = "declaration"
    NAME = "name"
    """An option, a property or a type of error."""
    MODULE = "module"
    MESSAGE = "message"
    VALUE = "value"
    DEPENDENCY = "dependency"


@dataclass(frozen=True)
class Need:
    """Something that the fix introduces and the hidden tests rely on, which a solver could not guess."""

    kind: NeedKind
    text: str
    """What a statement must hold, word for word."""
    line: str
    """How the statement's interface section gives it."""
    public: bool = True


@dataclass(frozen=True)
class Secrets:
    """What a statement must not hold."""

    lines: tuple[str, ...] = ()
    """Lines of code that the fix adds."""
    names: tuple[str, ...] = ()
    """Private names that the fix adds and no test needs."""
    tests: tuple[str, ...] = ()
    """The names of the hidden tests and their files."""


@dataclass(frozen=True)
class Audit:
    """The search of an image for the fix and the hidden tests."""

    basis: str
    objects: int
    """How many git objects were asked for by hash."""
    lines: int
    """How many distinctive lines were looked for."""
    files: int
    layers: int
    leaks: tuple[str, ...] = ()


@dataclass(frozen=True)
class Hunk:
    path: str
    text: str
    line: int
    """Where it starts in the fix, from 1."""


@dataclass(frozen=True)
class Strength:
    """How many hunks of the fix, left out one at a time, make a listed test fail."""

    basis: str
    hunks: int
    """Those that change code."""
    tried: int
    unnoticed: tuple[Hunk, ...] = ()

    @property
    def share(self) -> float:
        return 1 - len(self.unnoticed) / self.tried


@dataclass(frozen=True)
class Evidence:
    needs: tuple[Need, ...] = ()
    secrets: Secrets = Secrets()
    subjects: tuple[str, ...] = ()
    """The words of the F2P tests' new lines and of the code that the fix changes."""
    audit: Audit | None = None
    strength: Strength | None = None
    verified_at: float | None = None
    """When `swestream verify` last found that the task holds."""


def summary(evidence: Evidence | None, review: Review | None) -> dict[str, Any]:
    """The evidence as it is exported. It quotes nothing of the fix that the statement does not."""
    evidence = evidence or Evidence()
    audit, strength = evidence.audit, evidence.strength
    return {
        "checks": [
            {"check": each.check, "passed": each.passed, "message": each.message, "author": each.author}
            for each in (review.findings if review else ())
        ],
        "interface": [need.line for need in evidence.needs if need.public],
        "image_audit": audit and {name: value for name, value in asdict(audit).items() if name != "basis"},
        "strength": strength and round(strength.share, 3),
        "hunks": strength and strength.hunks,
        "hunks_tried": strength and strength.tried,
        "verified_at": evidence.verified_at,
    }
