"""Everything that can happen to a candidate. `lifecycle.apply` says what each event makes of it."""

from dataclasses import dataclass

from swestream_tui.domain.candidate import Candidate, StageName
from swestream_tui.domain.change import Passage
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.verdict import Verdict


@dataclass(frozen=True)
class Record:
    """A candidate together with all that is known about it."""

    candidate: Candidate
    dossier: Dossier


@dataclass(frozen=True)
class RetryLimits:
    """How often a candidate may be sent back before it is rejected."""

    attempts: int = 3
    failed_reviews: int = 3


@dataclass(frozen=True)
class Started:
    """The engine begins an attempt at the candidate's stage."""

    attempt_id: int


@dataclass(frozen=True)
class Frozen:
    """The attempt in flight has come to a stop for a pause, or has gone on again."""

    frozen: bool


@dataclass(frozen=True)
class Finished:
    """The stage has given its verdict."""

    verdict: Verdict
    limits: RetryLimits = RetryLimits()
    full_at: int | None = None
    """The cap on the repository's tasks, if it has reached it."""


@dataclass(frozen=True)
class Failed:
    """The attempt met trouble of our own, which says nothing about the candidate."""

    message: str


@dataclass(frozen=True)
class Interrupted:
    """The attempt ended with no verdict and is to be made again, as after a restart or with more memory."""


@dataclass(frozen=True)
class CapReached:
    """The candidate's repository has as many tasks as it may have."""

    cap: int


@dataclass(frozen=True)
class ModelAdded:
    """A model has been set, and the candidate came to its end while there was none."""


@dataclass(frozen=True)
class Revived:
    """What the candidate was set aside for may have changed: the cap, the model or the exclusions."""

    repo_paused: bool = False


@dataclass(frozen=True)
class DiscussionFound:
    """GitHub has supplied the issue and pull request of a change that was first read from git alone."""

    passages: tuple[Passage, ...]
    decided: bool
    """Whether a person has ever decided on the candidate."""


@dataclass(frozen=True)
class Rechecked:
    """A finished task was checked again, by `swestream verify` or because its image was rebuilt."""

    revision: int
    """That of the candidate when the check began."""
    dossier: Dossier
    fault: str = ""
    """Why the task no longer holds, if it does not."""


@dataclass(frozen=True)
class FlakesKnown:
    """These families of tests have been seen to be flaky in some task of the candidate's repository."""

    families: frozenset[str]


@dataclass(frozen=True)
class Imported:
    """A bundle holds what another workspace made of the same change."""

    record: Record
    decided_here: bool
    """Whether a person has made a decision here that the other workspace does not know of."""
    decided_there: bool
    untouched: bool
    """Whether the candidate is still as an earlier import left it."""


@dataclass(frozen=True)
class Pause:
    """A person pauses the candidate."""


@dataclass(frozen=True)
class Resume:
    """A person lifts the pause."""


@dataclass(frozen=True)
class Retry:
    """A person gives the candidate fresh attempts, from a stage or from where it stopped."""

    stage: StageName | None = None


@dataclass(frozen=True)
class Accept:
    """A person accepts the task."""


@dataclass(frozen=True)
class Dismiss:
    """A person rejects or discards the candidate."""

    reason: str


@dataclass(frozen=True)
class Return:
    """A person sends the candidate back to a stage."""

    stage: StageName
    note: str = ""


@dataclass(frozen=True)
class EditStatement:
    """A person rewrites the statement."""

    text: str


@dataclass(frozen=True)
class DropTest:
    """A person takes a test out of the task's lists."""

    test: str


@dataclass(frozen=True)
class Tag:
    """A person gives the candidate a tag, or takes it away."""

    tag: str
    present: bool = True


@dataclass(frozen=True)
class Undo:
    """A person takes a decision back."""

    before: Record
    """The candidate as it was before the decision."""


@dataclass(frozen=True)
class UndoEdit:
    """A person takes back a new statement or a dropped test, after the task has been checked again."""

    before: Record


EngineEvent = Started | Frozen | Finished | Failed | Interrupted
SettingsEvent = CapReached | ModelAdded | Revived
Decision = Accept | Dismiss | Return | EditStatement | DropTest
"""What a person can undo."""
PersonEvent = Decision | Pause | Resume | Retry | Tag | Undo | UndoEdit
Event = EngineEvent | SettingsEvent | PersonEvent | DiscussionFound | Rechecked | FlakesKnown | Imported
