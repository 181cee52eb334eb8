"""What the scheduler runs. Building tasks is one lane of work; rollouts are another."""

from enum import Enum, auto
from typing import Protocol

from swestream_tui.activity import Activity
from swestream_tui.store.database import Transaction

PATIENCE = 4
"""After this many errors in a row, a headless run stops waiting for the work."""


class Instruction(Enum):
    """What a person now wants of a job in flight."""

    GO = auto()
    PAUSE = auto()
    CANCEL = auto()


class Job(Protocol):
    @property
    def activity(self) -> Activity: ...

    @property
    def name(self) -> str: ...

    async def run(self) -> None:
        """Does the work and stores how it ended. Only `Fatal` may escape."""

    async def instruction(self) -> Instruction:
        """What a person now wants of it, from the store."""

    async def report(self, tx: Transaction) -> None:
        """Stores its log and progress so far."""


class Lane(Protocol):
    async def recover(self, tx: Transaction) -> int:
        """Requeues whatever the store has in flight. Called when no job runs: at the start and at the end."""

    async def next_ready(self, activity: Activity) -> Job | None:
        """Claims work that has already begun."""

    async def next_new(self, activity: Activity) -> Job | None:
        """Claims new work. Asked only while intake is open."""

    async def unfinished(self) -> bool:
        """Whether a headless run should still wait for work that is not in flight."""


def back_off(failures: int, first_seconds: float) -> float:
    return float(min(first_seconds * 2 ** min(failures - 1, 20), 900))
