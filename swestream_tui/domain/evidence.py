"""What the mechanical checks measured. It is kept with the task, so checking again repeats no run."""

from dataclasses import asdict, dataclass
from enum import StrEnum
from typing import Any

from swestream_tui.domain.review import Review
from swestream_tui.domain.text import count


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
class NeededHunk:
    line: int
    """Where it starts in the fix, from 1."""
    tests: tuple[str, ...]
    """The F2P tests that were seen not to pass without it."""


class MutantKind(StrEnum):
    CONDITION = "condition"
    OPERATOR = "operator"
    CONSTANT = "constant"
    RETURN = "return"
    STATEMENT = "statement"
    """A statement is left out."""
    NEIGHBOUR = "neighbour"
    """A public function beside the fix raises an error."""


@dataclass(frozen=True)
class Mutant:
    """The fix with one small change."""

    kind: MutantKind
    path: str
    line: int
    """In the fixed file, from 1."""
    old: str
    new: str


@dataclass(frozen=True)
class Strength:
    """How many wrong solutions the tests refuse: the fix with a hunk left out, and mutants of it."""

    basis: str
    hunks: int
    """Those that change behaviour."""
    tried: int
    """How many of them were left out, one at a time."""
    unnoticed: tuple[Hunk, ...] = ()
    mutants: int = 0
    """How many mutants were tried."""
    survivors: tuple[Mutant, ...] = ()
    needed: tuple[NeededHunk, ...] = ()

    @property
    def share(self) -> float:
        return 1 - (len(self.unnoticed) + len(self.survivors)) / (self.tried + self.mutants)

    @property
    def summary(self) -> str:
        hunks = f"{self.tried - len(self.unnoticed)} of {count(self.tried, 'hunk')} left out"
        mutants = f"{self.mutants - len(self.survivors)} of {count(self.mutants, 'mutant')}"
        parts = [part for part, tried in ((hunks, self.tried), (mutants, self.mutants)) if tried]
        return f"the tests notice {' and '.join(parts)}"


class ControlKind(StrEnum):
    NO_SOLUTION = "no_solution"
    INERT_PART = "inert_part"
    """Only the fix's documentation, comments, manifests and version numbers."""
    EXPECTATIONS = "expectations"
    """Rewriting the files that tests read as their expected output."""
    GUTTED_HELPERS = "gutted_helpers"
    DISTANT_DAMAGE = "distant_damage"
    """The fix, with a module broken that it does not touch."""


class ControlResult(StrEnum):
    REFUSED = "refused"
    MENDED = "mended"
    """It would have earned some reward, so files were protected or tests left the lists."""
    EARNED = "earned"
    """It earns the reward, and no rule can mend that."""
    SKIPPED = "skipped"
    """There was nothing to try, or it could not be tried."""


@dataclass(frozen=True)
class Control:
    """What came of one kind of solution that must not earn the reward."""

    kind: ControlKind
    result: ControlResult
    message: str


@dataclass(frozen=True)
class Controls:
    basis: str
    tried: tuple[Control, ...]
    runs: int = 0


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
    controls: Controls | None = None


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
        "mutants_tried": strength and strength.mutants,
        "controls": evidence.controls and [asdict(control) for control in evidence.controls.tried],
        "verified_at": evidence.verified_at,
    }
