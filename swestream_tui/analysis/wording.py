"""The strings of the fix that the hidden tests expect word for word: messages, formats and one-word values."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from swestream_tui.analysis.parsed_change import ParsedChange, holds
from swestream_tui.domain.evidence import Need, NeedKind

MOST_TEXT = 200_000
"""How many characters of the tests' strings and data are searched."""
LONGEST_MESSAGE = 300
"""A longer string is much of the solution, so a statement does not quote it."""
_FIELD = re.compile(r"\$?\{[^{}]*\}|%(?:\(\w+\))?[-+#0-9.]*[a-zA-Z]")
"""A place in a string that is filled in: `{name}`, `${name}` or `%s`."""
_FIELD_OR_BREAK = re.compile(rf"{_FIELD.pattern}|\\[nrt]")
_REGEX_SYNTAX = re.compile(r"\\[dwsbDWS]|\(\?[:=!<P]|\[\^|\[[\w-]*\w-\w[\w-]*\]")
_WORD = re.compile(r"[^\W_][\w'-]*")


def code(text: str) -> str:
    """The text as Markdown's inline code."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def flat(text: str) -> str:
    """The text without the escapes and the layout by which two spellings of one string differ."""
    return " ".join(re.sub(r"\\[nrt]", " ", text).replace("\\", "").split())


class _Expected:
    """The texts that the tests may compare with: the strings on their new lines, and the new lines of their data."""

    def __init__(self, change: ParsedChange) -> None:
        literals = [literal for file in change.tests for literal in file.literals]
        strings = [literal.text for literal in literals if not literal.imported]
        data = [line for file in change.tests if not file.new.grammar for line in file.added.values()]
        texts = set(filter(None, map(flat, strings + data)))
        self.as_written = [literal.text for literal in literals]
        self.new = texts - {flat(literal.text) for file in change.tests for literal in file.old.literals}
        """The flattened texts that the test files did not hold before the change."""
        self._joined = "\n".join(sorted(texts))[:MOST_TEXT]

    def contains(self, part: str) -> bool:
        return holds(self._joined, part)


def wording_needs(change: ParsedChange, test_names: set[str]) -> Iterator[Need]:
    """`test_names` are the tests' keys and members, since a string in the fix may be an attribute in a test."""
    expected = _Expected(change)
    values: list[str] = []
    for text, whole in _new_strings(change).items():
        pieces = _fixed_pieces(text)
        if not pieces:
            yield from _format(text, expected)
        elif " " not in flat(text):
            values += [
                piece for piece in pieces if len(piece) > 1 and (expected.contains(piece) or piece in test_names)
            ]
        elif len(text) > LONGEST_MESSAGE:
            yield from _long_text(flat(text), expected)
        else:
            yield from _message(text, whole, expected)
    yield from _values(values, change, expected)


def _new_strings(change: ParsedChange) -> dict[str, str]:
    """The strings that the fix adds, other than imports and regular expressions, each with its `Literal.whole`."""
    old = {literal.text for file in change.sources for literal in file.old.literals}
    return {
        literal.text: literal.whole
        for file in change.sources
        for literal in file.literals
        if not (literal.imported or literal.text in old or _REGEX_SYNTAX.search(literal.text))
    }


def _fixed_pieces(text: str) -> list[str]:
    """The runs of words between a string's fields and line breaks."""
    return [piece for piece in map(flat, _FIELD_OR_BREAK.split(text)) if _WORD.search(piece)]


def _format(text: str, expected: _Expected) -> Iterator[Need]:
    """A template with no words, such as `{key}={value};`, if a test holds a filled-in copy."""
    separators = _FIELD.split(text)
    fields = len(separators) - 1
    # Fields that touch, or that only common punctuation separates, would match by chance.
    if 2 <= fields <= 6 and all(separators[1:-1]) and "".join(separators).strip(" ./,:"):
        filled_in = re.compile(".{1,40}?".join(map(re.escape, separators)))
        if any(filled_in.fullmatch(each) for each in expected.as_written if len(each) < 80):
            yield Need(NeedKind.MESSAGE, flat(text), f"The format {code(text)}")


def _values(values: list[str], change: ParsedChange, expected: _Expected) -> Iterator[Need]:
    """The one-word strings that name no declaration, and are new to the repository or to the changed tests."""
    on_base = change.on_base(values)
    declared = {each.name for file in change.sources for each in file.new.declarations}
    for value in dict.fromkeys(values):
        if value not in declared and (value not in on_base or value in expected.new):
            yield Need(NeedKind.VALUE, value, f"The value {code(value)}")


def _long_text(text: str, expected: _Expected) -> Iterator[Need]:
    """The short parts of a long text that the tests look for. A test that holds most of it makes a private need."""
    for wanted in sorted(expected.new):
        if len(wanted) > LONGEST_MESSAGE:
            if SequenceMatcher(None, text.split(), wanted.split()).ratio() > 0.6:
                yield Need(NeedKind.MESSAGE, wanted, f"The text {code(wanted)}", public=False)
        elif len(wanted) > 7 and holds(text, wanted):
            yield Need(NeedKind.VALUE, wanted, f"The text {code(wanted)}")


def _message(text: str, whole: str, expected: _Expected) -> Iterator[Need]:
    """A message of which the tests hold a part. A statement must give that part, and the interface shows all of it."""
    if part := max((_expected_part(piece, expected) for piece in _fixed_pieces(text)), key=len):
        shown = whole if 0 < len(whole) <= LONGEST_MESSAGE and holds(flat(whole), part) else text
        yield Need(NeedKind.MESSAGE, part, f"The text {code(' '.join(shown.split()))}")


def _expected_part(piece: str, expected: _Expected) -> str:
    """The longest run of a message's words that a test holds, or nothing if any such run may be chance."""
    places = list(_WORD.finditer(piece))
    words = [place[0] for place in places]
    if expected.contains(piece) and (len(words) > 1 or len(piece) > 5):
        return piece
    longest = ""
    for text in sorted(expected.new):
        test_words = _WORD.findall(text)
        if len(text) <= 3 or set(words).isdisjoint(test_words):
            continue
        run = SequenceMatcher(None, words, test_words, autojunk=False).find_longest_match()
        part = piece[places[run.a].start() : places[run.a + run.size - 1].end()]
        # A short run counts if the test's string is little else, because then the test is matching on that run.
        is_most_of_string = run.size >= 2 and run.size * 2 > len(test_words)
        is_one_long_word = len(test_words) == 1 and len(part) > 7
        if run.size >= 4 or is_most_of_string or is_one_long_word:
            longest = max(longest, part, key=len)
    return longest
