"""Reading a failure's message: its kind, and the part that a user would quote."""

import re
from dataclasses import dataclass, field

from swestream_tui.analysis.examples.cutting import lines_named
from swestream_tui.domain.outcome import HANGS, Outcome, TestRun
from swestream_tui.domain.text import plain

MOST_LINES = 10
LONGEST_LINE = 240
_ERROR = re.compile(r"\b(?:\w+(?:Error|Exception|Warning|Exit)|panic)\b(?=:|$)")
_PLACE = re.compile(r"([\w./-]+\.[a-z]{1,4})[:(]\d+")
_FRAME = re.compile(
    r"\s*(?:(?:at|from|❯) .*(?::\d+|<anonymous>|\(\w+ (?:Method|Source)\)|\(index \d+\))|\.\.\. \d+ more)"
)
_QUOTED_SOURCE = re.compile(r"\s*(?:> *)?\d+ ?\|")
_ADVICE = re.compile(
    r"\s*(?:Use -v+ to|\.\.\.Full output truncated|Omitting \d+ identical|Skipping \d+ identical"
    r"|If it should pass with|in the doctest|\? [-+^ ]*$)"
)
_LEADING_PLACE = re.compile(r"^(\s*)(?:Test\S*: )?[\w./-]+\.[a-z]{1,4}(?::\d+)+:? *")
_INCIDENTAL = re.compile(
    r" at 0x[0-9a-fA-F]+|/testbed/|(?<=/tmp/)pytest-of-\w+/pytest-\d+/[^/'\"]+/| \[recovered[\w, ]*\]"
    r"|\b[\w.]+\.<locals>\.|\. Did you mean: '\w+'\?"
)


@dataclass(frozen=True)
class Failure:
    """How a test fails before the fix."""

    error: str = ""
    """The type of the error, or nothing if a check failed."""
    place: str = ""
    """Where in the project the error was raised. A statement never gives it."""
    text: str = ""
    """The message without its stack."""
    line: str = ""
    """The line of the test that failed."""
    loaded: bool = True
    hangs: bool = False
    passage: str = field(default="", compare=False)
    """That line with the next few, since a check may run over several."""

    @property
    def kind(self) -> tuple[str, str, bool]:
        """Equal for tests that fail in the same way."""
        return self.error, self.place, self.hangs


def failure_of(run: TestRun, test: str, path: str = "", source: str = "") -> Failure:
    """`source` is the text of the test's file at `path`, as it was in the run."""
    message, outcome = run.message(test), run.outcome(test)
    if message == HANGS:
        return Failure(hangs=True)
    if outcome is not Outcome.FAILED:
        return Failure(loaded=outcome is not Outcome.UNLOADED)
    found = _ERROR.search(message.partition("\n")[0])
    error = found[0] if found and not found[0].startswith(("Assert", "Comparison")) else ""
    places = (place[0] for place in _PLACE.finditer(message) if not path.endswith(place[1].rpartition("/")[2]))
    lines = source.split("\n")
    numbers = (number for number in lines_named(message, path) if 0 < number <= len(lines))
    passage = next((lines[number - 1 : number + MOST_LINES] for number in numbers), [""])
    place = next(places, "") if error else ""
    return Failure(error, place, _quotable(message), passage[0].strip(), passage="\n".join(passage))


def _quotable(message: str) -> str:
    lines: list[str] = []
    for line in plain(message.replace("\x1b[", "\\x1b[")).split("\n"):
        if _FRAME.match(line) or _QUOTED_SOURCE.match(line) or line.startswith("goroutine "):
            break
        line = _INCIDENTAL.sub("", _LEADING_PLACE.sub(r"\1", line)).rstrip()
        is_repeat = bool(lines) and line.startswith(("left: ", "right: ")) and line.partition(" ")[2] in lines[0]
        if line.strip() and not (_ADVICE.match(line) or is_repeat):
            lines.append(line if len(line) <= LONGEST_LINE else f"{line[:LONGEST_LINE]}...")
    return "\n".join(lines if len(lines) <= MOST_LINES else [*lines[:MOST_LINES], "..."])
