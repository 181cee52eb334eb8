"""What a trainer gets back."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from swestream_tui.domain.errors import Fatal, SwestreamError, Trouble
from swestream_tui.grading.grade import Grade as TestGrade

TIMED_OUT = 124
"""The exit status of a command that was stopped, as timeout(1) gives it."""


class NotGraded(SwestreamError):
    """The fault is ours or the host's, so there is no reward. Leave the episode out; do not score it as 0."""


@dataclass(frozen=True)
class CommandResult:
    """How one of the policy's commands ended."""

    output: str
    """Both streams. The middle of a long output is cut."""
    exit_code: int
    timed_out: bool = False
    """Whether it was stopped at its limit of time or of output. The episode goes on."""


@dataclass(frozen=True)
class Grade:
    """What the hidden tests say about a patch."""

    reward: float
    """1.0 if every listed test passed, and otherwise 0.0."""
    summary: str
    patch: str = field(default="", repr=False)
    """Bytes that are not UTF-8 are kept as surrogates, so `Tasks.grade` takes it back unchanged."""
    tests: dict[str, str] = field(default_factory=dict, repr=False)
    """The outcome of each listed test, by id. It is empty if there was no patch that could be applied."""
    output: str = field(default="", repr=False)
    """The end of the tests' output. It shows the hidden tests, so keep it from the policy."""
    touched_protected: tuple[str, ...] = ()
    """The test files and runner settings that the patch changed. They were put back, so this cost it nothing."""
    tampered: bool = False
    """Whether the patch's code interfered with the tests while they ran. The reward is then 0."""

    @classmethod
    def of(cls, graded: TestGrade, patch: bytes) -> "Grade":
        tests = {test: outcome.value for test, outcome in (graded.f2p | graded.p2p).items()}
        cheating = (graded.touched_protected, graded.tampered)
        return cls(float(graded.resolved), graded.summary, _text(patch), tests, graded.output, *cheating)

    @classmethod
    def failed(cls, cause: object, patch: bytes = b"") -> "Grade":
        """The grade of a solution that could not be put to the tests through its own fault."""
        return cls(0.0, f"not resolved: {cause}", _text(patch))


@contextmanager
def our_faults(task_id: str) -> Iterator[None]:
    """Turns every failure of ours or of the host into `NotGraded`."""
    try:
        yield
    except (Trouble, Fatal, OSError) as error:
        raise NotGraded(f"{task_id} was not graded: {error}") from error


def _text(patch: bytes) -> str:
    return patch.decode(errors="surrogateescape")
