"""The part of a statement that shows behaviours: code, and what it does before the fix."""

import difflib
import re
import textwrap
from collections.abc import Collection, Iterator, Sequence

from swestream_tui.analysis.examples.cutting import Cut
from swestream_tui.analysis.examples.failures import Failure
from swestream_tui.analysis.wording import code
from swestream_tui.domain.text import one_line, plain
from swestream_tui.experiments.examples import Example
from swestream_tui.statements.behaviours import Group

HEADING = "## To reproduce"
CLOSING = "The code above should run with all its checks passing, and other inputs of the same kind should work alike."
_LONGEST_DIFFERENCE = 8
"""A case that differs from the first in more lines is shown whole."""


def section(groups: Sequence[Group]) -> str:
    """Definitions are given once, so a later example may use those of an earlier one."""
    if not groups:
        return ""
    parts, given, last = [HEADING], set[object](), ""
    for group in groups:
        first, *others = group.shown
        parts += _whole(first, group.language, given, last)
        last = "" if others else first.failure.text
        for example in others:
            parts += _variation(example, first, group.language) or _whole(example, group.language, given)
    borrowed = sorted({name for group in groups for example in group.shown for name in example.cut.borrowed})
    if borrowed:
        verb = "is" if len(borrowed) == 1 else "are"
        parts.append(f"Here {', '.join(map(code, borrowed))} {verb} as in the project's existing tests.")
    return "\n\n".join([*parts, CLOSING])


def title(groups: Sequence[Group], changed_names: Collection[str], project_names: Collection[str]) -> str:
    """Names the call that goes wrong in the first example: one that the fix changes, or else one of the project's."""
    cut, failure = groups[0].shown[0].cut, groups[0].shown[0].failure
    later = (group.shown[0].cut.body for group in groups[1:])
    texts = [failure.line, *reversed(cut.body.split("\n")), *cut.context, *later]
    called = [name for text in texts for name in re.findall(r"(?<!def )\b(\w+)\(", text)]
    subject = next((name for known in (changed_names, project_names) for name in called if name in known), None)
    if not failure.loaded:
        return f"Support {code(subject)} as used below" if subject else "Support the usage below"
    what = code(subject) if subject else "The code below"
    if failure.hangs:
        return f"{what} never returns"
    return f"{what} fails with {failure.error}" if failure.error else f"{what} does not behave as expected"


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{plain(text).rstrip()}\n{fence}"


def _whole(example: Example, language: str, given: set[object], last: str = "") -> Iterator[str]:
    """`given` is what earlier examples have defined, and `last` is the message of the one just before."""
    cut = example.cut
    if given:
        yield "Another case, with the same definitions:" if given.intersection(cut.context) else "Another case:"
    for path, text in (each for each in cut.data if each not in given):
        yield f"With this in {code(path)}:\n\n{fenced(text)}"
    definitions = [text for text in cut.context if text not in given]
    given.update(cut.context, cut.data, [cut.body])
    spaced = "\n".join(f"\n{text}\n" if "\n" in text else text for text in definitions)
    preamble = re.sub(r"\n{3,}", "\n\n", spaced).strip("\n")
    yield fenced("\n\n".join(filter(None, [preamble, cut.body])), language)
    message = example.failure.text
    yield (
        "Currently this fails with the same message." if message and message == last else _outcome(example.failure, cut)
    )


def _variation(example: Example, first: Example, language: str) -> list[str]:
    """Another case, as the lines in which it differs from the first. It is empty if that would not be clear."""
    cut = example.cut
    old, new = ("\n".join([*each.context, each.body]).split("\n") for each in (first.cut, cut))
    changes = [each for each in difflib.SequenceMatcher(None, old, new).get_opcodes() if each[0] != "equal"]
    if not changes or cut.data != first.cut.data or any(change[0] != "replace" for change in changes):
        return []
    lines = [line for *_, start, end in changes for line in new[start:end]]
    if cut.body == first.cut.body:  # A line from the middle of a definition would not say where it goes.
        lines = "\n".join(text for text in cut.context if text not in first.cut.context).split("\n")
    if not any(lines) or len(lines) > _LONGEST_DIFFERENCE:
        return []
    text, now = textwrap.dedent("\n".join(lines)), example.failure.text
    headline = now.partition("\n")[0]
    is_news = headline != first.failure.text.partition("\n")[0]
    result = f" (currently {code(one_line(headline, 200))})" if now and is_news else ""
    if len(lines) == 1:
        return [f"Likewise with {code(text.removesuffix(','))}{result}."]
    return [f"Likewise with these lines instead{result}:\n\n{fenced(text, language)}"]


def _outcome(failure: Failure, cut: Cut) -> str:
    if failure.hangs:
        return "Currently this never finishes."
    if not failure.loaded:
        return "This should work."
    if not failure.text:
        return "Currently this fails."
    is_whole_line = failure.line.count("(") == failure.line.count(")") and not failure.line.endswith((":", "{", "["))
    is_one_of_many = failure.line and failure.line in cut.body and not cut.body.endswith(failure.line)
    is_quoted = any(failure.text.startswith(said) for said in re.findall(r"""["'`]([\w ]{8})""", failure.line))
    is_one_of_many = is_one_of_many and not is_quoted
    where = f" at {code(failure.line)}" if is_one_of_many and is_whole_line and len(failure.line) < 100 else ""
    return f"Currently this fails{where} with:\n\n{fenced(failure.text)}"
