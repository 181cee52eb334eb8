"""The command that runs a change's tests."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from swestream_tui.domain.change import FileStatus, Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.helpers import COMPILE_CACHE, scripts
from swestream_tui.ecosystems.node import builds, karma, layout, packages, protection, runners, syntax
from swestream_tui.ecosystems.node.imports import Imported, Imports
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.node.selection import NodeTests
from swestream_tui.ecosystems.node.suite import is_named, test_files
from swestream_tui.ecosystems.protocol import Unsupported

# With `exec`, no shell stays behind in whose variables the tests could find $REPORT.
_COMMAND = (
    "CI=true npm_config_update_notifier=false pnpm_config_verify_deps_before_run=false"
    ' exec /usr/bin/python3 -I -B "$HELPERS/run.py"'
)
_HELPERS = (
    *("reader.py", "run.py", "tree.py", "job.py", "runners.py", "strategies.py", "filters.py", "results.py", "tap.py"),
    *("record.py", "record.cjs", "canary.cjs", "explain.cjs"),
)
_REPORTERS = {
    "jest": ("jest.cjs",),
    "vitest": ("vitest.mjs", "vitest-setup.mjs", "vitest-canary.cjs", "bundle.cjs"),
    "mocha": ("mocha.cjs", "mocha-events.cjs"),
    "jasmine": ("jasmine.cjs", "jasmine-last.cjs", "jasmine-events.cjs", "printer.cjs"),
    "karma": ("karma.cjs", "karma-page.cjs", "mocha-events.cjs", "jasmine-events.cjs", "printer.cjs", "bundle.cjs"),
    "node:test": ("node-test.cjs", "watch.cjs", "callers.cjs"),
    "tape": ("tape.cjs", "watch.cjs", "callers.cjs"),
    "tap": ("tap.cjs", "watch.cjs", "callers.cjs"),
    "ava": ("tap.cjs", "callers.cjs"),
}
_ONE_REALM = ("mocha", "karma")
"""Their files share one process or page."""
_SETTINGS_KEYS = ("name", "jest", "mocha", "ava", "tap", "babel", "postcss", "esm", "babelMacros")
"""A package can import itself by name, so with another name it could pose as the assertion library."""


Jobs = dict[Invocation, dict[str, str]]
"""Each runner's test files, with the path that each has once it is built."""


@dataclass(frozen=True)
class RunSteps:
    """What a test run must build and start."""

    jobs: Jobs
    build: list[tuple[str, str]]
    invocations: list[Invocation]
    """The jobs as the test script has them, with the places that it names."""

    @property
    def files(self) -> list[str]:
        return _files(self.jobs)


def work(subject: ChangeInRepo, root: Package) -> RunSteps:
    selection = NodeTests(subject, root, Imports(root))
    files = selection.own + selection.more()
    if not files:
        raise Unsupported("found no test file named *.test.* or *.spec.*, or in a folder named test or __tests__")
    jobs: Jobs = defaultdict(dict)
    invocations = []
    for path in files:
        if invocation := runners.invocation(subject.merged, path, root):
            job = replace(invocation, places=())
            # Starting a runner costs more than most files do, so a further file alone is no reason to.
            is_cheap = job in jobs and is_named(root, invocation, path)
            if path in selection.own or is_cheap or not any(subject.base.read(one) for one in _files(jobs)):
                jobs[job][path] = builds.compiled(root, invocation, path)
                invocations.append(invocation)
    if not jobs:
        raise Unsupported(f"found no runner for {files[0]}; the rules know {', '.join(sorted(runners.NAMES))}")
    return RunSteps(dict(jobs), _build(subject, root, jobs), list(dict.fromkeys(invocations)))


def suite(subject: ChangeInRepo) -> list[str]:
    root = packages.project(subject)
    return test_files(subject, root, work(subject, root).invocations)


def plan(subject: ChangeInRepo, more: Iterable[str] = ()) -> TestPlan:
    root = packages.project(subject)
    found = work(subject, root)
    further = _jobs(subject, root, sorted(set(more).difference(found.files)))
    merged = {job: found.jobs.get(job, {}) | further.get(job, {}) for job in (*found.jobs, *further)}
    # The further files get a process of their own, where they cannot disturb the change's tests.
    jobs = [(job, files) for job, files in merged.items() if job.runner not in _ONE_REALM]
    jobs += [(job, files) for job, files in (*found.jobs.items(), *further.items()) if job.runner in _ONE_REALM]
    files = _files(merged)
    protected = protection.protected(subject, root, dict.fromkeys([*found.invocations, *further]))
    spec = {
        # A solver cannot know what the tests need of the compiler, so a change to its settings comes with the tests.
        "settings": {
            path: subject.merged.read(path)
            for path in subject.change.paths(Role.MANIFEST)
            if re.search(layout.COMPILER_SETTINGS, path)
        },
        "removed": [
            file.path
            for file in subject.change.files
            if file.status is FileStatus.DELETED and re.search(layout.COMPILER_SETTINGS, file.path)
        ],
        "manifests": _manifests(subject, files),
        # The image has build tools only if the change's own tests need a build.
        "build": list(dict.fromkeys(found.build + _build(subject, root, further))) if found.build else [],
        "protected": protected,
        "hooks": protection.HOOKS,
        "jobs": [
            {"folder": job.folder, "runner": job.runner, "node": job.node, "flags": job.flags}
            | {"env": dict(job.env), "files": built, "browser": job.in_browser}
            for job, built in jobs
        ],
    }
    names = (*_HELPERS, *sorted({name for job in merged for name in _REPORTERS.get(job.runner, ())}))
    helpers = scripts("node", *names) | scripts("shared", "products.py") | {"plan.json": json.dumps(spec)}
    touched = _touched(subject, found.files)
    cache = COMPILE_CACHE if found.build or any(job.runner == "jest" for job in merged) else ""
    return TestPlan(_COMMAND, helpers, protected, touched, files=tuple(files), unprivileged=True, compile_cache=cache)


def _jobs(subject: ChangeInRepo, root: Package, paths: list[str]) -> Jobs:
    jobs: Jobs = defaultdict(dict)
    for path in paths:
        if invocation := runners.invocation(subject.merged, path, root):
            jobs[replace(invocation, places=())][path] = builds.compiled(root, invocation, path)
    return dict(jobs)


def imported(root: Package, jobs: Jobs) -> Imported:
    """What the tests import. Only Karma's own jobs get the aliases in its settings."""
    found = Imported()
    for job, files in jobs.items():
        one = Imports(root, karma.texts(root, job).values() if job.runner == "karma" else ()).reach(files)
        found = Imported(found.files | one.files, found.unbuilt | one.unbuilt, found.packages | one.packages)
    return found


def _build(subject: ChangeInRepo, root: Package, jobs: Jobs) -> list[tuple[str, str]]:
    reach = imported(root, jobs)
    reach.unbuilt.update(job.folder for job, built in jobs.items() if list(built) != list(built.values()))
    return builds.steps(root, Package(subject.base, root.folder), reach, subject.change.paths(Role.SOURCE))


def _files(jobs: Jobs) -> list[str]:
    return sorted(file for files in jobs.values() for file in files)


def _manifests(subject: ChangeInRepo, files: list[str]) -> dict[str, packages.Json]:
    """What each package.json around the tests must say, whatever the solver has made of the rest of it."""
    folders = sorted({folder for file in files for folder in packages.upwards(posixpath.dirname(file) or ".")})
    manifests = {folder: Package(subject.merged, folder).manifest for folder in folders}
    return {
        packages.join(folder, "package.json"): {key: manifest.get(key) for key in _SETTINGS_KEYS}
        for folder, manifest in manifests.items()
    }


def _touched(subject: ChangeInRepo, files: list[str]) -> tuple[str, ...]:
    touched = []
    for path in set(files).intersection(subject.change.paths(Role.TEST)):
        # A test whose title alone is new is missing on base, which makes it F2P as well.
        old = {(titles, tuple(body)) for titles, body in syntax.tests(subject.base.read(path))}
        new = (titles for titles, body in syntax.tests(subject.merged.read(path)) if (titles, tuple(body)) not in old)
        touched += [f"{path}::{' > '.join(titles)}" for titles in new]
    return tuple(sorted(set(touched)))
