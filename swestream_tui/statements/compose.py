"""A statement made by rule: people's account of the problem, examples that were run, and the names that tests need."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.checks import coverage, sufficiency
from swestream_tui.checks.fairness import gives
from swestream_tui.checks.sufficiency import INTERFACE, is_subject, words_of
from swestream_tui.domain.behaviour import NOT_TOLD, Behaviour
from swestream_tui.domain.change import PassageKind
from swestream_tui.domain.evidence import Evidence, Need
from swestream_tui.domain.task import Statement, Task, ValidatedChange
from swestream_tui.statements import examples
from swestream_tui.statements.behaviours import Behaviours, Group
from swestream_tui.statements.cleaning import only_of_use
from swestream_tui.statements.history import Account

EXAMPLES = "examples"
"""Among the origins of a statement."""
LEAST_SHARE = 1 / 3
"""Of a change's F2P tests. Where fewer can be told, the rest would not be the same task, so none is dropped."""
_AFTER_THE_FIX = re.compile(r"\b(?:now|no longer|again)\b")


@dataclass(frozen=True)
class Material:
    """All that a statement is made from."""

    validated: ValidatedChange
    evidence: Evidence
    account: Account
    behaviours: Behaviours
    changed_names: Collection[str] = ()
    """The public functions that the fix changes. A title may name one that an example calls."""
    project_names: Collection[str] = ()
    """The calls of the examples that the project's own code declares, as against the language or the tests."""
    unfair_p2p: Mapping[str, Collection[str]] = field(default_factory=dict)
    """The P2P tests that a right solution might fail, by the cause."""


def compose(material: Material) -> Task:
    """The task with a statement made by rule, and without the F2P tests that the statement cannot tell of."""
    account, groups = material.account, material.behaviours.groups
    needed = [group for group in groups if not _is_told(material, group)]
    paragraphs, kinds = list(account.paragraphs), account.kinds
    if needed and PassageKind.ISSUE not in account.kinds:
        paragraphs = _beside_examples(account, needed)
        kinds = account.kinds if paragraphs else ()
        first = " ".join("".join(paragraphs[:1]).split()).removesuffix(".")
        if re.match(r"Fix|Add", first) and is_subject(first) and ". " not in first:
            paragraphs[0] = first
        elif not (account.has_title and paragraphs[:1] == [account.paragraphs[0]]):
            paragraphs.insert(0, examples.title(needed, material.changed_names, material.project_names))
    text = "\n\n".join(filter(None, [*paragraphs, examples.section(needed, "".join(paragraphs[:1]))]))
    origin = ", ".join([*kinds, EXAMPLES] if needed else kinds) or "nothing"
    statement = Statement(with_interface(text, material.evidence.needs), origin, "", original=not needed)
    return with_statement(material, statement)


def with_statement(material: Material, statement: Statement) -> Task:
    """The task with a statement from any author, which is given the behaviours that it is checked against.

    Tests that have no example leave the F2P list. Only where no test has one do words suffice. A person's statement
    loses no test: it is for them to decide.
    """
    validated, behaviours = material.validated, material.behaviours
    shown = tuple(group.behaviour for group in behaviours.groups)
    statement = replace(statement, basis=validated.validation.basis, behaviours=(*shown, *behaviours.unshown))
    task = Task(
        validated.candidate, validated.change, validated.environment, validated.suite, validated.validation, statement
    )
    for cause, tests in material.unfair_p2p.items():
        if tests and not statement.by_person and set(task.validation.lists.p2p) - set(tests):
            task = task.with_lists(task.validation.lists.without(tests, cause))
            statement = task.statement
    by_issue = _is_enough_issue(material)
    stated = [each for each in behaviours.unshown if (by_issue or not shown) and coverage.states(statement.text, each)]
    lost = [each for each in behaviours.unshown if each not in stated]
    told = _count_tests([*shown, *stated])
    if statement.by_person or not lost:
        return task
    if told < LEAST_SHARE * (told + len(lost)):
        blocked = [replace(each, obstacle=each.obstacle or "too few of the tests can be shown") for each in lost]
        return replace(task, statement=replace(statement, behaviours=(*shown, *stated, *(blocked if shown else lost))))
    task = replace(task, statement=replace(statement, behaviours=(*shown, *stated)))
    lists = task.validation.lists
    for each in lost:
        lists = lists.without(each.tests, f"{NOT_TOLD}: {each.obstacle}" if each.obstacle else NOT_TOLD)
    return task.with_lists(lists)


def with_examples(text: str, groups: Sequence[Group], draft: str = "") -> str:
    """Adds to a rewritten text the examples of its draft, and those of the behaviours that it does not show itself."""
    account, heading, interface = text.partition(INTERFACE)
    wanted = (
        each for each in groups if each.behaviour.has_example_in(draft) or not coverage.shows(text, each.behaviour)
    )
    lacking = [group for group in wanted if not group.behaviour.has_example_in(text)]
    parts = [account.rstrip(), examples.section(lacking), heading + interface]
    return "\n\n".join(filter(None, parts)) if lacking else text


def with_interface(text: str, needs: Sequence[Need]) -> str:
    """A declaration is given even if the text names it, since a name does not say where it goes or what it takes."""
    words = examples.HEADING.split(text)[0]  # An example may hold only the part of a message that it checks.
    lacking = [need for need in needs if not gives(words if need.kind == "message" else text, need)]
    wanted = (need for need in needs if need.public and (need.kind == "declaration" or need in lacking))
    lines = dict.fromkeys(need.line for need in wanted if f"- {need.line}" not in text)
    if not lines:
        return text
    intro = "Use these names and texts exactly. The parts of a text that vary are shown as placeholders."
    intro = intro if any(need.kind == "message" and need.line in lines for need in needs) else "Use these exactly."
    if INTERFACE in text:  # A writer made the section, and left these out.
        return "\n".join([text, *(f"- {line}" for line in lines)])
    return "\n\n".join(filter(None, [text, INTERFACE, intro, "\n".join(f"- {line}" for line in lines)]))


def _is_enough_issue(material: Material) -> bool:
    return material.account.kinds == (PassageKind.ISSUE,) and _says_enough(material)


def _says_enough(material: Material) -> bool:
    return sufficiency.judge(material.account.text, material.evidence.subjects, material.validated.change, ()).passed


def _is_told(material: Material, group: Group) -> bool:
    """Whether people's words make an example needless.

    They do if they give its call and values. An issue may also just state the behaviour, if it names the error too.
    """
    text, behaviour, failure = material.account.text, group.behaviour, group.shown[0].failure
    if not _says_enough(material):
        return False
    is_named = bool(behaviour.words) and 3 * len(words_of(text).intersection(behaviour.words)) >= 2 * len(
        behaviour.words
    )
    is_plain = len(group.shown) == 1 and failure.error in text
    return coverage.shows(text, behaviour) or (_is_enough_issue(material) and is_named and is_plain)


def _beside_examples(account: Account, groups: Sequence[Group]) -> list[str]:
    """What names a symptom or a feature of the examples. Later commit subjects only tell the steps of the work."""
    cuts = [example.cut for group in groups for example in group.shown]
    topic = words_of(
        " ".join([*(group.title for group in groups), *(text for cut in cuts for text in (*cut.context, cut.body))])
    )
    later = [each for each in account.paragraphs[1:] if not is_subject(each) or PassageKind.CHANGELOG in account.kinds]
    of_use = map(only_of_use, (*account.paragraphs[:1], *later))
    return [_as_wish(each) for each in of_use if not topic.isdisjoint(words_of(each))]


def _as_wish(paragraph: str) -> str:
    """A release note says that something "now" works, which in a statement would read as if nothing were to do."""
    paragraph = re.sub(r"^(Fix|Add)e[ds]\b|^(Add)s\b", r"\1\2", paragraph)
    is_note = _AFTER_THE_FIX.search(paragraph) and not is_subject(paragraph) and " should " not in paragraph
    return f"Once this is done:\n\n{paragraph}" if is_note else paragraph


def _count_tests(behaviours: Sequence[Behaviour]) -> int:
    """The tests as their authors count them, with all the cases of one as one."""
    return len({test.partition("[")[0] for each in behaviours for test in each.tests})
