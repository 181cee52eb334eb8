"""The part of a statement that shows behaviours: code, and what it does before the fix."""

import difflib
import re
import sys
import textwrap
import unicodedata
from collections.abc import Collection, Iterator, Sequence

from swestream_tui.analysis.examples.failures import Failure
from swestream_tui.analysis.examples.results import miss_of
from swestream_tui.analysis.examples.snippets import Snippet
from swestream_tui.analysis.wording import code
from swestream_tui.domain.text import plain
from swestream_tui.experiments.examples import Example
from swestream_tui.statements.behaviours import Group
from swestream_tui.statements.repair import asks_for_a_feature

HEADING = re.compile(r"(?m)^## (?:To reproduce|Example)$")
CLOSING = "Other inputs of the same kind should work alike."
_LONGEST_DIFFERENCE = 8
"""A case that differs from the first in more lines is shown whole."""
_LONGEST_SHORT_CASE = 12
_LONGEST_QUOTE = 100
_LONGEST_TITLE = 110
_DEFINED = re.compile(r"\b(?:def|function|fn|func(?: \([^)]*\))?) (\w+)")
_ONLY_READS = ("String", "Error", "toString", "to_string", "get", "getMessage")
"""Calls by which an example looks at a result. They are seldom what is wrong."""


def section(groups: Sequence[Group], title: str = "") -> str:
    """Definitions are given once, so a later example may use those of an earlier one."""
    if not groups:
        return ""
    is_new = asks_for_a_feature(title) or not any(group.shown[0].failure.loaded for group in groups)
    parts, given, last = ["## Example" if is_new else "## To reproduce"], set[object](), ""
    for group in groups:
        first, *others = group.shown
        parts += _whole(group, first, given, last)
        last = "" if others else first.failure.text
        short = {example: text for example in others if (text := _in_short(group, example))}
        if short:
            gap = "\n\n" if any("\n" in text for text in short.values()) else "\n"
            parts += ["Likewise:", fenced(gap.join(short.values()), group.language)]
        for example in (each for each in others if each not in short):
            parts += _variation(group, example) or _whole(group, example, given)
    text = "\n\n".join(parts)
    borrowed = {name for group in groups for example in group.shown for name in example.cut.borrowed}
    if names := sorted(borrowed.intersection(re.findall(r"[\w$]+(?=[.(,)\]])", text))):
        verb = "is" if len(names) == 1 else "are"
        text += f"\n\nHere {', '.join(map(code, names))} {verb} as in the project's existing tests."
    return f"{text}\n\n{CLOSING}"


def title(groups: Sequence[Group], changed_names: Collection[str], project_names: Collection[str]) -> str:
    """Names the call that goes wrong in the first example: one that the fix changes, or else one of the project's."""
    first = groups[0].shown[0]
    snippet, failure = groups[0].snippet(first), first.failure
    later = (group.shown[0].cut.body for group in groups[1:])
    texts = [failure.line, *reversed(snippet.body.split("\n")), *snippet.context, *later]
    own = {*_DEFINED.findall("\n".join([*snippet.context, snippet.body])), *_ONLY_READS}
    called = [name for text in texts for name in re.findall(r"\b(\w+)\(", text) if name not in own]
    subject = next((name for known in (changed_names, project_names) for name in called if name in known), None)
    subject = subject or _imported_call(snippet)
    if not failure.loaded:
        return f"Support {code(subject)} as used below" if subject else "Support the usage below"
    what = code(subject) if subject else "The case below" if first.cut.case_file else "The code below"
    if failure.hangs:
        return f"{what} never returns"
    if failure.error:
        return f"{what} fails with {failure.error}"
    if (miss := miss_of(snippet, failure)) and f"{subject}(" in miss.wish.subject:
        wish = miss.wish
        exact = f"{code(wish.subject)} should {wish.verb} {code(wish.expected) if wish.expected else ''}".rstrip()
        if miss.value and wish.verb == "be" and wish.expected:
            exact = f"{code(wish.subject)} gives {code(miss.value)} instead of {code(wish.expected)}"
        if len(exact) <= _LONGEST_TITLE and "\n" not in exact and " with a message" not in exact:
            return exact
    if miss and miss.throws_nothing:
        return f"{what} does not {miss.wish.verb.split()[0]} where it should"
    return f"{what} gives a wrong result"


def _imported_call(snippet: Snippet) -> str | None:
    """The first call of something that the example imports, unless that is from Python's own library."""
    imports = (text for text in snippet.context if re.match(r"(?:import|from) ", text))
    theirs = (text for text in imports if re.split(r"\W+", text)[1] not in sys.stdlib_module_names)
    names = set(re.findall(r"\w+", " ".join(theirs)))
    calls = re.findall(r"(?<![\w.])((\w+)[\w.]*)\(", snippet.body)
    return next((call for call, start in calls if start in names and start not in ("pytest", "mock")), None)


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{plain(text).rstrip()}\n{fence}"


def _unseen(text: str) -> Iterator[str]:
    """Names the characters that a reader would miss or take for a space, since they may be the whole point."""
    hidden = sorted({char for char in text if char != " " and unicodedata.category(char) in ("Cf", "Zs")})
    names = ("byte order mark" if char == "\ufeff" else unicodedata.name(char).lower() for char in hidden)
    if told := ", ".join(f"U+{ord(char):04X} ({name})" for char, name in zip(hidden, names, strict=True)):
        yield f"That text holds {told}, which may not show."


def _whole(group: Group, example: Example, given: set[object], last: str = "") -> Iterator[str]:
    """`given` is what earlier examples have defined, and `last` is the message of the one just before."""
    snippet, data = group.snippet(example), example.cut.data
    if given:
        yield "Another case:"
    for path, text in (each for each in data if each not in given):
        yield f"With this in {code(path)}:\n\n{fenced(text)}"
        yield from _unseen(text)
    definitions = [text for text in snippet.context if text not in given]
    given.update(snippet.context, data, [snippet.body])
    spaced = "\n".join(f"\n{text}\n" if "\n" in text else text for text in definitions)
    preamble = re.sub(r"\n{3,}", "\n\n", spaced).strip("\n")
    if path := example.cut.case_file:
        yield f"This should hold too, in the notation of {code(path)}:\n\n{fenced(snippet.body)}"
    else:
        yield fenced("\n\n".join(filter(None, [preamble, snippet.body])), group.language)
    yield from _unseen(preamble + snippet.body)
    failure = example.failure
    if failure.error and failure.text and failure.text == last:
        yield "Currently this fails in the same way."
    elif failure.loaded:
        yield _outcome(failure, snippet)


def _in_short(group: Group, example: Example) -> str:
    """A short case with the first one's definitions. Only its last line is given if the others are the same."""
    first, other = group.snippet(group.shown[0]), group.snippet(example)
    is_alike = set(other.context) <= set(first.context) and example.cut.data == group.shown[0].cut.data
    if not is_alike or other.body.count("\n") >= _LONGEST_SHORT_CASE:
        return ""
    if other.body.startswith(f"{first.body}\n") and not other.body[len(first.body) + 1].isspace():
        return other.body.removeprefix(f"{first.body}\n")
    (start, _, line), miss = other.body.rpartition("\n"), miss_of(other, example.failure)
    if not (other.wishes and other.wishes[-1].subject in line and not line[:1].isspace()):
        return other.body
    now = f", but is {miss.value}" if miss and miss.wish is other.wishes[-1] and _is_short(miss.value) else ""
    is_alone = start == first.body.rpartition("\n")[0] and start.count("\n") < 2
    return (line if is_alone else other.body) + now


def _variation(group: Group, example: Example) -> list[str]:
    """Another case, as the lines in which it differs from the first. It is empty if that would not be clear."""
    first, other = group.snippet(group.shown[0]), group.snippet(example)
    old, new = ("\n".join([*each.context, each.body]).split("\n") for each in (first, other))
    changes = [each for each in difflib.SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    if not changes or example.cut.data != group.shown[0].cut.data or any(each[0] != "replace" for each in changes):
        return []
    lines = [line for *_, start, end in changes for line in new[start:end]]
    if other.body == first.body:  # A line from the middle of a definition would not say where it goes.
        lines = "\n".join(text for text in other.context if text not in first.context).split("\n")
    if not any(lines) or len(lines) > _LONGEST_DIFFERENCE:
        return []
    text = textwrap.dedent("\n".join(lines))
    if len(lines) == 1:
        return [f"Likewise with {code(text.removesuffix(','))}."]
    return ["Likewise with these lines instead:", fenced(text, group.language)]


def _outcome(failure: Failure, snippet: Snippet) -> str:
    if failure.hangs:
        return "Currently this never finishes."
    if not failure.text:
        return "Currently this fails."
    if failure.text == "AssertionError":
        return "Currently this does not hold."
    if not (miss := miss_of(snippet, failure)):
        return f"Currently this fails with:\n\n{fenced(failure.text)}"
    wish = miss.wish
    is_named = _is_short(wish.subject) and (len(snippet.wishes) > 1 or len(wish.subject) < _LONGEST_QUOTE / 2)
    is_comparison = wish.verb in ("be", "equal") and bool(wish.expected)
    if (not is_named and len(snippet.wishes) > 1) or (is_comparison and not miss.value):
        return f"Currently this fails with:\n\n{fenced(failure.text)}"
    subject = code(wish.subject) if is_named else "it"
    if miss.throws_nothing:
        return f"Currently {subject} runs without {'a warning' if wish.verb.startswith('warn') else 'an error'}."
    if miss.value:
        return f"Currently {subject} is {code(miss.value)}." if _is_short(miss.value) else _block(subject, miss.value)
    verb, is_denied = wish.verb.removeprefix("not "), wish.verb.startswith("not ")
    first, _, rest = verb.partition(" ")
    now = ("is" if is_denied else "is not") if first == "be" else f"does {'' if is_denied else 'not '}{first}"
    expected = code(wish.expected) if _is_short(wish.expected) else "that" if wish.expected else ""
    return " ".join(filter(None, ["Currently", subject, now, rest, expected])) + "."


def _block(subject: str, value: str) -> str:
    return f"Currently {subject} is:\n\n{fenced(value)}"


def _is_short(text: str) -> bool:
    return 0 < len(text) <= _LONGEST_QUOTE and "\n" not in text
