"""The modules that call a change's code, and the test files that would notice damage to them."""

import posixpath
from collections.abc import Collection, Iterator
from itertools import islice

from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.analysis.references import References
from swestream_tui.domain.change import Role
from swestream_tui.ecosystems.roles import language_of

MOST_MODULES = 25
"""Each module costs a search of the repository."""


def callers(change: ParsedChange, references: References) -> list[str]:
    users = (user for source in change.sources for user in references.users(source.path))
    return list(dict.fromkeys(islice(filter(references.is_product, users), MOST_MODULES)))


def suite_members_using(module: str, references: References, suite: Collection[str]) -> Iterator[str]:
    """The test files, or test packages, that use a module."""
    for user in references.users(module):
        if references.role(user) is Role.TEST and (member := _member(user, suite)):
            yield member


def guards_of_callers(
    change: ParsedChange, references: References, suite: Collection[str], running: Collection[str]
) -> list[str]:
    """What must be added to the `running` members of the suite, so that each caller with tests has one that is run."""
    added: list[str] = []
    for module in callers(change, references):
        members = list(suite_members_using(module, references, suite))
        if members and {*running, *added}.isdisjoint(members):
            added.append(members[0])
    return added


def _member(path: str, suite: Collection[str]) -> str | None:
    """The name under which a suite holds a test file: its path, or the import path of its folder's package."""
    if path in suite:
        return path
    folder = posixpath.dirname(path)
    packages = (name for name in suite if not language_of(name) and (name.endswith(f"/{folder}") or not folder))
    return min(packages, key=len, default=None)
