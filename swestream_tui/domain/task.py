"""The parts of a task, one from each stage."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum

from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.domain.candidate import Candidate, StageName
from swestream_tui.domain.change import Change, Passage
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.outcome import RunIds, TestLists
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import PERSON, RULES, Environment, Runner, TestPlan
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.review import Review
from swestream_tui.domain.spec import GRADER_VERSION, TaskSpec
from swestream_tui.domain.text import digest

NO_NOTE = "sent back by a person"
"""The message of a person's feedback when they gave no note."""


class Provenance(StrEnum):
    ORIGINAL = "original"
    """The statement and the tests all come from the repository's history."""
    AUGMENTED = "augmented"


class Guard(StrEnum):
    """How much of the project the P2P tests protect."""

    SUITE = "suite"
    """The project's whole test suite."""
    AFFECTED = "affected"
    """The tests of the changed code, and as much of the rest as fits the time budget."""


@dataclass(frozen=True)
class Suite:
    """The tests that were chosen, and how they are run."""

    plan: TestPlan
    generated_patch: str = ""
    """Tests that an agent wrote, applied after the change's own."""
    author: str = RULES
    runner: Runner | None = None
    """What an agent gave for the plan's command and reader."""
    guard_share: float = 0
    """The share of the project's test files that the plan runs. It is 0 where that is not known."""

    @property
    def guard(self) -> Guard:
        return Guard.SUITE if self.guard_share == 1 else Guard.AFFECTED


@dataclass(frozen=True)
class Validation:
    """The test lists that repeated runs agreed on, and the conditions under which they did."""

    lists: TestLists
    pairs: int
    """How many pairs agreed, the trial included."""
    last: RunIds
    """The last of those pairs."""
    limits: Limits
    time_limit: float
    """The seconds that a run may take when a solution is graded."""
    seconds: float = 0
    """The longest run after the fix."""
    image_id: str = ""
    """The digest of the image in which the lists were last found to hold."""
    grader_version: int = GRADER_VERSION
    hung: tuple[str, ...] = ()
    """The tests that never end before the fix."""
    protected: tuple[str, ...] = ()
    """More files that the grader puts back, which the controls found. The lists hold with and without them."""

    @property
    def basis(self) -> str:
        """Names the lists, so that a statement can say which ones it was written for."""
        return digest(self.lists.f2p, self.lists.p2p)


@dataclass(frozen=True)
class Statement:
    """The problem, as a solver reads it."""

    text: str
    origin: str
    """The kinds of passage that it came from, or `written`."""
    basis: str
    """The `Validation.basis` that it was written for."""
    author: str = RULES
    original: bool = True
    behaviours: tuple[Behaviour, ...] | None = None
    """What the F2P tests demand. It is None for a statement that was made before behaviours were checked."""

    @property
    def by_person(self) -> bool:
        return self.author == PERSON


@dataclass(frozen=True)
class Feedback:
    """Why a stage has the candidate again."""

    stage: StageName
    code: Reason
    message: str
    evidence: str = ""
    author: str = RULES
    symptoms: tuple[str, ...] = ()
    """The messages of the tests that should have passed, by which the rules aim a repair."""

    @property
    def is_specific(self) -> bool:
        """Whether it says what is wrong. A person may send a candidate back without a note."""
        return self.message != NO_NOTE

    @property
    def text(self) -> str:
        """The message with its evidence, as an agent is shown it."""
        return self.evidence if self.message in self.evidence else f"{self.message}\n{self.evidence}"


@dataclass(frozen=True)
class Dossier:
    """Everything known about a candidate. Each field is stored as one JSON row."""

    discussion: tuple[Passage, ...] = ()
    """Text that the source supplied beyond what git holds."""
    change: Change | None = None
    environment: Environment | None = None
    suite: Suite | None = None
    trial: RunIds | None = None
    """The suite's first runs, before and after the fix."""
    validation: Validation | None = None
    statement: Statement | None = None
    review: Review | None = None
    evidence: Evidence | None = None
    """It outlives a retry: each measurement in it names what it was made for."""
    feedback: Feedback | None = None
    labels: dict[str, str] = field(default_factory=dict)
    """Descriptions that decide nothing, such as a category or a difficulty."""
    tags: tuple[str, ...] = ()
    """A person's own words to find the task by."""
    dropped_tests: tuple[str, ...] = ()
    """The tests that a person took out of the lists. They stay out if the task is validated again."""


@dataclass(frozen=True)
class ValidatedChange:
    """A candidate whose test lists are settled, with the parts of its dossier that it is then sure to have."""

    candidate: Candidate
    change: Change
    environment: Environment
    suite: Suite
    validation: Validation

    @property
    def test_patch(self) -> str:
        return self.change.test_patch + self.suite.generated_patch


@dataclass(frozen=True)
class Task(ValidatedChange):
    """A validated change with its statement. This is what is reviewed, and `spec` is what is graded and exported."""

    statement: Statement
    evidence: Evidence | None = None

    @classmethod
    def of(cls, candidate: Candidate, dossier: Dossier) -> "Task | None":
        """The candidate's task, or None if a part of it is still to be made."""
        if dossier.change and dossier.environment and dossier.suite and dossier.validation and dossier.statement:
            made = (dossier.change, dossier.environment, dossier.suite, dossier.validation, dossier.statement)
            return cls(candidate, *made, dossier.evidence)
        return None

    @classmethod
    def require(cls, candidate: Candidate, dossier: Dossier) -> "Task":
        """Like `of`, but it raises `InputError` for a candidate that is no validated task."""
        task = cls.of(candidate, dossier)
        if task is None or not candidate.validated:
            raise InputError(f"{candidate.id} is not a validated task: it is {candidate.state} at {candidate.stage}.")
        return task

    def into(self, dossier: Dossier) -> Dossier:
        """The dossier with those parts of this task that checking it can change."""
        return replace(dossier, validation=self.validation, statement=self.statement, evidence=self.evidence)

    def with_lists(self, lists: TestLists) -> "Task":
        """The task with fewer tests listed. Its statement covers those that remain, so it need not be made again."""
        validation = replace(self.validation, lists=lists)
        return replace(self, validation=validation, statement=replace(self.statement, basis=validation.basis))

    def protecting(self, paths: Iterable[str]) -> "Task":
        """The task with more files put back before a solution is graded."""
        protected = tuple(sorted({*self.validation.protected, *paths}))
        return replace(self, validation=replace(self.validation, protected=protected))

    @property
    def plan(self) -> TestPlan:
        """The suite's plan, with the protection that the controls added."""
        added = (f"^{re.escape(path)}$" for path in self.validation.protected)
        return replace(self.suite.plan, protected=(*self.suite.plan.protected, *added))

    @property
    def kept_back(self) -> int:
        """How many cases of the F2P tests fail before the fix, beyond those that the statement shows."""
        listed = set(self.validation.lists.f2p)
        return sum(each.kept_back for each in self.statement.behaviours or () if listed.issuperset(each.tests))

    @property
    def provenance(self) -> Provenance:
        if self.statement.original and not self.suite.generated_patch:
            return Provenance.ORIGINAL
        return Provenance.AUGMENTED

    @property
    def spec(self) -> TaskSpec:
        candidate, validation = self.candidate, self.validation
        return TaskSpec(
            id=candidate.id,
            repo=candidate.repo,
            language=candidate.language,
            licence=self.change.licence,
            base_commit=candidate.base_commit,
            merge_commit=candidate.merge_commit,
            merged_at=candidate.merged_at,
            statement=self.statement.text,
            fix=self.change.fix,
            test_patches=(self.change.test_patch, self.suite.generated_patch),
            plan=self.plan,
            f2p=validation.lists.f2p,
            p2p=validation.lists.p2p,
            recipe=self.environment.recipe,
            versions=self.environment.versions,
            image=self.environment.image,
            image_id=validation.image_id,
            limits=validation.limits,
            time_limit=validation.time_limit,
            grader_version=validation.grader_version,
        )
