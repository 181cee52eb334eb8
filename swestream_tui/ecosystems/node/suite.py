"""The project's whole suite, as far as the image for a change can run it."""

from dataclasses import replace

from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.node import builds, layout, packages, runners, syntax
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.node.runners import Invocation
from swestream_tui.ecosystems.node.settings import Settings

_NEED_A_BROWSER = {"@playwright/test", "cypress", "@wdio/globals", "testcafe"}


def is_test_by_settings(snapshot: Snapshot, path: str) -> bool:
    """Whether the runner's settings make a test of a file whose path does not."""
    if not layout.only_declares_tests(path, snapshot.read(path)) or not (around := packages.owners(snapshot, path)):
        return False
    job = runners.invocation(snapshot, path, around[-1])
    return job is not None and path in Settings(around[-1], job).tests()


def test_files(subject: ChangeInRepo, root: Package, chosen: list[Invocation]) -> list[str]:
    """`chosen` holds the runners of the change's own tests, for which the image was made."""
    read = subject.merged.read
    usual = (path for path in subject.merged.paths if root.holds(path) and layout.is_test_path(path))
    found = {path for path in usual if layout.is_code(path) and layout.is_test_file(path, read(path))}
    for job in {replace(job, env=()) for job in chosen}:
        found.update(Settings(root, job).tests())
    # Other runners get a Node.js that may be too old for node:test's reporters.
    has_node_test = any(job.runner == "node:test" for job in chosen)

    def is_run(path: str) -> bool:
        job = runners.invocation(subject.merged, path, root)
        if not job or _NEED_A_BROWSER.intersection(syntax.imports(read(path))):
            return False
        is_named = not job.places or job.covers(builds.compiled(root, job, path))
        return is_named and (has_node_test or job.runner != "node:test")

    return sorted(filter(is_run, found))
