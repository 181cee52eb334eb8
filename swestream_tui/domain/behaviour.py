"""What a task's F2P tests demand, in the units that a statement tells them in."""

from dataclasses import dataclass

from swestream_tui.domain.text import plain, squeezed

NOT_TOLD = "the statement cannot show or state what it demands"
"""How the cause starts when a test leaves the F2P list as the statement is made."""


@dataclass(frozen=True)
class Behaviour:
    """F2P tests that demand one thing, with the marks by which a statement is seen to tell it."""

    tests: tuple[str, ...]
    example: str = ""
    """Code that was seen to fail before the fix and to pass after it. It is empty if none could be cut."""
    values: tuple[str, ...] = ()
    """The call and the values of the example. Words that hold them all show the behaviour too."""
    words: tuple[str, ...] = ()
    """The stems of the test's name. Words that hold most of them state the behaviour."""
    kept_back: int = 0
    """How many other cases fail before the fix and are not shown."""
    obstacle: str = ""
    """Why no words could tell it, if that is so."""

    def has_example_in(self, text: str) -> bool:
        return bool(self.example) and squeezed(plain(self.example)) in squeezed(text)
