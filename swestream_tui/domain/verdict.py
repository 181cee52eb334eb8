"""What a stage may answer. Each answer carries the dossier as the stage leaves it."""

from dataclasses import dataclass

from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Dossier, Feedback


@dataclass(frozen=True)
class Advance:
    """The stage is done, and the candidate goes on to the next."""

    dossier: Dossier
    summary: str = ""


@dataclass(frozen=True)
class SendBack:
    """An earlier stage must revise its work."""

    dossier: Dossier
    feedback: Feedback


@dataclass(frozen=True)
class Hold:
    """The candidate waits for a person or a model."""

    dossier: Dossier
    code: Reason
    message: str


@dataclass(frozen=True)
class Reject:
    """The change makes no sound task."""

    dossier: Dossier
    code: Reason
    message: str


Verdict = Advance | SendBack | Hold | Reject
