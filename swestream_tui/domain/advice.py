"""The cause behind a lost candidate's reason, and what a user can change to win it back."""

import re
from dataclasses import dataclass

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.text import one_line


@dataclass(frozen=True)
class Remedy:
    cause: str
    """The same for all candidates that one change would win back."""
    action: str
    stage: StageName | None = None
    """Where they must begin again once the change is made. None means where each one stopped."""


_IN_A_RECIPE = (
    (r"No module named '?([\w-]+)", "the Python module {} is missing", "install it"),
    (r"Cannot find (?:module|package) '([^'./][^']*)", "the package {} is missing", "install it"),
    (r"([\w.+-]+): (?:command )?not found", "the program {} is missing", "install it"),
    (r"([\w/.-]+\.h(?:pp)?): No such file", "the header {} is missing", "install its library"),
    (r"are skipped here, such as .*?: (.+?)(?:; a recipe|$)", "the tests skip: {}", "give them what they ask for"),
    (r"(?i)(connection refused|ECONNREFUSED)", "the tests need a server", "start it in the runner's command"),
)
"""Signs in a reason's text, with the cause that each shows and what a recipe must do about it."""

_BY_CODE = {
    Reason.NO_TESTS: Remedy("the change has no tests", "set a model, which writes them", StageName.SELECT),
    Reason.OVERSIZED: Remedy("the change is too large", "raise the select.max_* limit it names", StageName.SELECT),
    Reason.INCOMPLETE_TREE: Remedy("the clone lacks files", "complete the clone and add it again", StageName.SELECT),
    Reason.NO_ENVIRONMENT: Remedy("no recipe builds", "give a recipe, or set a model", StageName.ENVIRONMENT),
    Reason.TESTS_BROKEN: Remedy("the tests fail after the fix", "give a recipe, or set a model", StageName.ENVIRONMENT),
    Reason.NO_F2P: Remedy("no test shows the fix", "set a model, which writes one", StageName.TESTS),
    Reason.TIMED_OUT: Remedy("the tests take too long", "raise the time limit it names"),
    Reason.OUT_OF_MEMORY: Remedy("out of memory", "raise sandbox.max_memory"),
    Reason.OUT_OF_STORAGE: Remedy("out of storage", "raise sandbox.storage"),
}
MENDABLE = tuple(_BY_CODE)


def remedy_for(code: Reason, reason: str) -> Remedy:
    """`code` is one of `MENDABLE`."""
    if code in (Reason.NO_ENVIRONMENT, Reason.TESTS_BROKEN):
        for sign, cause, action in _IN_A_RECIPE:
            if found := re.search(sign, reason):
                return Remedy(cause.format(one_line(found[1], 100)), f"{action}, in a recipe", StageName.ENVIRONMENT)
    return _BY_CODE[code]
