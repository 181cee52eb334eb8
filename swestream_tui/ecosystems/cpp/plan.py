"""The command that runs a change's tests."""

import re
from pathlib import PurePosixPath

from swestream_tui.domain.change import FileStatus, Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.cpp import layout, recipes, syntax
from swestream_tui.ecosystems.cpp.project import Project
from swestream_tui.ecosystems.helpers import scripts
from swestream_tui.ecosystems.protocol import Unsupported

_FAMILY = r"^(?:.*?::\w+\.\w+(?=\[)|.*)"


def plan(project: Project) -> TestPlan:
    subject = project.subject
    if not project.tests:
        raise Unsupported("found no GoogleTest, Catch2 or doctest case, and no test program")
    merged = project.lists(subject.merged)
    helpers = recipes.builder(
        project,
        options=project.lists(subject.base).options(),
        tests=project.tests,
        left_out=project.left_out(subject.merged),
        registering=_registering(project),
        words=sorted(set(re.findall(r"[\w.]+", merged.text))),
    )
    helpers |= scripts("cpp", "run.py", "runners.py", "frameworks.py", "reader.py")
    touched = (
        f"{path}::{name}"
        for path in subject.change.paths(Role.TEST)
        if path in project.tests
        for name in syntax.changed_cases(subject.base.read(path), subject.merged.read(path))
    )
    return TestPlan(compiled.RUN, helpers, _protected(project), tuple(touched), _FAMILY, tuple(project.tests))


def _protected(project: Project) -> tuple[str, ...]:
    """Not the CMake files outside the tests' folders: a solution may well add a source file to them."""
    is_framework = any(re.search(layout.FRAMEWORK, path) for path in project.subject.change.paths(Role.SOURCE))
    patterns = (layout.TEST_FOLDER, layout.TEST_FILE, r"(^|/)CTestCustom\.")
    return patterns if is_framework else (*patterns, layout.FRAMEWORK)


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
