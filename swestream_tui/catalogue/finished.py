"""A finished task, with where it came from and the verdicts that it rests on."""

import json
from dataclasses import dataclass
from enum import StrEnum

from swestream_tui.domain import evidence
from swestream_tui.domain.assurance import Assurance
from swestream_tui.domain.candidate import State
from swestream_tui.domain.recipe import PERSON
from swestream_tui.domain.review import Review
from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.task import Dossier, Guard, Provenance, Task
from swestream_tui.domain.text import digest
from swestream_tui.settings.rollout import SplitSettings
from swestream_tui.store.decisions import Decision


class Split(StrEnum):
    TRAIN = "train"
    TEST = "test"


class StrengthClass(StrEnum):
    STRONG = "strong"
    """The tests noticed every wrong solution that was tried."""
    WEAK = "weak"
    UNMEASURED = "unmeasured"


@dataclass(frozen=True)
class About:
    """Why a task can be trusted. Every export format carries these fields under these names."""

    language: str
    merge_commit: str
    license: str
    provenance: Provenance
    statement_origin: str
    statement_by: str
    tests_by: str
    environment_by: str
    state: State
    held_reason: str
    reviewer: str
    automatic_verdict: str
    review_note: str
    split: Split
    strength: StrengthClass
    validation_pairs: int
    evidence: str
    """JSON text, like `labels` and `tags`, so that every row has the same columns."""
    labels: str
    tags: str
    guard: Guard
    guard_share: float
    grader_version: int
    assurance: Assurance
    kept_back: int
    """How many cases fail before the fix beyond those that the statement shows, so that hard-coding those fails."""
    pass_counts: str = "{}"
    """JSON text: for each model, how many of its graded `attempts` at the task as it stands have `passed`."""


@dataclass(frozen=True)
class FinishedTask:
    spec: TaskSpec
    about: About
    location: str
    """Where its repository was read from."""

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def held(self) -> bool:
        return self.about.state is State.HELD


def about_task(task: Task, dossier: Dossier, decision: Decision | None, split: SplitSettings, solved: bool) -> About:
    """`decision` is the person's verdict that the task's state rests on, if there is one."""
    candidate, review = task.candidate, dossier.review or Review(())
    reviewer = PERSON if decision or task.statement.by_person else review.author
    return About(
        language=candidate.language,
        merge_commit=candidate.merge_commit,
        license=task.change.licence,
        provenance=task.provenance,
        statement_origin=task.statement.origin,
        statement_by=task.statement.author,
        tests_by=task.suite.author,
        environment_by=task.environment.recipe.author,
        state=candidate.state,
        held_reason=candidate.reason if candidate.state is State.HELD else "",
        reviewer=reviewer,
        automatic_verdict=decision.automatic if decision else candidate.state,
        review_note=decision.note if decision else "",
        split=split_of(candidate.repo, split),
        strength=_strength_class(task.evidence.strength if task.evidence else None),
        validation_pairs=task.validation.pairs,
        evidence=json.dumps(evidence.summary(task.evidence, review)),
        labels=json.dumps(dossier.labels, sort_keys=True),
        tags=json.dumps(dossier.tags),
        guard=task.suite.guard,
        guard_share=round(float(task.suite.guard_share), 3),
        grader_version=task.validation.grader_version,
        assurance=Assurance.of(task.statement.behaviours is not None, reviewer, solved),
        kept_back=task.kept_back,
    )


def split_of(repo: str, settings: SplitSettings) -> Split:
    """A repository keeps its side as the workspace grows. The owner is ignored, so that a fork goes with its origin."""
    name, *named = (each.lower().rpartition("/")[2] for each in (repo, *settings.test_repos))
    held_out = name in named if named else int(digest(name)[:8], 16) < settings.test_share * 16**8
    return Split.TEST if held_out else Split.TRAIN


def _strength_class(measured: evidence.Strength | None) -> StrengthClass:
    if measured is None:
        return StrengthClass.UNMEASURED
    return StrengthClass.WEAK if measured.share < 1 else StrengthClass.STRONG
