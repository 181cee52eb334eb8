"""The command that runs a change's tests."""

import json
import posixpath
import re
from collections import defaultdict
from dataclasses import dataclass, replace

from swestream_tui.domain.change import FileStatus, Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.helpers import scripts
from swestream_tui.ecosystems.node import builds, layout, packages, runners, syntax
from swestream_tui.ecosystems.node.imports import Imports
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.node.runners import Invocation
from swestream_tui.ecosystems.node.selection import NodeTests
from swestream_tui.ecosystems.protocol import Unsupported

_COMMAND = 'CI=true npm_config_update_notifier=false /usr/bin/python3 -I -B "$HELPERS/run.py"'
_HELPERS = ("reader.py", "run.py", "runners.py", "filters.py", "results.py", "tap.py")
_REPORTERS = {
    "jest": ("jest.cjs",),
    "mocha": ("mocha.cjs", "explain.cjs", "record.cjs"),
    "node:test": ("node-test.cjs", "explain.cjs"),
    "tape": ("tape.cjs", "explain.cjs", "record.cjs"),
    "tap": ("tap.cjs", "record.cjs"),
}
_PROTECTED = (
    layout.TEST_NAME,
    layout.TEST_FOLDER,
    layout.RUNNER_SETTINGS,
    layout.COMPILER_SETTINGS,
    r"(^|/)node_modules(/|$)",
    r"(^|/)\.npmrc$",
)
_HOLDS_SETTINGS = rf"{layout.RUNNER_SETTINGS}|vite\.config\.\w+$"
_SETUP = re.compile(
    r"""\b(?:setup\w+|globalSetup|testEnvironment|require|file)["']?(?::\s*(?=[^-\s])| |:)"""
    r"(\[[^]]*\]|(?:\s+- \S+)+|[^\s,]+)"
)
_SETTINGS_KEYS = ("name", "jest", "mocha", "ava", "tap", "babel")
"""A package can import itself by name, so with another name it could pose as the assertion library."""


@dataclass(frozen=True)
class Work:
    jobs: dict[Invocation, dict[str, str]]
    """Each runner's test files, with the path that each has once it is built."""
    build: list[tuple[str, str]]

    @property
    def files(self) -> list[str]:
        return _files(self.jobs)


def work(subject: ChangeInRepo, root: Package) -> Work:
    imports = Imports(root)
    selection = NodeTests(subject, root, imports)
    files = selection.own + selection.more()
    if not files:
        raise Unsupported("found no test file named *.test.* or *.spec.*, or in a folder named test or __tests__")
    jobs: dict[Invocation, dict[str, str]] = defaultdict(dict)
    for path in files:
        if invocation := runners.invocation(subject.merged, path, root):
            job = replace(invocation, places=())
            # Starting a runner costs more than most files do, so a further file alone is no reason to.
            if path in selection.own or job in jobs or not any(subject.base.read(one) for one in _files(jobs)):
                jobs[job][path] = builds.compiled(root, invocation, path)
    if not jobs:
        raise Unsupported(f"found no runner for {files[0]}; the rules know {', '.join(sorted(runners.NAMES))}")
    reach = imports.reach(_files(jobs))
    reach.unbuilt.update(job.folder for job, built in jobs.items() if list(built) != list(built.values()))
    base = Package(subject.base, root.folder)
    return Work(dict(jobs), builds.steps(root, base, reach, subject.change.paths(Role.SOURCE)))


def plan(subject: ChangeInRepo) -> TestPlan:
    found = work(subject, packages.project(subject))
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
        "manifests": _manifests(subject, found.files),
        "build": found.build,
        "jobs": [
            {"folder": job.folder, "runner": job.runner, "node": job.node, "flags": job.flags}
            | {"env": dict(job.env), "files": files}
            for job, files in found.jobs.items()
        ],
    }
    names = (*_HELPERS, *sorted({name for job in found.jobs for name in _REPORTERS.get(job.runner, ())}))
    helpers = scripts("node", *names) | {"plan.json": json.dumps(spec)}
    protected = (*_PROTECTED, *_preloaded(subject, found))
    return TestPlan(_COMMAND, helpers, protected, _touched(subject, found.files), files=tuple(found.files))


def _files(jobs: dict[Invocation, dict[str, str]]) -> list[str]:
    return sorted(file for files in jobs.values() for file in files)


def _manifests(subject: ChangeInRepo, files: list[str]) -> dict[str, packages.Json]:
    """What each package.json around the tests must say, whatever the solver has made of the rest of it."""
    folders = sorted({folder for file in files for folder in packages.upwards(posixpath.dirname(file) or ".")})
    manifests = {folder: Package(subject.merged, folder).manifest for folder in folders}
    return {
        packages.join(folder, "package.json"): {key: manifest.get(key) for key in _SETTINGS_KEYS}
        for folder, manifest in manifests.items()
    }


def _preloaded(subject: ChangeInRepo, found: Work) -> list[str]:
    """Patterns for the files that the runner loads before the tests, unless they are code that the fix mends."""
    named: set[str] = set()
    for job in found.jobs:
        files = (path for path in subject.merged.paths if (posixpath.dirname(path) or ".") == job.folder)
        texts = [subject.merged.read(path) for path in files if re.search(_HOLDS_SETTINGS, path)]
        texts.append(json.dumps(Package(subject.merged, job.folder).manifest.get(job.runner)))
        listed = " ".join(value for text in texts for value in _SETUP.findall(text)).replace("<rootDir>/", "")
        words = re.findall(r"[\w./-]+", " ".join((*job.node, *job.flags, listed)))
        named.update(packages.join(job.folder, word) for word in words)
    fixed = {file.path for file in subject.change.files}
    loaded = (path for path in subject.base.paths if named & {path, posixpath.splitext(path)[0]})
    return [f"^{re.escape(path)}$" for path in loaded if path not in fixed]


def _touched(subject: ChangeInRepo, files: list[str]) -> tuple[str, ...]:
    touched = []
    for path in set(files).intersection(subject.change.paths(Role.TEST)):
        # A test whose title alone is new is missing on base, which makes it F2P as well.
        old = {(titles, tuple(body)) for titles, body in syntax.tests(subject.base.read(path))}
        new = (titles for titles, body in syntax.tests(subject.merged.read(path)) if (titles, tuple(body)) not in old)
        touched += [f"{path}::{' > '.join(titles)}" for titles in new]
    return tuple(sorted(set(touched)))
