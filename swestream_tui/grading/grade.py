"""What a run of the tests says about a solution."""

from dataclasses import dataclass

from swestream_tui.domain.outcome import Outcome, TestRun
from swestream_tui.domain.spec import TaskSpec


@dataclass(frozen=True)
class Grade:
    """The outcome of each listed test. The solution resolves the task if all of them passed."""

    f2p: dict[str, Outcome]
    p2p: dict[str, Outcome]
    stopped: str = ""
    """What ended or voided the run, if a limit or tampering did."""
    output: str = ""
    tampered: bool = False
    """Whether the solution's code interfered with the tests while they ran."""
    touched_protected: tuple[str, ...] = ()
    """The test files and runner settings that the patch changed. The grader put them back."""

    @classmethod
    def of(cls, task: TaskSpec, run: TestRun, stopped: str = "") -> "Grade":
        f2p, p2p = ({test: run.outcome(test) for test in tests} for tests in (task.f2p, task.p2p))
        if run.timed_out:
            stopped = "the tests reached their limit of time or output"
        elif run.tampered:
            stopped = f"the tests were tampered with: {run.tampered}"
        return cls(f2p, p2p, stopped, run.output, bool(run.tampered), run.touched_protected)

    @property
    def unmet(self) -> dict[str, Outcome]:
        """The listed tests that did not pass."""
        return {test: outcome for test, outcome in (self.f2p | self.p2p).items() if outcome is not Outcome.PASSED}

    @property
    def resolved(self) -> bool:
        return not self.unmet

    @property
    def summary(self) -> str:
        f2p, p2p = (
            f"{list(tests.values()).count(Outcome.PASSED):,} of {len(tests):,}" for tests in (self.f2p, self.p2p)
        )
        verdict = "resolved" if self.resolved else "not resolved"
        return f"{verdict}: {self.stopped or f'{f2p} F2P and {p2p} P2P tests passed'}"
