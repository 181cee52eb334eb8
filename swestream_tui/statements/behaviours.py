"""Grouping the F2P tests into behaviours, and choosing the cases that a statement shows of each."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from swestream_tui.analysis.examples.cutting import Cut
from swestream_tui.analysis.examples.snippets import Snippet, snippet_of
from swestream_tui.analysis.examples.source import TestFile
from swestream_tui.checks.sufficiency import words_of
from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.experiments.examples import Example, TriedTest

MOST_BEHAVIOURS = 7
MOST_LINES = 150
"""Of code, in all the examples of a statement."""
LONGEST_EXAMPLE = 60
MOST_CHARACTERS = 3000
"""Of one example, with its data."""
MOST_CASES = 5
"""How many cases of one behaviour are shown."""
TOO_LONG = "its example would be too long"
GIVES_AWAY = "its example would give away a private name or a line of the fix"
_PRIVATE = re.compile(r"(?<![\w'\"])_[A-Za-z]\w*(?<!__)\b")
_VALUE = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1|[-\d.]+|\b(?i:true|false|none|null|nil)\b|[][(){},\s]""")
_PRIVATE_CALL = re.compile(r"(?<!def )\b_[A-Za-z]\w*(?=\()|(?<![\w.])_[A-Za-z]\w*(?=\.\w+\()")


@dataclass(frozen=True)
class Group:
    """Cases that make the same calls and fail in the same way, with those that are shown first."""

    tests: tuple[str, ...]
    title: str
    file: TestFile
    shown: tuple[Example, ...]
    others: tuple[Example, ...]

    @property
    def language(self) -> str:
        return self.file.language

    def snippet(self, example: Example) -> Snippet:
        """One of the shown examples, as its reader sees it."""
        return self._snippets[self.shown.index(example)]

    @cached_property
    def _snippets(self) -> list[Snippet]:
        return [snippet_of(self.file, example.cut, example.failure.line) for example in self.shown]

    @property
    def behaviour(self) -> Behaviour:
        cuts = [example.cut for example in self.shown]
        values = [value for cut in cuts for value in cut.values]
        # A case that could not load may pass once it does, whatever a solution makes of the cases that are shown.
        kept_back = {each.cut.body for each in self.others if each.failure.loaded}
        return Behaviour(
            self.tests,
            example=self._snippets[0].body,
            values=tuple(dict.fromkeys([*cuts[0].calls[:1], *values])) if values and cuts[0].calls else (),
            words=tuple(sorted(words_of(self.title))),
            kept_back=len(kept_back - {cut.body for cut in cuts}),
        )


@dataclass(frozen=True)
class Behaviours:
    """All the F2P tests of a change."""

    groups: tuple[Group, ...]
    unshown: tuple[Behaviour, ...]
    """The tests that have no example, or none that there is room for."""


def find_behaviours(tests: Sequence[TriedTest], fix_words: Collection[str], leaks: Callable[[str], bool]) -> Behaviours:
    """`fix_words` are the words of the strings that the fix adds, and `leaks` tells what a statement must not hold.

    Tests that call the project's private code get no example, unless they are half or more of those that could.
    Examples may have twice the lines where otherwise none could be shown.
    """
    found = _behaviours(tests, fix_words, leaks, stretch=1)
    return found if found.groups else _behaviours(tests, fix_words, leaks, stretch=2)


def _behaviours(
    tests: Sequence[TriedTest], fix_words: Collection[str], leaks: Callable[[str], bool], stretch: int
) -> Behaviours:
    groups: list[Group] = []
    unshown: list[Behaviour] = []
    internal = [test for test in tests if any(_calls_private(example.cut) for example in test.examples)]
    if 2 * sum(len(test.failures) for test in internal) >= sum(len(test.failures) for test in tests if test.examples):
        internal = []
    for test in sorted(tests, key=_rank):
        own = [] if test in internal else list(_groups_of(test, fix_words))
        own = [replace(group, shown=tuple(_quoted(each, leaks) for each in group.shown)) for group in own]
        obstacles = [_obstacle(example.cut, leaks, stretch) for group in own for example in group.shown]
        joined = groups
        for group in own:
            joined = _with(joined, group, fix_words)
        shown = {name for group in own for name in group.tests}
        if not any(obstacles) and _fits(joined):
            groups = joined
        else:
            shown = set()
        if rest := tuple(name for name in test.test.tests if name not in shown):
            obstacle = next(filter(None, [test.test.obstacle, *obstacles]), "")
            unshown.append(Behaviour(rest, words=tuple(sorted(words_of(test.test.title))), obstacle=obstacle))
    return Behaviours(tuple(groups), tuple(unshown))


def _rank(test: TriedTest) -> tuple[bool, ...]:
    """The change's own tests come first, then those of what a user sees, and those that loaded before the fix."""
    cuts = [example.cut for example in test.examples]
    is_private = any(_PRIVATE.search("\n".join([*cut.context, cut.body])) for cut in cuts)
    is_long = any(_lines(cut) > LONGEST_EXAMPLE / 2 for cut in cuts)
    is_old = all(cut.is_old for cut in cuts)
    return is_old, is_private, not any(failure.loaded for failure in test.failures.values()), is_long


def _calls_private(cut: Cut) -> bool:
    """Whether it calls a private name that it does not get from the tests' own helpers."""
    helpers = "\n".join([*cut.borrowed, *(text.partition("\n")[0] for text in cut.context if "\n" in text)])
    return any(name not in helpers for name in _PRIVATE_CALL.findall(cut.body))


def _quoted(example: Example, leaks: Callable[[str], bool]) -> Example:
    """Without the failure's message, if that gives something away."""
    return replace(example, failure=replace(example.failure, text="")) if leaks(example.failure.text) else example


def _groups_of(test: TriedTest, fix_words: Collection[str]) -> Iterator[Group]:
    """An id that fails in a way that no example does is in none of them."""
    alike = defaultdict[object, list[Example]](list)
    for example in test.examples:
        alike[example.cut.kind, _way(example)].append(example)
    kinds = {example.failure.kind for example in test.examples}
    names = tuple(name for name, failure in test.failures.items() if failure.kind in kinds)
    if not (names and test.test.file):
        return
    for examples in alike.values():
        shown = _varied(examples, fix_words)
        others = tuple(example for example in examples if example not in shown)
        yield Group(names, test.test.title, test.test.file, shown, others)


def _way(example: Example) -> tuple[object, str]:
    """How a case fails. Two that stop at different checks demand different things, even with the same error."""
    return example.failure.kind, _VALUE.sub("", example.failure.line)


def _varied(examples: list[Example], fix_words: Collection[str]) -> tuple[Example, ...]:
    """The first example, and then each that has most of what the earlier ones lack."""
    shown, seen = [examples[0]], _traits(examples[0].cut, fix_words)
    while len(shown) < MOST_CASES:
        best = max(examples, key=lambda example: len(_traits(example.cut, fix_words) - seen))
        if not (new := _traits(best.cut, fix_words) - seen):
            break
        shown.append(best)
        seen |= new
    return tuple(shown)


def _traits(cut: Cut, fix_words: Collection[str]) -> set[str]:
    """What may make a case differ from its siblings in kind: its names, signs, special values, and words of the fix."""
    code = "\n".join([*cut.context, cut.body])
    for value in sorted(cut.values, key=len, reverse=True):
        if not value.isalpha() or value.lower() not in ("true", "false", "none", "null", "nil", "undefined"):
            code = code.replace(value, " ") if len(value) > 1 else code
    traits = set(re.findall(r"[A-Za-z_]\w+|-\d|\[\]|\{\}", re.sub(r"-\d", "-1", code)))
    for value in cut.values:
        traits.update(f"sign {sign}" for sign in re.findall(r"\\.|[^\w\s]", value))
        traits.update(f"word {word}" for word in re.findall(r"\w+", value) if word in fix_words)
        if value in ("", "0") or value.isupper() or not value.isascii():
            traits.add(f"value {value in ('', '0') and value} {value.isascii()}")
    return traits


def _with(groups: list[Group], new: Group, fix_words: Collection[str]) -> list[Group]:
    """Adds a group. If another test shows the same calls with values of the same kind, it joins that test's group."""
    first = new.shown[0]
    traits = {trait for example in new.shown for trait in _traits(example.cut, fix_words)}
    for place, group in enumerate(groups):
        like = group.shown[0]
        is_alike = (like.cut.form, _way(like)) == (first.cut.form, _way(first)) and like.failure.loaded
        is_covered = traits <= {trait for example in group.shown for trait in _traits(example.cut, fix_words)}
        is_same = (like.cut.context, like.cut.body) == (first.cut.context, first.cut.body)
        # Old tests that fail alike do so through a helper that they share, and a solver can read the rest of them.
        is_shared = like.cut.is_old and first.cut.is_old and like.failure == first.failure and like.failure.loaded
        if is_same or is_shared or (is_alike and is_covered):
            tests = tuple(dict.fromkeys(group.tests + new.tests))
            joined = replace(group, tests=tests, others=group.others + new.shown + new.others)
            return [*groups[:place], joined, *groups[place + 1 :]]
    return [*groups, new]


def _obstacle(cut: Cut, leaks: Callable[[str], bool], stretch: int) -> str:
    text = "\n".join([*cut.context, cut.body, *(text for _, text in cut.data)])
    if _lines(cut) > stretch * LONGEST_EXAMPLE or len(text) > MOST_CHARACTERS:
        return TOO_LONG
    return GIVES_AWAY if leaks(text) else ""


def _lines(cut: Cut) -> int:
    return sum(text.count("\n") + 1 for text in (*cut.context, cut.body, *(text for _, text in cut.data)))


def _fits(groups: list[Group]) -> bool:
    cuts = [group.shown[0].cut for group in groups]
    pieces = {text for cut in cuts for text in (*cut.context, cut.body, *(text for _, text in cut.data))}
    return len(groups) <= MOST_BEHAVIOURS and sum(text.count("\n") + 1 for text in pieces) <= MOST_LINES
