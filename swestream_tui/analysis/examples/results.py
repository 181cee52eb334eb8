"""Which wish of a snippet fails before the fix, and what its subject gives instead."""

import re
from dataclasses import dataclass
from itertools import takewhile
from operator import eq

from swestream_tui.analysis.examples.failures import Failure
from swestream_tui.analysis.examples.snippets import Snippet, Wish
from swestream_tui.domain.text import squeezed

_SIDES = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r".*?\n *left: (?P<first>[^\n]*)\n *right: (?P<second>[^\n]*).*",  # pytest and Rust
        r"(?:AssertionError: )?assert (?P<first>[^\n]*) (?:==|is) (?P<second>[^\n]*).*",  # pytest
        r".*?\nexpected: (?P<second>.*?)\nactual: (?P<first>.*)",  # Node
        r"AssertionError: expected (?P<first>[^\n…]*) to (?:be|(?:deeply |strictly )?equal) (?P<second>.*)",  # chai
        r".*?\nExpected: (?P<second>[^\n]*)\nReceived: (?P<first>[^\n]*)",  # jest
        r"[^\n]*?expected: ?<(?P<first>.*)> but was: ?<(?P<second>.*)>",  # JUnit
        r"[^\n]*?expected \[(?P<second>.*)\] but found \[(?P<first>.*)\]",  # TestNG
        r".*?\n\s*expected: (?P<first>[^\n]*)\n\s*actual  : (?P<second>[^\n]*).*",  # testify
        r".*?\n\s*expected: (?P<second>[^\n]*)\n\s*but was: (?P<first>[^\n]*)",  # AssertJ
        r".*?(?:values: [A-Z_]+\( |with expansion:\s+)(?P<first>[^\n]*?) == (?P<second>[^\n]*?)(?: \))?",  # C++
    )
]
_JUNIT_ELLIPSIS = re.compile(r"[^\n]*ComparisonFailure")
_NOTHING_THROWN = re.compile(
    r"(?i)did not (?:raise|throw|warn)|not raised|nothing was thrown|missing expected exception|throws nothing"
    r"|no exception was thrown|to throw(?: an error| \w+)?$|^throws: .* actual: undefined$"
)
_FORMAT_FIELD = re.compile(r"%[-+# \d.]*[a-z]")


@dataclass(frozen=True)
class Miss:
    """A wish that does not hold before the fix."""

    wish: Wish
    value: str = ""
    """What the subject gives, as the runner printed it. It is empty if the message does not surely say."""
    throws_nothing: bool = False


def miss_of(snippet: Snippet, failure: Failure) -> Miss | None:
    """None if the example stops at an error, or if its failure cannot be tied to one wish."""
    line = squeezed(failure.line.replace("self.", ""))
    wishes = [wish for wish in snippet.wishes if line in squeezed(wish.source)]
    # Each branch of an `if` is also part of the branches before it.
    wishes = wishes[-1:] if line and all(wishes[-1].source in wish.source for wish in wishes) else wishes
    fits = [sum(takewhile(bool, map(eq, squeezed(wish.source), squeezed(failure.passage)))) for wish in wishes]
    wishes = [wish for wish, fit in zip(wishes, fits, strict=True) if fit == max(fits)]
    if failure.error or len(wishes) != 1 or (snippet.has_checks and not line):
        return None
    [wish] = wishes
    if re.search("throw|raise|panic|warn", wish.verb):
        is_quiet = not wish.verb.startswith("not ") and _NOTHING_THROWN.search(failure.text.replace("\n", " "))
        return Miss(wish, throws_nothing=True) if is_quiet else None
    value = _logged(wish, failure.text) or (_compared(wish, failure.text) if wish.verb in ("be", "equal") else "")
    is_shortened = value.endswith("...") or ("..." in value and "..." not in snippet.body) or " chars]" in value
    return Miss(wish, "" if is_shortened or value == wish.expected else value)


def _compared(wish: Wish, message: str) -> str:
    """The subject's side of a comparison that a runner reports."""
    found = next(filter(None, (pattern.fullmatch(message) for pattern in _SIDES)), None)
    # pytest's line cannot be split where a value holds the sign, and JUnit 4 marks and shortens the difference.
    if (
        not found
        or found["first"] == found["second"]
        or re.search(r" (?:==|is) |\[Array\]|\[Object\]|\(\d+\) [\]}]", found["first"])
    ):
        return ""
    return "" if _JUNIT_ELLIPSIS.match(message) else found["second" if wish.side else "first"]


def _logged(wish: Wish, message: str) -> str:
    """The subject's value in a message that the test itself formats, as in `t.Errorf("got %d", got)`."""
    call = re.search(r't\.(?:Error|Fatal)f\(\s*"((?:\\.|[^"\\])*)",\s*(.*?),?\s*\)\s*\n', wish.source, re.DOTALL)
    if not call:
        return ""
    arguments = [each.strip() for each in re.split(r",(?![^(]*\))", call[2])]
    fixed = [squeezed(re.sub(r"\\[nt]", "", text).replace("\\", "")) for text in _FORMAT_FIELD.split(call[1])]
    pattern = r"\s*(.*?)\s*".join(r"\s*".join(map(re.escape, text)) for text in fixed)
    found = re.fullmatch(pattern, message) if len(fixed) < 7 and all(fixed[1:-1]) else None
    if not found or len(arguments) != len(found.groups()) or wish.checked not in arguments:
        return ""
    return found[arguments.index(wish.checked) + 1]
