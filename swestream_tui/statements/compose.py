"""A statement made by rule."""

import re
import textwrap
from collections.abc import Sequence

from swestream_tui.checks import sufficiency
from swestream_tui.checks.fairness import gives
from swestream_tui.checks.leaks import find_leaks
from swestream_tui.checks.sufficiency import INTERFACE, is_subject, words_of
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import Change, Passage
from swestream_tui.domain.evidence import Evidence, Need
from swestream_tui.domain.task import Statement, ValidatedChange
from swestream_tui.domain.text import one_line, plain
from swestream_tui.statements.cleaning import cleaned, without_repair

_KINDS = ("issue", "pull_request", "commit", "changelog")
_SQUASHED = re.compile(r"(?:\A|(?<=\n\n))\* (?=.*(?:\n\n|\Z))")
"""The mark before the subject of each commit in a squashed pull request."""
_PARAGRAPH_END = re.compile(r"\n\n(?! {4}|\t)")
"""An indented example stays with the words that lead up to it."""
_RELEASE_HEADING = re.compile(
    r"(?im)^[#* \t]*(?:(?:version |release |v)?\[?\d+\.\d+\S*(?: [-(].{0,30})?|\[?unreleased\]?|released .{0,20}"
    r"|development version|(?:bug ?fixes|features|enhancements|other changes|notable changes|added|fixed|changed)\W*"
    r"|[-=+*^~]{3,}|\(?nothing yet\W*)[ \t]*$"
)


def compose(validated: ValidatedChange, evidence: Evidence) -> Statement:
    """What people wrote about the change, cleaned, followed by the names and texts that its tests need."""
    text, origin = from_history(validated.candidate, validated.change, evidence)
    return Statement(with_interface(text, evidence.needs), origin, validated.validation.basis)


def from_history(candidate: Candidate, change: Change, evidence: Evidence) -> tuple[str, str]:
    """The text, and the kinds of passage in it. An issue that says enough stands alone."""
    paragraphs: list[str] = []
    kinds: dict[str, None] = {}
    for kind in _KINDS:
        for passage in (each for each in change.passages if each.kind == kind and each.original):
            text, earlier = _cleaned(passage, candidate, change, evidence), list(paragraphs)
            parts = [text] if kind in _KINDS[:2] or "```" in text else _PARAGRAPH_END.split(text)
            if kind == "commit":
                start = 0 if paragraphs else 1
                parts[start:] = [part for part in parts[start:] if not _is_aside(part, evidence)]
            _join(paragraphs, parts)
            if paragraphs != earlier:
                kinds[kind] = None
        if kind == "issue" and sufficiency.judge("\n\n".join(paragraphs), evidence.subjects, change).passed:
            break
    if not paragraphs and not find_leaks(candidate.title, evidence.secrets, candidate, change):
        return one_line(candidate.title), "title"  # Too thin to pass, but it gives a person something to edit.
    return "\n\n".join(paragraphs), ", ".join(kinds) or "nothing"


def with_interface(text: str, needs: Sequence[Need]) -> str:
    """A declaration is given even if the text names it, since a name does not say where it goes or what it takes."""
    wanted = (need for need in needs if need.public and (need.kind == "declaration" or not gives(text, need)))
    lines = dict.fromkeys(need.line for need in wanted)
    if not lines:
        return text
    intro = "Use these names and texts exactly. The parts of a text that vary are shown as placeholders."
    intro = intro if any(need.kind == "message" and need.line in lines for need in needs) else "Use these exactly."
    return "\n\n".join(filter(None, [text, INTERFACE, intro, "\n".join(f"- {line}" for line in lines)]))


def _is_aside(part: str, evidence: Evidence) -> bool:
    """A subject such as "Simplify assertion" tells of the work on a change, and would count as if it described it."""
    return is_subject(part) and words_of(part).isdisjoint(evidence.subjects)


def _join(paragraphs: list[str], parts: list[str]) -> None:
    """Adds the parts that say something new. A pull request, its commits and the changelog repeat one another."""
    earlier = words_of("\n".join(paragraphs))
    for part in parts:
        words, is_line = words_of(part), "\n" not in part
        said = words_of("\n".join(paragraphs)) if is_line else earlier
        if is_line and paragraphs and "\n" not in paragraphs[-1] and words_of(paragraphs[-1]) < words:
            paragraphs[-1] = part
        elif len(words - said) > len(words) / 5 and len(part.split()) > 1:
            paragraphs.append(part)


def _text_of(passage: Passage) -> str:
    if passage.kind == "changelog":
        text = textwrap.dedent(_RELEASE_HEADING.sub("", passage.text)).strip()
        alone = len(re.findall(r"(?m)^\s*[-*] ", text)) == 1
        return textwrap.dedent(re.sub(r"^[-*] ", "  ", text)) if alone else text
    text = _SQUASHED.sub("", plain(passage.text)) if passage.kind == "commit" else passage.text
    return f"{passage.title}\n\n{text}"


def _cleaned(passage: Passage, candidate: Candidate, change: Change, evidence: Evidence) -> str:
    def leaks(part: str) -> bool:
        return bool(find_leaks(part, evidence.secrets, candidate, change))

    text = cleaned(_text_of(passage), leaks, by_author=passage.kind != "issue")
    # Where the tests need something new, an order such as "Add an option" is the requirement itself.
    is_repair = passage.kind in ("pull_request", "commit") and not evidence.needs
    return without_repair(text, change.test_patch) if is_repair else text
