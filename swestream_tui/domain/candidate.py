"""A merged change on its way through the stages."""

from dataclasses import dataclass, field
from enum import StrEnum

from swestream_tui.domain.reason import Reason


class StageName(StrEnum):
    """The stages, in the order that a candidate passes them."""

    SELECT = "select"
    ENVIRONMENT = "environment"
    TESTS = "tests"
    VALIDATE = "validate"
    DESCRIBE = "describe"
    REVIEW = "review"

    @property
    def position(self) -> int:
        return STAGES.index(self)


STAGES = tuple(StageName)


class State(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    HELD = "held"
    ERROR = "error"
    ACCEPTED = "accepted"
    REJECTED = "rejected"

    @property
    def is_final(self) -> bool:
        """Whether the pipeline has finished with a candidate in this state."""
        return self in (State.HELD, State.ACCEPTED, State.REJECTED)


@dataclass(frozen=True)
class Repository:
    name: str
    """`owner/name`, or `local/folder` for a clone with no hosted remote."""
    location: str
    """Where git fetches it from. Never holds credentials."""


@dataclass(frozen=True)
class Candidate:
    id: str
    repo: str
    merge_commit: str
    base_commit: str
    title: str
    merged_at: int
    """Seconds since the epoch."""
    number: int | None = None
    """The pull request's number, where the history gives one."""
    language: str = ""
    stage: StageName = StageName.SELECT
    state: State = State.WAITING
    validated: bool = False
    code: Reason = Reason.NONE
    """Why it is held or rejected."""
    reason: str = ""
    """The same for a person to read, or the error."""
    returns: dict[StageName, int] = field(default_factory=dict)
    """How often each stage has had it sent back."""
    failed_reviews: int = 0
    failures: int = 0
    """Errors of our own in a row."""
    paused: bool = False
    """A person wants it paused. While its state is still `running`, it is pausing."""
    attempt_id: int | None = None
    """The attempt in flight."""
    revision: int = 0
    """Counts the verdicts and decisions so far. A change of it tells that the candidate has moved on."""

    @property
    def attempt(self) -> int:
        """Which attempt at its present stage this is, counting from 1."""
        return self.returns.get(self.stage, 0) + 1
