"""The messages and values that the hidden tests expect word for word."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from swestream_tui.analysis.study import ParsedChange, holds
from swestream_tui.domain.evidence import Need, NeedKind

MOST_TEXT = 200_000
"""Of the tests' strings and data."""
LONGEST_MESSAGE = 300
_FIELD = re.compile(r"\$?\{[^{}]*\}|%(?:\(\w+\))?[-+#0-9.]*[a-zA-Z]")
_PLACEHOLDER = re.compile(rf"{_FIELD.pattern}|\\[nrt]")
_PATTERN = re.compile(r"\\[dwsbDWS]|\(\?[:=!<P]|\[\^|\[[\w-]*\w-\w[\w-]*\]")
_WORD = re.compile(r"[^\W_][\w'-]*")


def code(text: str) -> str:
    """As Markdown's inline code."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def flat(text: str) -> str:
    """Without the escapes and the layout by which two spellings of one string differ."""
    return " ".join(re.sub(r"\\[nrt]", " ", text).replace("\\", "").split())


def wording_needs(study: ParsedChange, test_names: set[str]) -> Iterator[Need]:
    expected = _expected(study)
    corpus = "\n".join(sorted(expected))[:MOST_TEXT]
    had = {literal.text for edit in study.sources for literal in edit.old.literals}
    had_tests = {flat(literal.text) for edit in study.tests for literal in edit.old.literals}
    written = [literal for edit in study.sources for literal in edit.literals if not literal.imported]
    texts = {literal.text: literal.whole for literal in written if literal.text not in had}
    written_tests = [literal.text for edit in study.tests for literal in edit.literals]
    values = []
    for text, whole in texts.items():
        if _PATTERN.search(text):
            continue
        pieces = [piece for piece in map(flat, _PLACEHOLDER.split(text)) if _WORD.search(piece)]
        if not pieces:
            yield from _format(text, written_tests)
        elif " " not in flat(text):
            values += [piece for piece in pieces if len(piece) > 1 and (holds(corpus, piece) or piece in test_names)]
        elif len(text) > LONGEST_MESSAGE:
            yield from _parts_of_template(flat(text), expected - had_tests)
        elif shared := max((_shared(piece, expected - had_tests, corpus) for piece in pieces), key=len, default=""):
            shown = whole if 0 < len(whole) <= LONGEST_MESSAGE and holds(flat(whole), shared) else text
            yield Need(NeedKind.MESSAGE, shared, f"The text {code(' '.join(shown.split()))}")
    known = study.on_base(values)
    declared = {each.name for edit in study.sources for each in edit.new.declarations}
    for value in dict.fromkeys(values):
        if value not in declared and (value not in known or value in expected - had_tests):
            yield Need(NeedKind.VALUE, value, f"The value {code(value)}")


def _format(text: str, expected: list[str]) -> Iterator[Need]:
    """A template with no words, such as `{key}={value};`, of which a test holds a filled-in copy."""
    between = _FIELD.split(text)
    if 2 < len(between) < 8 and all(between[1:-1]) and "".join(between).strip(" ./,:"):
        filled = re.compile(".{1,40}?".join(map(re.escape, between)))
        if any(filled.fullmatch(each) for each in expected if len(each) < 80):
            yield Need(NeedKind.MESSAGE, flat(text), f"The format {code(text)}")


def _parts_of_template(template: str, expected: set[str]) -> Iterator[Need]:
    """A long text is much of the solution, so only what the tests look for is given, and only if that is short."""
    for text in sorted(expected):
        if len(text) > 7 and holds(template, text) and len(text) <= LONGEST_MESSAGE:
            yield Need(NeedKind.VALUE, text, f"The text {code(text)}")
        elif len(text) > LONGEST_MESSAGE and SequenceMatcher(None, template.split(), text.split()).ratio() > 0.6:
            yield Need(NeedKind.MESSAGE, text, f"The text {code(text)}", public=False)


def _expected(study: ParsedChange) -> set[str]:
    """The strings on the tests' new lines, and the new lines of their data files."""
    found = {literal.text for edit in study.tests for literal in edit.literals if not literal.imported}
    found |= {line for edit in study.tests if not edit.new.grammar for line in edit.added.values()}
    return set(filter(None, map(flat, found)))


def _shared(piece: str, expected: set[str], corpus: str) -> str:
    """The longest part of a message that a test holds, if that is unlikely to be chance."""
    words = list(_WORD.finditer(piece))
    if holds(corpus, piece) and (len(words) > 1 or len(piece) > 5):
        return piece
    wanted, best = {word[0] for word in words}, ""
    for text in sorted(text for text in expected if len(text) > 3 and not wanted.isdisjoint(_WORD.findall(text))):
        theirs = _WORD.findall(text)
        run = SequenceMatcher(None, [word[0] for word in words], theirs, autojunk=False).find_longest_match()
        part = piece[words[run.a].start() : words[run.a + run.size - 1].end()]
        # A test that holds nothing but a part of the message is matching on that part.
        if run.size >= 4 or (run.size >= 2 and run.size * 2 > len(theirs)) or (len(theirs) == 1 and len(part) > 7):
            best = max(best, part, key=len)
    return best
