"""The parts of a task, one from each stage."""

from dataclasses import dataclass, field

from swestream_tui.domain.candidate import Candidate, StageName
from swestream_tui.domain.change import Change, Passage
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.outcome import Pair, TestLists, TestRun
from swestream_tui.domain.recipe import RULES, Environment, Runner, TestPlan
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.review import Review
from swestream_tui.domain.text import digest


@dataclass(frozen=True)
class Suite:
    plan: TestPlan
    generated_patch: str = ""
    """Tests that an agent wrote, applied after the change's own."""
    author: str = RULES
    runner: Runner | None = None
    """What an agent gave for the plan's command and reader."""


@dataclass(frozen=True)
class Trial:
    pair: Pair
    base: TestRun | None = None


@dataclass(frozen=True)
class Validation:
    lists: TestLists
    pairs: int
    """How many pairs agreed, the trial included."""
    last: Pair
    limits: Limits
    seconds: float = 0
    """The longest run after the fix."""

    @property
    def basis(self) -> str:
        return digest(self.lists.f2p, self.lists.p2p)


@dataclass(frozen=True)
class Statement:
    text: str
    origin: str
    """The kinds of passage that it came from, or `written`."""
    basis: str
    """The `Validation.basis` that it was written for."""
    author: str = RULES
    original: bool = True


NO_NOTE = "sent back by a person"


@dataclass(frozen=True)
class Feedback:
    """Why a stage has the candidate again."""

    stage: StageName
    code: str
    message: str
    evidence: str = ""
    author: str = RULES


@dataclass(frozen=True)
class Dossier:
    """Everything known about a candidate. Each field is stored as one JSON row."""

    discussion: tuple[Passage, ...] = ()
    """Text that the source supplied beyond what git holds."""
    change: Change | None = None
    environment: Environment | None = None
    suite: Suite | None = None
    trial: Trial | None = None
    validation: Validation | None = None
    statement: Statement | None = None
    review: Review | None = None
    evidence: Evidence | None = None
    """It outlives a retry: each measurement in it names what it was made for."""
    feedback: Feedback | None = None
    labels: dict[str, str] = field(default_factory=dict)
    """Descriptions that decide nothing, such as a category or a difficulty."""


MADE_BY = {
    "change": StageName.SELECT,
    "environment": StageName.ENVIRONMENT,
    "suite": StageName.TESTS,
    "trial": StageName.TESTS,
    "validation": StageName.VALIDATE,
    "statement": StageName.DESCRIBE,
    "review": StageName.REVIEW,
}


@dataclass(frozen=True)
class Task:
    """A validated candidate with its statement: what is reviewed, graded and exported."""

    candidate: Candidate
    change: Change
    environment: Environment
    suite: Suite
    validation: Validation
    statement: Statement
    evidence: Evidence | None = None

    @classmethod
    def of(cls, candidate: Candidate, parts: Dossier) -> "Task | None":
        if parts.change and parts.environment and parts.suite and parts.validation and parts.statement:
            made = (parts.change, parts.environment, parts.suite, parts.validation, parts.statement)
            return cls(candidate, *made, parts.evidence)
        return None

    @property
    def test_patch(self) -> str:
        return self.change.test_patch + self.suite.generated_patch

    @property
    def provenance(self) -> str:
        return "original" if self.statement.original and not self.suite.generated_patch else "augmented"
