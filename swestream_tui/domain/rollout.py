"""One attempt of a solving agent at one task."""

from dataclasses import dataclass
from enum import StrEnum

from swestream_tui.domain.spec import TaskSpec
from swestream_tui.domain.text import digest


class RolloutState(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    ERROR = "error"
    RESOLVED = "resolved"
    UNRESOLVED = "unresolved"


@dataclass(frozen=True)
class Rollout:
    id: int
    candidate_id: str
    model: str
    basis: str
    number: int
    state: RolloutState
    paused: bool
    detail: str
    """The grade or the error; in flight, what it is doing."""
    ending: str
    """`answered` if the agent said that it was done, else the limit that stopped it. Empty until then."""
    turns: int
    tokens_in: int
    tokens_out: int
    length: int
    """The whole conversation, in tokens."""
    cost: float
    failures: int
    tools: str = ""
    """The tools that the solver was offered, as JSON. Empty if they were not recorded."""

    @property
    def resolved(self) -> bool:
        return self.state is RolloutState.RESOLVED

    @property
    def finished(self) -> bool:
        return self.resolved or self.state is RolloutState.UNRESOLVED


class Solved(StrEnum):
    """How often a model's attempts at a task succeed."""

    NEVER = "never"
    SOMETIMES = "sometimes"
    ALWAYS = "always"


@dataclass(frozen=True)
class PassCount:
    """How one model has fared on one task."""

    passed: int
    attempts: int

    @property
    def solved(self) -> Solved:
        if not self.passed:
            return Solved.NEVER
        return Solved.ALWAYS if self.passed == self.attempts else Solved.SOMETIMES


def basis_of(task: TaskSpec) -> str:
    """Changes when a revision makes the task another problem, as when a leak is taken out of its statement."""
    return digest(task.statement, task.image, task.test_patch, digest(task.f2p, task.p2p))
