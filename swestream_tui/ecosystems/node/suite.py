"""The project's whole suite, as far as the image for a change can run it."""

from collections.abc import Iterator
from dataclasses import replace

from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.node import builds, layout, packages, runners, syntax, workspaces
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.node.settings import Settings

_DRIVERS = {"@playwright/test", "cypress", "@wdio/globals", "testcafe", "puppeteer"}
"""They drive a whole application, which has to be built and served first."""


def is_test_by_settings(snapshot: Snapshot, path: str) -> bool:
    """Whether the runner's settings make a test of a file whose path does not."""
    if not layout.only_declares_tests(path, snapshot.read(path)) or not (around := packages.owners(snapshot, path)):
        return False
    job = runners.invocation(snapshot, path, around[-1])
    return job is not None and path in Settings(around[-1], job).tests()


def test_files(subject: ChangeInRepo, root: Package, chosen: list[Invocation]) -> list[str]:
    """`chosen` holds the runners of the change's own tests, for which the image was made."""
    read, idle = subject.merged.read, workspaces.idle(subject, root)
    found = set(usual_tests(root))
    for job in {replace(job, env=()) for job in chosen}:
        found.update(Settings(root, job).tests())
    # Other runners get a Node.js that may be too old for node:test's reporters.
    has_node_test = any(job.runner == "node:test" for job in chosen)
    has_browser = any(job.in_browser for job in chosen)
    drives = not _DRIVERS.isdisjoint(root.strings(*packages.GROUPS))

    def is_run(path: str) -> bool:
        job = runners.invocation(subject.merged, path, root)
        if not job or _DRIVERS.intersection(syntax.imports(read(path))) or (drives and "/e2e/" in f"/{path}"):
            return False
        if job.in_browser and job.runner != "karma" and not has_browser:
            return False
        return is_named(root, job, path) and (has_node_test or job.runner != "node:test")

    return sorted(path for path in found if not any(member.holds(path) for member in idle) and is_run(path))


def usual_tests(root: Package) -> Iterator[str]:
    """The files that are tests by their paths."""
    paths = (path for path in root.snapshot.paths if root.holds(path) and layout.is_test_path(path))
    return (path for path in paths if layout.is_code(path) and layout.is_test_file(path, root.snapshot.read(path)))


def is_named(root: Package, job: Invocation, path: str) -> bool:
    """Whether the script that starts a runner leaves this file in."""
    return not job.places or job.covers(builds.compiled(root, job, path))


def karmas(root: Package) -> list[Invocation]:
    """The ways in which Karma is started for the tests that no other runner takes."""
    if not any("karma" in member.strings(*packages.GROUPS) for member in root.members):
        return []
    jobs = ((runners.invocation(root.snapshot, path, root), path) for path in usual_tests(root))
    return list(dict.fromkeys(job for job, path in jobs if job and job.runner == "karma" and job.covers(path)))
