"""What the F2P tests demand: each behaviour with its example, its tests, and how they failed before the fix."""

from collections.abc import Iterator

from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.domain.text import count, one_line
from swestream_tui.store.views.cases import Case
from swestream_tui.ui.documents import syntax
from swestream_tui.ui.documents.base import DocumentLine, Page
from swestream_tui.ui.lines import BLANK, Line, line

MOST_TESTS = 8


def behaviours(case: Case) -> Page:
    statement = case.dossier.statement
    if statement is None or statement.behaviours is None:
        return Page(empty="Behaviours are found when the statement is made. Retry from describe to find them.")
    entries = [
        entry
        for number, behaviour in enumerate(statement.behaviours, 1)
        for entry in _section(case, number, behaviour, statement.text)
    ]
    return Page(entries[:-1])


def _section(case: Case, number: int, behaviour: Behaviour, text: str) -> Iterator[DocumentLine | Line]:
    told = ("shown by its example", "ok") if behaviour.has_example_in(text) else ("left to the words", "warn")
    kept = f", with {count(behaviour.kept_back, 'case')} kept back" if behaviour.kept_back else ""
    yield DocumentLine(line((f"Behaviour {number}: ", "bold"), told, (kept, "dim")), fill="band")
    if behaviour.obstacle:
        yield line((behaviour.obstacle, "warn"))
    language = syntax.language_named(case.candidate.language)
    for row in behaviour.example.splitlines():
        yield DocumentLine(syntax.highlighted(row, language), line("  "))
    for test in behaviour.tests[:MOST_TESTS]:
        failure = one_line(case.runs.pair.before.message(test), 300) if case.runs else ""
        yield DocumentLine(line(test, (f"  {failure}", "dim")), line(("✗ ", "bad")))
    if more := len(behaviour.tests[MOST_TESTS:]):
        yield line((f"  and {count(more, 'more test')}", "dim"))
    yield BLANK
