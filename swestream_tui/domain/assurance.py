"""How far a task's statement has been put to the test."""

from enum import StrEnum

from swestream_tui.domain.recipe import PERSON, RULES


class Assurance(StrEnum):
    """In rising order. A task has the highest that it has earned."""

    LEGACY = "legacy"
    """Its statement was made before statements were checked against the behaviours that the tests demand."""
    EXECUTED = "executed"
    """Only rules have checked it."""
    REVIEWED = "reviewed"
    """A model or a person has read it."""
    SOLVED = "solved"
    """A solver that saw only the statement has resolved it."""

    @classmethod
    def of(cls, has_behaviours: bool, reviewer: str, solved: bool) -> "Assurance":
        """A model's review does not raise a legacy statement, since that review predates the checks too."""
        if solved:
            return cls.SOLVED
        if reviewer == PERSON:
            return cls.REVIEWED
        if not has_behaviours:
            return cls.LEGACY
        return cls.EXECUTED if reviewer == RULES else cls.REVIEWED
