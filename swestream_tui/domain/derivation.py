"""Which stage makes each part of a dossier and from what, and so which parts a revision makes stale."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.task import Dossier

BY_PERSON = "a person dropped it"
OUTPUTS = {
    StageName.SELECT: ("change",),
    StageName.ENVIRONMENT: ("environment",),
    StageName.TESTS: ("suite", "trial"),
    StageName.VALIDATE: ("validation",),
    StageName.DESCRIBE: ("statement",),
    StageName.REVIEW: ("review",),
}
"""The parts that each stage makes."""

DERIVED_FROM = {
    "trial": ("change", "environment", "suite"),
    "validation": ("change", "environment", "suite", "trial"),
    "review": ("change", "environment", "suite", "validation", "statement"),
}
"""The parts that are evidence, in order, each with the parts that it is evidence about.

The other parts are proposals. One of those may outlive a revision, because it is tried again before it is believed.
"""


def without_stale(old: Dossier, new: Dossier, fresh: tuple[str, ...] = ()) -> Dossier:
    """Drops from `new` the evidence about any part that has changed since `old`. The `fresh` parts were just made."""
    for part, sources in DERIVED_FROM.items():
        if part not in fresh and any(getattr(old, source) != getattr(new, source) for source in sources):
            new = _without(new, [part])
    return new


def for_revision(dossier: Dossier, stage: StageName) -> Dossier:
    """Drops the test runs from this stage on, and what rests on them. The proposals stay for the stages to revise."""
    runs = [part for part in _outputs_from(stage) if part in ("trial", "validation")]
    return without_stale(dossier, _without(dossier, runs))


def for_fresh_start(dossier: Dossier, stage: StageName) -> Dossier:
    """Drops all that this stage and the later ones made, except a statement that a person wrote."""
    cleared = replace(_without(dossier, _outputs_from(stage)), feedback=None)
    return keeping_persons_work(dossier, cleared)


def keeping_persons_work(old: Dossier, new: Dossier) -> Dossier:
    """`new`, with the statement that a person wrote, their tags, and without the tests that they dropped."""
    new, theirs, now = replace(new, tags=old.tags, dropped_tests=old.dropped_tests), old.statement, new.statement
    if theirs and theirs.by_person and not (now and now.by_person and now.text == theirs.text):
        new = replace(new, statement=theirs)
    return without_tests(new, old.dropped_tests, BY_PERSON)


def without_tests(dossier: Dossier, tests: Collection[str], cause: str) -> Dossier:
    """Takes tests out of the lists. That needs no new runs, and the statement still covers the tests that remain."""
    old, statement = dossier.validation, dossier.statement
    if not (old and tests):
        return dossier
    new = replace(old, lists=old.lists.without(tests, cause))
    if statement and statement.basis == old.basis:
        statement = replace(statement, basis=new.basis)
    return replace(dossier, validation=new, statement=statement)


def _outputs_from(stage: StageName) -> list[str]:
    return [part for maker, parts in OUTPUTS.items() if maker.position >= stage.position for part in parts]


def _without(dossier: Dossier, parts: list[str]) -> Dossier:
    gone: dict[str, Any] = dict.fromkeys(parts)
    return replace(dossier, **gone)
