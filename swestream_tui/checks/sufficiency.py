"""Whether a statement says enough, as far as counting can tell."""

import re
from collections.abc import Iterable, Sequence

from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.change import Change, Role
from swestream_tui.domain.outcome import TestLists
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.text import count

INTERFACE = "## Interface"
FEWEST_WORDS = 7
_FILLER = """
the and for that this with from not are was were has have had but its can will would should could when then than into
also been being which what there their them they you your our any all some such may might does did now only add fix use
make new test self def assert return import const let var func public void true false none null nil expect equal feat
chore bug bugfix issue support update change improve handle correct proper case code more get set refactor
"""
_SENTENCE_WORDS = """
a an the and or but not no nor only also still even instead rather than then so if when while after before until unless
it its this that these those each every any all both other another same such there which what whose with without from
to of in on at for as by into is are was were be been has have had do does did can cannot could should must would will
return returns give gives raise raises throw throws fail fails error wrong expected expect accept accepts ignore ignores
"""


def words_of(text: str) -> set[str]:
    """The stems of the words that carry meaning. An identifier counts by its parts."""
    parts = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d{2,}|[^\W\x00-\x7f]{1,2}", re.sub(r"https?://\S+", "", text))
    lowered = (part.lower() for part in parts if len(part) > 2 or not part.isascii() or part.isupper())
    return set(map(_stem, lowered)) - _STEMS


def _stem(word: str) -> str:
    return re.sub(r"(?<=...)(?:ing|ed|es|ly|e|s)$", "", word)[:6]


_STEMS = {_stem(word) for word in _FILLER.split()}


def is_subject(paragraph: str) -> bool:
    """Whether it has the form of a commit's first line: short, alone, and not closed like a sentence."""
    return bool(re.fullmatch(r" ?[^\s#].{0,110}[^.:!?\n]", paragraph))


def find_subjects(study: ParsedChange, lists: TestLists) -> tuple[str, ...]:
    """The words that a statement about this change is likely to use: those of its tests and its changed code."""
    texts = [*lists.f2p, *(line for edit in (*study.tests, *study.sources) for line in edit.added.values())]
    texts += [edit.path.rpartition("/")[2] for edit in study.sources]
    texts += [hunk.partition("\n")[0] for edit in study.sources for hunk in edit.patch.hunks]
    return tuple(sorted(words_of("\n".join(texts)[:200_000])))


def judge(text: str, subjects: Iterable[str], change: Change, behaviours: Sequence[Behaviour] | None = None) -> Finding:
    """An example that was run is enough. Otherwise the words are counted, outside the interface section.

    Only those count that the change itself uses, or that hold any English sentence together, so that padding adds
    nothing. Where `behaviours` is None, the statement predates that rule, and every informative word counts.
    """
    if shown := sum(behaviour.has_example_in(text) for behaviour in behaviours or ()):
        message = f"the statement shows {count(shown, 'behaviour')} by examples that were run before and after the fix"
        return Finding(Check.SUFFICIENCY, True, message, StageName.DESCRIBE, "statement")
    account = text.partition(INTERFACE)[0].strip()
    words, paragraphs = words_of(account), account.split("\n\n")
    shared = words.intersection(subjects)
    lines = sum(file.added for file in change.files if file.role is Role.SOURCE)
    wanted = FEWEST_WORDS + min(lines // 12, 23)
    if behaviours is not None:
        words = shared | set(re.findall("[a-z]+", account.lower())).intersection(_SENTENCE_WORDS.split())
    told = f"the statement has {count(len(words), 'informative word')}"
    if len(words) < wanted:
        passed, message = False, f"{told}, and a fix that adds {count(lines, 'line')} needs {wanted}"
    elif re.match(r"(?i)\W*refactor", text):
        passed, message = False, "the statement asks for a refactoring, and does not lead with what must behave anew"
    elif len(paragraphs) > 2 and all(map(is_subject, paragraphs)):
        passed, message = False, "the statement is a list of commit subjects, which tell the steps and not the goal"
    elif len(shared) < 2:
        passed, message = False, "the statement has next to no word in common with the tests or the changed code"
    else:
        passed, message = True, f"{told}, {len(shared):,} of them also in the tests or the changed code"
    return Finding(Check.SUFFICIENCY, passed, message, StageName.DESCRIBE, "statement")
