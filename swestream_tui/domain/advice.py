"""The cause behind a lost candidate's reason, and what a user can change to win it back."""

import re
from dataclasses import dataclass, replace

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.cause import Lack, cause_in
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.text import one_line

RECIPE, MODEL = "recipes", "model"


@dataclass(frozen=True)
class Remedy:
    cause: str
    """The same for all candidates that one change would win back."""
    action: str
    stage: StageName | None = None
    """Where they must begin again once the change is made. None means where each one stopped."""
    setting: str = ""
    """What to edit in swestream.toml: `section.key`, `RECIPE` or `MODEL`. It is empty if no setting helps."""


_ACTIONS = {Lack.SERVER: "declare a service, or start one in the command", Lack.HOST: "do without it"}
_IN_A_RECIPE = (
    (r"^(?:not tried, .*? alike: )?(the tests need a server[^:]*)", "{}", _ACTIONS[Lack.SERVER]),
    (r"^(?:not tried, .*? alike: )?(the (?:tests need the|build needs) [^:]+)", "{}", _ACTIONS[Lack.HOST]),
    (r"(\w+ did not come up on port \d+)", "{}", "mend the service"),
    (r"\b(the (?:Python module|package|program|header|library) \S+ is missing)", "{}", "install it"),
    (
        r"(?:are skipped here, such as .*?|the tests skip): (.+?)(?:; a recipe| \(after \d+ attempts|$)",
        "the tests skip: {}",
        "give them what they ask for",
    ),
)
"""Signs in a reason's text, with the cause that each shows and what a recipe must do about it."""

_LIMIT = re.compile(
    r"\bselect\.max_(?:source_files|source_lines|total_lines)|\btests\.run_minutes"
    rf"|\b(?:{'|'.join(StageName)})\.timeout_minutes"
)
_RECIPE_OR_MODEL = ("mend it in a recipe, or set a model", StageName.ENVIRONMENT, RECIPE)
_BY_CODE = {
    Reason.NO_TESTS: Remedy("the change has no tests", "set a model, which writes them", StageName.SELECT, MODEL),
    Reason.OVERSIZED: Remedy("the change is too large", "nothing: no setting lifts this limit", StageName.SELECT),
    Reason.INCOMPLETE_TREE: Remedy("the clone lacks files", "complete the clone and add it again", StageName.SELECT),
    Reason.NO_ENVIRONMENT: Remedy("no recipe builds", *_RECIPE_OR_MODEL),
    Reason.TESTS_BROKEN: Remedy("the tests fail after the fix", *_RECIPE_OR_MODEL),
    Reason.NO_F2P: Remedy("no test shows the fix", "set a model, which writes one", StageName.TESTS, MODEL),
    Reason.TIMED_OUT: Remedy("the tests take too long", "raise tests.run_minutes", None, "tests.run_minutes"),
    Reason.OUT_OF_MEMORY: Remedy("out of memory", "raise sandbox.max_memory", None, "sandbox.max_memory"),
    Reason.OUT_OF_STORAGE: Remedy("out of storage", "raise sandbox.storage", None, "sandbox.storage"),
}
MENDABLE = tuple(_BY_CODE)


def remedy_for(code: Reason, reason: str) -> Remedy:
    """`code` is one of `MENDABLE`."""
    if code in (Reason.NO_ENVIRONMENT, Reason.TESTS_BROKEN) and (found := _diagnosed(reason)):
        return Remedy(found[0], f"{found[1]}, in a recipe", StageName.ENVIRONMENT, RECIPE)
    if code in (Reason.OVERSIZED, Reason.TIMED_OUT) and (named := _LIMIT.search(reason)):
        return replace(_BY_CODE[code], action=f"raise {named[0]}", setting=named[0])
    return _BY_CODE[code]


def shared_cause(code: Reason, reason: str) -> str:
    """What a rejection at the environment or tests stage would have in common with the repository's next one.

    It is empty where the fault is the change's own.
    """
    if code not in (Reason.NO_ENVIRONMENT, Reason.TESTS_BROKEN, Reason.TIMED_OUT, Reason.OUT_OF_STORAGE):
        return ""
    found = _diagnosed(reason)
    return found[0] if found else reason


def _diagnosed(reason: str) -> tuple[str, str] | None:
    """The cause that a reason's text shows, and what a recipe must do about it."""
    for sign, words, action in _IN_A_RECIPE:
        if found := re.search(sign, reason):
            return words.format(one_line(found[1], 100)), action
    cause = cause_in(reason)
    return (str(cause), _ACTIONS.get(cause.lack, "install it")) if cause else None
