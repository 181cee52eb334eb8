"""Telling the packages of a workspace that the tests need from those that only show or measure the product."""

import posixpath
import re

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.node import layout, packages
from swestream_tui.ecosystems.node.packages import Package

_SHOWS = re.compile(
    r"(^|[/_-])(docs?|documentation|(web)?site|www|examples?|demos?|playgrounds?|sandbox|storybook|bench(marks?)?"
    r"|templates?|e2e)(/|$)"
)


def idle(subject: ChangeInRepo, root: Package) -> list[Package]:
    """The packages whose dependencies need not be installed. A documentation site alone may double an install."""
    members = root.members[1:]
    changed = subject.change.paths(Role.TEST) + subject.change.paths(Role.SOURCE)
    tests = [path for path in root.snapshot.paths if members and layout.is_code(path) and layout.is_test_path(path)]

    def is_aside(member: Package) -> bool:
        is_untested = member.manifest.get("private") and not any(map(member.holds, tests))
        return bool(is_untested or _SHOWS.search(posixpath.relpath(member.folder, root.folder)))

    needed = [root, *(member for member in members if any(map(member.holds, changed)) or not is_aside(member))]
    for package in needed:
        wanted = package.strings(*packages.GROUPS, "peerDependencies")
        linked = {packages.join(package.folder, at.partition(":")[2]) for at in wanted.values() if ":" in at}
        needed += [one for one in members if (one.name in wanted or one.folder in linked) and one not in needed]
    return [member for member in members if member not in needed]
