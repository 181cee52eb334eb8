"""What bears on whether a task is fair and its reward sound, as a list that starts with the doubts about it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from swestream_tui.domain.behaviour import Behaviour
from swestream_tui.domain.candidate import StageName, State
from swestream_tui.domain.evidence import ControlResult, Evidence
from swestream_tui.domain.excerpts import body_of, title_of
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.rollout import Rollout, basis_of
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count, one_line
from swestream_tui.store.views.cases import Case
from swestream_tui.ui.desk.patches import TriedPatch

MOST_BEHAVIOURS = 30
BAD, DOUBTFUL, GOOD, UNKNOWN = ("✗", "bold bad"), ("!", "bold warn"), ("✓", "ok"), ("·", "dim")

Offer = tuple[str, str]
"""A key, and what it would do about a point."""
ACCEPT, ACCEPT_ANYWAY, REJECT = ("a", "accept"), ("a", "accept as it is"), ("x", "reject")
EDIT, EXAMPLE, PATCH = ("e", "edit"), ("i", "add its example"), ("p", "try a patch")
IN_WORDS = ("e", "tell it in words")


class Kind(Enum):
    DOUBT = auto()
    VERDICT = auto()
    PATCH = auto()
    BEHAVIOUR = auto()
    FIX = auto()
    CONTROLS = auto()
    MUTANTS = auto()
    SOLVERS = auto()
    CHECKS = auto()


@dataclass(frozen=True)
class Point:
    kind: Kind
    name: str
    look: tuple[str, str]
    summary: str
    offers: tuple[Offer, ...] = ()
    """The likeliest first."""
    finding: Finding | None = None
    tests: tuple[str, ...] = ()
    """The listed tests that it is about."""
    behaviour: Behaviour | None = None

    def cited(self, part: str, statement: str) -> Sequence[int]:
        """The lines of `statement`, `fix` or `tests` that it is about, from 1."""
        if self.finding:
            return self.finding.lines if self.finding.part == part else ()
        example = self.behaviour.example if self.behaviour else ""
        if part != "statement" or not example or example not in statement:
            return ()
        first = statement.count("\n", 0, statement.index(example)) + 1
        return range(first, first + example.count("\n") + 1)


def points_of(case: Case, tried: TriedPatch | None) -> list[Point]:
    review, task = case.dossier.review, case.task
    # Mending the statement is wasted on a task whose reward is unsound.
    failed = sorted(review.failed, key=lambda each: not (each.fatal or each.check == Check.CONTROLS)) if review else []
    points = [_doubt(case, finding) for finding in failed]
    points = points or [_verdict(case)]
    if tried:
        look = UNKNOWN if tried.grade is None else GOOD if tried.grade.resolved else DOUBTFUL
        points.append(Point(Kind.PATCH, "your patch", look, tried.summary, (("p", "try another"), ACCEPT, REJECT)))
    if task:
        untold = {test for point in points for test in point.tests}
        points += _behaviours(task, untold)
        files = list(files_of(task.change.fix))
        fix = f"{count(sum(len(file.hunks) for file in files), 'hunk')} in {count(len(files), 'file')}"
        points.append(Point(Kind.FIX, "fix", UNKNOWN, fix, (PATCH, ("@", "a shell after the fix"))))
        points += [_controls(task.evidence or Evidence()), _mutants(case), _solvers(case)]
    if passed := [finding for finding in review.findings if finding.passed] if review else []:
        points.append(Point(Kind.CHECKS, "checks", GOOD, f"{len(passed):,} passed", (ACCEPT, REJECT)))
    return points


def current_rollouts(case: Case) -> list[Rollout]:
    """Those of the task as it now stands."""
    basis = basis_of(case.task.spec) if case.task and case.rollouts else ""
    return [rollout for rollout in case.rollouts if rollout.basis == basis]


def _doubt(case: Case, finding: Finding) -> Point:
    f2p = case.dossier.validation.lists.f2p if case.dossier.validation else ()
    named = finding.tests or sorted((test for test in f2p if test in finding.message), key=len)[-1:]
    tests = tuple(test for test in named if test in f2p)
    behaviours = (case.dossier.statement and case.dossier.statement.behaviours) or ()
    was_cut = any(each.example and set(each.tests) & set(tests) for each in behaviours)
    has_code = bool(tests and case.task and body_of(tests[0], case.task.test_patch))
    adding = (EXAMPLE,) if was_cut else (IN_WORDS, ("i", "add its code")) if has_code else (IN_WORDS,)
    offers = _settling(finding, tests, _drop(tests, f2p), adding)
    return Point(Kind.DOUBT, finding.check.replace("_", " "), BAD, finding.message, offers, finding, tests)


def _settling(
    finding: Finding, tests: tuple[str, ...], drop: tuple[Offer, ...], adding: tuple[Offer, ...]
) -> tuple[Offer, ...]:
    """`drop` and `adding` are the ways to take the tests out, and to tell of them."""
    if finding.fatal:
        return REJECT, ("b", "send it back")
    match finding.check:
        case Check.STATEMENT_LEAK:
            return ("e", "edit the line out"), ACCEPT_ANYWAY, REJECT
        case Check.FAIRNESS if tests and finding.stage is StageName.TESTS:  # No example could tell of them.
            return *drop, REJECT, IN_WORDS, ACCEPT_ANYWAY
        case Check.FAIRNESS if tests:
            return *adding, *drop, ACCEPT_ANYWAY, REJECT
        case Check.FAIRNESS if finding.stage is StageName.TESTS:
            return REJECT, ("e", "name it in the statement")
        case Check.FAIRNESS:
            return ("e", "name it in the statement"), ACCEPT_ANYWAY, REJECT
        case Check.SUFFICIENCY:
            return ("e", "say more"), ("i", "add an example"), ACCEPT_ANYWAY, REJECT
        case Check.CONTROLS | Check.STRENGTH:
            return REJECT, PATCH, ACCEPT_ANYWAY
        case Check.VERIFY:
            return ("b", "send it back to be validated again"), REJECT
    return (EDIT, ACCEPT_ANYWAY, REJECT) if finding.stage is StageName.DESCRIBE else (ACCEPT_ANYWAY, REJECT, EDIT)


def _drop(tests: tuple[str, ...], f2p: tuple[str, ...]) -> tuple[Offer, ...]:
    if not 0 < len(tests) < len(f2p):
        return ()
    return (("D", "drop the test" if len(tests) == 1 else f"drop its {len(tests):,} tests"),)


def _verdict(case: Case) -> Point:
    candidate, decidable = case.candidate, case.task and case.dossier.review
    if not candidate.state.is_final:
        return Point(Kind.VERDICT, "no verdict", UNKNOWN, f"It is {candidate.state} at {candidate.stage}.")
    if candidate.state is State.ACCEPTED or (decidable and candidate.code is Reason.BY_PERSON):
        return Point(Kind.VERDICT, "no doubt", GOOD, "It passed every check.", (ACCEPT, REJECT, EDIT, PATCH))
    offers = (ACCEPT, REJECT, EDIT) if decidable else (*([EDIT] if case.task else []), ("b", "send it back"), REJECT)
    look = DOUBTFUL if candidate.state is State.HELD else BAD
    return Point(Kind.VERDICT, candidate.code.replace("_", " "), look, candidate.reason, offers)


def _behaviours(task: Task, untold: set[str]) -> Iterator[Point]:
    f2p, listed = task.validation.lists.f2p, set(task.validation.lists.f2p)
    known = list(task.statement.behaviours or ())
    covered = {test for behaviour in known for test in behaviour.tests}
    known = [
        each for each in (*known, Behaviour(tuple(t for t in f2p if t not in covered))) if listed & set(each.tests)
    ]
    if rest := known[MOST_BEHAVIOURS:]:
        known[MOST_BEHAVIOURS:] = [Behaviour(tuple(test for each in rest for test in each.tests))]
    for number, behaviour in enumerate(known, 1):
        tests = tuple(test for test in behaviour.tests if test in listed)
        shown = behaviour.has_example_in(task.statement.text)
        if shown:
            look, told = GOOD, "shown by its example"
        elif untold.intersection(tests):
            look, told = DOUBTFUL, "not told"
        else:
            look, told = UNKNOWN, "left to the words"
        more = f" and {len(tests) - 1:,} more" if tests[1:] else ""
        offers = (*([] if shown or behaviour.obstacle else [EXAMPLE]), *_drop(tests, f2p), EDIT, ACCEPT, REJECT)
        summary = f"{told}: {one_line(title_of(tests[0]), 100)}{more}"
        yield Point(Kind.BEHAVIOUR, f"behaviour {number}", look, summary, offers, tests=tests, behaviour=behaviour)


def _controls(evidence: Evidence) -> Point:
    results = Counter(control.result for control in evidence.controls.tried) if evidence.controls else Counter()
    look = BAD if results[ControlResult.EARNED] else GOOD if results else UNKNOWN
    words = {ControlResult.EARNED: "earned the reward"}
    summary = ", ".join(f"{results[each]} {words.get(each, each)}" for each in ControlResult if results[each])
    return Point(Kind.CONTROLS, "controls", look, summary or "none was run", (PATCH, REJECT))


def _mutants(case: Case) -> Point:
    strength, review = case.dossier.evidence and case.dossier.evidence.strength, case.dossier.review
    if not strength:
        return Point(Kind.MUTANTS, "mutants", UNKNOWN, "none was tried", (PATCH,))
    finding = next((each for each in review.findings if each.check == Check.STRENGTH), None) if review else None
    survive, tried = len(strength.unnoticed) + len(strength.survivors), strength.tried + strength.mutants
    summary = f"{survive or 'none'} of {count(tried, 'wrong solution')} passed the tests"
    return Point(Kind.MUTANTS, "mutants", DOUBTFUL if survive else GOOD, summary, (PATCH, REJECT), finding)


def _solvers(case: Case) -> Point:
    graded = [rollout for rollout in current_rollouts(case) if rollout.finished]
    resolved = sum(rollout.resolved for rollout in graded)
    summary = f"{resolved:,} of {count(len(graded), 'attempt')} resolved it" if graded else "none has tried it"
    return Point(Kind.SOLVERS, "solvers", GOOD if resolved else DOUBTFUL if graded else UNKNOWN, summary, (PATCH,))
