"""People's words about a change: its issue, pull request, commit messages and changelog entry, without the repair."""

import re
import textwrap
from dataclasses import dataclass

from swestream_tui.checks import sufficiency
from swestream_tui.checks.leaks import find_leaks
from swestream_tui.checks.sufficiency import is_subject, words_of
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import Change, Passage, PassageKind
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.text import plain
from swestream_tui.statements.cleaning import cleaned, without_repair
from swestream_tui.statements.repair import Repair

_KINDS = (PassageKind.ISSUE, PassageKind.PULL_REQUEST, PassageKind.COMMIT, PassageKind.CHANGELOG)
_LABEL = re.compile(
    r"(?im)^(?:(?:(?:fix|feat|bug|bugfix|chore|perf|refactor)(?:\([^)\n]*\))?!?|fix(?:e[sd])? #\d+):"
    r"|\[(?:fix|bugfix|bug|new|feat|feature|patch)\]:?|\[?(?-i:[A-Z]{3,})-\d+(?:\]:?|:)) +(\S)"
)
"""What a convention puts before a commit's subject."""
_SQUASHED = re.compile(r"(?:\A|(?<=\n\n))\* (?=.*(?:\n\n|\Z))")
"""The mark before the subject of each commit in a squashed pull request."""
_PARAGRAPH_END = re.compile(r"\n\n(?! {4}|\t)")
"""An indented example stays with the words that lead up to it."""
_RELEASE_HEADING = re.compile(
    r"(?im)^[#* \t]*(?:(?:version |release |v)?\[?\d+\.\d+\S*(?: [-(].{0,30})?|\[?unreleased\]?|released .{0,20}"
    r"|development version|(?:bug ?fixes|features|enhancements|other changes|notable changes|added|fixed|changed)\W*"
    r"|[-=+*^~]{3,}|\(?nothing yet\W*)[ \t]*$"
)


@dataclass(frozen=True)
class Account:
    """What people wrote, cleaned."""

    paragraphs: tuple[str, ...]
    kinds: tuple[PassageKind, ...]
    """The kinds of passage that it came from."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.paragraphs)

    @property
    def has_title(self) -> bool:
        first = self.text.partition("\n\n")[0]
        return is_subject(first.removesuffix(".")) and len(words_of(first)) > 1


def from_history(candidate: Candidate, change: Change, evidence: Evidence, repair: Repair) -> Account:
    """An issue that says enough stands alone."""

    def leaks(part: str) -> bool:
        return bool(find_leaks(part, evidence.secrets, candidate, change))

    paragraphs: list[str] = []
    kinds: dict[PassageKind, None] = {}
    for kind in _KINDS:
        for passage in (each for each in change.passages if each.kind == kind and each.original):
            text, earlier = cleaned(_text_of(passage), leaks, by_author=kind is not PassageKind.ISSUE), list(paragraphs)
            text = text if kind is PassageKind.ISSUE else without_repair(text, repair)
            parts = [text] if kind in _KINDS[:2] or "```" in text else _PARAGRAPH_END.split(text)
            if kind in _KINDS[2:]:
                parts = [part for part in parts if not _is_aside(part, evidence)]
            _join(paragraphs, parts)
            if paragraphs != earlier:
                kinds[kind] = None
        if kind is PassageKind.ISSUE and sufficiency.judge("\n\n".join(paragraphs), evidence.subjects, change).passed:
            break
    return Account(
        tuple(each.removeprefix(" ") if is_subject(each.rstrip(".")) else each for each in paragraphs), tuple(kinds)
    )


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
        elif len(words - said) > len(words) / 3 and len(part.split()) > 1:
            paragraphs.append(part)


def _text_of(passage: Passage) -> str:
    if passage.kind == "changelog":
        text = textwrap.dedent(_RELEASE_HEADING.sub("", passage.text)).strip()
        alone = len(re.findall(r"(?m)^\s*[-*] ", text)) == 1
        return textwrap.dedent(re.sub(r"^[-*] ", "  ", text)) if alone else text
    text = _SQUASHED.sub("", plain(passage.text)) if passage.kind == "commit" else passage.text
    text = f"{passage.title}\n\n{text}"
    return text if passage.kind == "issue" else _LABEL.sub(_capital, text)


def _capital(label: re.Match[str]) -> str:
    """The subject's first letter, as a capital unless it starts a name from the code."""
    word = label.string[label.start(1) :].split(maxsplit=1)[0]
    return label[1].upper() if word.isalpha() and word.islower() else label[1]
