"""The command that runs a change's tests."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from swestream_tui.domain.change import FileStatus, Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.cpp import layout, protection, recipes, syntax
from swestream_tui.ecosystems.cpp.project import Project
from swestream_tui.ecosystems.helpers import scripts
from swestream_tui.ecosystems.protocol import Unsupported

_FAMILY = r"^(?:.*?::\w+\.\w+(?=\[)|.*)"
_SETS_FILTER = r"GTEST_FLAG.*filter|FLAGS_gtest_filter|(add|clear)Filters?\(|configData\(|useConfigData"
"""A test program that chooses its own cases may not run the canary when asked to."""


def plan(project: Project, more: Iterable[str] = ()) -> TestPlan:
    subject = project.subject
    if not project.tests:
        raise Unsupported("found no GoogleTest, Catch2 or doctest case, and no test program")
    merged = project.lists(subject.merged)
    others = sorted(set(more).intersection(project.suite).difference(project.tests))
    helpers = recipes.builder(
        project,
        options=project.lists(subject.base).options(),
        tests=project.tests,
        others=others,
        left_out=sorted(set(project.left_out(subject.merged)).difference(others)),
        registering=_registering(project),
        words=sorted(set(re.findall(r"[\w.]+", merged.text))),
        sets_filter=any(_is_own_code(path) for path in subject.merged.search(_SETS_FILTER)),
        **protection.evidence(project),
    )
    helpers |= scripts("cpp", "run.py", "runners.py", "frameworks.py", "headers.py", "clashes.py", "reader.py")
    helpers |= scripts("shared", "reporting.py")
    touched = (
        f"{path}::{name}"
        for path in subject.change.paths(Role.TEST)
        if path in project.tests
        for name in syntax.changed_cases(subject.base.read(path), subject.merged.read(path))
    )
    files = (*project.tests, *others)
    protected = protection.patterns(project)
    return TestPlan(compiled.RUN, helpers, protected, tuple(touched), _FAMILY, files, unprivileged=True)


def _is_own_code(path: str) -> bool:
    return path.endswith(tuple(layout.LANGUAGES)) and not re.search(layout.FRAMEWORK, path)


def _registering(project: Project) -> list[dict[str, str]]:
    """The fix's lines that put a new test file into the build. No solver can know them, so they come with the tests."""
    added = [file for file in project.subject.change.files if file.status is FileStatus.ADDED]
    tests = [PurePosixPath(file.path).stem for file in added if file.path in project.tests]
    sources = [PurePosixPath(file.path).name for file in added if file.role is Role.SOURCE]
    found = []
    for file in files_of(project.subject.change.fix):
        for hunk in file.hunks if re.search(layout.CMAKE_FILE, file.path) else ():
            lines = "\n".join(re.findall(r"(?m)^\+(.*)", hunk))
            if named := next((line for line in lines.split("\n") if _names_any(line, tests)), None):
                if _names_any(lines, sources):
                    raise Unsupported(f"one hunk of {file.path} adds both a hidden test and a new source file")
                found.append({"path": file.path, "line": named.strip(), "patch": file.header + hunk})
    return found


def _names_any(text: str, names: list[str]) -> bool:
    """A macro that adds a test is often given its name without `test`."""
    short = {re.sub(r"^test[-_]|[-_]test$", "", name) for name in names} if "test" in text.lower() else set()
    return any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text) for name in {*names, *short})
