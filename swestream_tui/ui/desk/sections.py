"""The evidence for each point of a task, one section after another."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TypeAlias

from swestream_tui.domain import excerpts
from swestream_tui.domain.change import Role
from swestream_tui.domain.evidence import ControlResult, Evidence
from swestream_tui.domain.excerpts import Excerpt
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.text import count
from swestream_tui.store.views.cases import Case
from swestream_tui.ui import states
from swestream_tui.ui.desk.patches import TriedPatch
from swestream_tui.ui.desk.points import Kind, Point, current_rollouts
from swestream_tui.ui.documents import prose, syntax
from swestream_tui.ui.documents.base import Document, DocumentLine
from swestream_tui.ui.documents.diff import code_line
from swestream_tui.ui.documents.log import log_line
from swestream_tui.ui.documents.results import outcome
from swestream_tui.ui.lines import BLANK, Line, Part, line
from swestream_tui.ui.widgets.reader import test_patch

MOST_TESTS, MOST_FAILURE_LINES, MOST_CODE_LINES, MOST_HUNKS = 4, 6, 30, 12
SHORT_EXAMPLE = 6
LONG_SUMMARY = 150
"""The list of points may cut one short that is longer."""
Row: TypeAlias = "DocumentLine | partial[DocumentLine]"
"""Code is highlighted only when it comes into sight."""
_CONTROLS = {
    ControlResult.REFUSED: "ok",
    ControlResult.MENDED: "warn",
    ControlResult.EARNED: "bold bad",
    ControlResult.SKIPPED: "dim",
}


class Sections(Document):
    def __init__(self, case: Case, points: Sequence[Point], tried: TriedPatch | None, with_statement: bool) -> None:
        """`with_statement` is for a screen that has no room for the statement beside the evidence."""
        self._case, self._tried, self._evidence = case, tried, case.dossier.evidence or Evidence()
        self._language = syntax.language_named(case.candidate.language)
        self._rows: list[Row] = []
        self.starts: list[int] = []
        """The line of each point's heading."""
        for point in points:
            self.starts.append(len(self._rows))
            said = "" if point.kind in (Kind.DOUBT, Kind.VERDICT) else f"  {point.summary.partition(': ')[0]}"
            heading = line(point.look, (f" {point.name.capitalize()}", "bold"), (said, "dim"))
            rows, finding = list(self._section(point)), point.finding
            if with_statement and point is points[0] and not (finding and _cites_statement(finding)):
                is_about_it = finding and finding.part == "statement"
                rows = [*self._statement(), *rows] if is_about_it else [*rows, *self._statement()]
            self._rows += [DocumentLine(heading, fill="band"), *rows, DocumentLine(BLANK)]
        self.length = len(self._rows)

    async def entries(self, start: int, count: int) -> Sequence[DocumentLine]:
        return [row if isinstance(row, DocumentLine) else row() for row in self._rows[start : start + count]]

    @cached_property
    def _fix(self) -> list[Excerpt]:
        change = self._case.dossier.change
        sources = set(change.paths(Role.SOURCE)) if change else set()
        return sorted(excerpts.hunks_of(change.fix if change else ""), key=lambda hunk: hunk.path not in sources)

    @cached_property
    def _tests(self) -> list[Excerpt]:
        return list(excerpts.hunks_of(test_patch(self._case.dossier)))

    def _section(self, point: Point) -> Iterable[Row]:
        match point.kind:
            case Kind.DOUBT:
                return self._doubt(point)
            case Kind.VERDICT:
                return [_text(point.summary)] if len(point.summary) > LONG_SUMMARY else []
            case Kind.PATCH:
                return self._patch()
            case Kind.BEHAVIOUR:
                return self._behaviour(point)
            case Kind.FIX:
                return _hunks(self._fix)
            case Kind.CONTROLS:
                return self._controls()
            case Kind.MUTANTS:
                return self._mutants()
            case Kind.SOLVERS:
                return self._solvers()
            case Kind.CHECKS:
                return self._checks()

    def _doubt(self, point: Point) -> Iterator[Row]:
        finding = point.finding
        assert finding
        rows = [*self._cited(finding), *self._failures(point.tests, with_code=True)]
        if finding.check == Check.STRENGTH:
            rows = list(self._mutants()) or rows
        elif finding.check == Check.CONTROLS:
            rows += self._controls()
        elif finding.check == Check.SUFFICIENCY:
            f2p = self._case.dossier.validation.lists.f2p if self._case.dossier.validation else ()
            rows += [*self._failures(f2p, with_code=True), *self._origin()]
        yield from rows
        if not rows or len(finding.message) > LONG_SUMMARY:
            yield _text((finding.message, "dim" if rows else ""))

    def _cited(self, finding: Finding) -> Iterator[Row]:
        if _cites_statement(finding):
            yield from self._statement(finding.lines)
        elif finding.part in ("fix", "tests"):
            hunks = self._fix if finding.part == "fix" else self._tests
            yield from _hunks(list(excerpts.around(hunks, set(finding.lines))), finding.lines)

    def _statement(self, cited: Collection[int] = ()) -> Iterator[Row]:
        """All of it, or only what is near the lines that are cited."""
        statement = self._case.dossier.statement
        near = {number + by for number in cited for by in range(-2, 3)}
        if statement:
            yield _label("the statement" if statement.text.strip() else "the statement is empty")
        for item in prose.numbered(statement.text if statement else ""):
            if not cited or item[0] in near:
                fill = "cited" if item[0] in cited else ""
                yield partial(prose.statement_line, item, self._case.candidate.language, fill)

    def _origin(self) -> Iterator[Row]:
        for passage in self._case.dossier.change.passages[:3] if self._case.dossier.change else ():
            yield _label(f"what people wrote in the {passage.kind.replace('_', ' ')}")
            yield from map(_text, f"{passage.title}\n{passage.text}".strip().split("\n")[:MOST_CODE_LINES])

    def _behaviour(self, point: Point) -> Iterator[Row]:
        behaviour, strength = point.behaviour, self._evidence.strength
        assert behaviour
        if behaviour.obstacle:
            yield _text((behaviour.obstacle, "warn"))
        yield from self._failures(point.tests, with_code=not behaviour.example)
        if behaviour.example:
            kept = f", with {count(behaviour.kept_back, 'case')} kept back" if behaviour.kept_back else ""
            statement, texts = self._case.dossier.statement, behaviour.example.split("\n")
            most = SHORT_EXAMPLE if statement and behaviour.has_example_in(statement.text) else len(texts)
            yield _label(f"its example{kept}")
            yield from (partial(_code, text, self._language) for text in texts[:most])
            if more := len(texts[most:]):
                yield _text((f"and {count(more, 'more line')}, as in the statement", "dim"))
        needed = {each.line for each in strength.needed if set(each.tests) & set(point.tests)} if strength else set()
        if strength and needed:
            untried = strength.hunks - len(strength.needed) - len(strength.unnoticed)
            yield _label("it needs, of the fix" + (f" ({count(untried, 'other hunk')} untried)" if untried else ""))
            yield from _hunks([hunk for hunk in self._fix if hunk.start in needed])

    def _failures(self, tests: Sequence[str], with_code: bool) -> Iterator[Row]:
        before, given = self._case.runs and self._case.runs.pair.before, set[object]()
        if tests:
            yield _label("before the fix")
        for test in tests[:MOST_TESTS]:
            yield DocumentLine(line(test), line(("  ✗ ", "bad")))
            said = before.message(test).strip() if before else ""
            texts = [text for text in said.split("\n") if text.strip()] if said not in given else []
            given.add(said)
            yield from (DocumentLine(line((text[:400], "bad")), line("    ")) for text in texts[:MOST_FAILURE_LINES])
            if with_code and (code := excerpts.code_of(test, self._tests)) and code not in given:
                given.add(code)
                yield from _lines(code)
        if more := len(tests[MOST_TESTS:]):
            yield _text((f"and {count(more, 'more test')}; Results has them all", "dim"))

    def _controls(self) -> Iterator[Row]:
        for control in self._evidence.controls.tried if self._evidence.controls else ():
            quiet = "dim" if control.result is ControlResult.SKIPPED else ""
            result = line((f"  {control.result:<8}", _CONTROLS[control.result]))
            yield DocumentLine(line((control.message, quiet)), result)

    def _mutants(self) -> Iterator[Row]:
        if (strength := self._evidence.strength) is None:
            return
        yield _text((strength.summary, "dim"))
        for mutant in strength.survivors:
            yield _label(f"they still pass with this change to {mutant.path} ({mutant.kind})")
            for sign, code in (("-", mutant.old), ("+", mutant.new)):
                for at, text in enumerate(code.split("\n")[:MOST_CODE_LINES] if code else ()):
                    yield partial(code_line, mutant.path, mutant.line + at, sign + text)
        for unnoticed in strength.unnoticed:
            yield _label("they still pass without this hunk")
            yield from _hunks([hunk for hunk in self._fix if hunk.start == unnoticed.line])

    def _solvers(self) -> Iterator[Row]:
        for rollout in current_rollouts(self._case):
            about = line((f"{rollout.model}, {count(rollout.turns, 'turn')}  ", "teal"), rollout.detail)
            yield DocumentLine(about, line("  ", states.badge(rollout.state)).fit(15))

    def _checks(self) -> Iterator[Row]:
        for finding in self._case.dossier.review.findings if self._case.dossier.review else ():
            if finding.passed:
                name = line((f"  {finding.check.replace('_', ' ')}", "dim")).fit(17)
                yield DocumentLine(line(finding.message), name)
                yield from self._cited(finding) if finding.check != Check.STRENGTH else ()

    def _patch(self) -> Iterator[Row]:
        tried = self._tried
        assert tried
        if said := tried.summary.partition(": ")[2]:
            yield _text(said)
        unmet = list(tried.grade.unmet.items()) if tried.grade else []
        for test, result in unmet[: 2 * MOST_TESTS]:
            yield DocumentLine(line(test), line("  ", outcome(result)).fit(13))
        if tried.grade and tried.grade.touched_protected:
            yield _text((f"the grader put back {', '.join(tried.grade.touched_protected)}", "warn"))
        yield from _hunks(list(excerpts.hunks_of(tried.patch.decode(errors="replace"))))
        if tried.grade and unmet:
            yield _label("the end of the tests' output")
            yield from (_text(log_line(text)) for text in tried.grade.output.rstrip().split("\n")[-MOST_CODE_LINES:])


def _cites_statement(finding: Finding) -> bool:
    return finding.part == "statement" and bool(finding.lines)


def _hunks(hunks: Sequence[Excerpt], cited: Collection[int] = ()) -> Iterator[Row]:
    path = ""
    for hunk in hunks[:MOST_HUNKS]:
        yield _text((hunk.path, "bold")) if hunk.path != path else DocumentLine(line(("     ⋯", "faint")))
        yield from _lines(hunk, cited)
        path = hunk.path
    if more := len(hunks[MOST_HUNKS:]):
        yield _text((f"and {count(more, 'more hunk')}", "dim"))


def _lines(excerpt: Excerpt, cited: Collection[int] = ()) -> Iterator[Row]:
    for row in excerpt.lines[:MOST_CODE_LINES]:
        yield partial(code_line, excerpt.path, row.number, row.text, row.source in cited)
    if more := len(excerpt.lines[MOST_CODE_LINES:]):
        yield _text((f"     and {count(more, 'more line')}", "dim"))


def _label(text: str) -> DocumentLine:
    return DocumentLine(line((text, "teal")))


def _text(part: Part | Line) -> DocumentLine:
    return DocumentLine(line(part), line("  "))


def _code(text: str, language: str) -> DocumentLine:
    return DocumentLine(syntax.highlighted(text, language), line("  "))
