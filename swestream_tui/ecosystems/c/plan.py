"""The command that runs a change's tests."""

import re
from collections.abc import Iterable, Iterator

from swestream_tui.domain.change import Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.c import layout, recipes
from swestream_tui.ecosystems.c.project import Project
from swestream_tui.ecosystems.c.scripts import changed_titles
from swestream_tui.ecosystems.cpp import layout as cpp_layout
from swestream_tui.ecosystems.cpp.protection import evidence
from swestream_tui.ecosystems.cpp.registering import registering
from swestream_tui.ecosystems.helpers import COMPILE_CACHE, scripts
from swestream_tui.ecosystems.protocol import Unsupported

_RUNNING = ("run.py", "copies.py", "harness.c", "harness.h", "attempt.py", "lines.py", "programs.py", "scripts.py")
_OF_CPP = ("headers.py", "clashes.py", "registering.py", "submodules.py", "reader.py")


def plan(project: Project, more: Iterable[str] = ()) -> TestPlan:
    subject, tests = project.subject, project.tests
    if not tests:
        raise Unsupported("found no test program, and no test script")
    others = sorted(set(more).intersection(project.suite).difference(tests))
    starts = {path: start for path, start in project.scripts.starts.items() if path in (*tests, *others)}
    protected = _protected(project)
    found = evidence(subject, protected)
    programs = sorted({*project.programs.files, *project.old_programs.files})
    # A file such as `src/unit_test.c` may be a part of the product, and is then compiled as it stands.
    helping = (path for path in subject.merged.paths if path.endswith(layout.CODE) and _is_test_helper(path))
    words = (word for system in project.systems for word in re.findall(r"(?:-D)?([\w.]+)", project.after(system).text))
    helpers = recipes.builder(
        project,
        project.systems[0],
        True,
        tests=tests,
        others=others,
        programs=programs,
        mains=sorted({*project.programs.mains, *project.old_programs.mains}),
        cases=_cases(project),
        copied=sorted({*programs, *helping}),
        scripts=starts,
        data={path: data for path in starts if (data := project.scripts.data_of(path, project.changed_tests))},
        helper_folders=project.scripts.helper_folders(list(starts)),
        edits_build=any(re.search(layout.BUILD_FILE, file.path) for file in subject.change.files),
        registering=registering(subject, tests, layout.BUILD_FILE),
        words=sorted(set(words)),
        **found,
    )
    helpers |= scripts("c", *_RUNNING, "data_files.py") | scripts("cpp", *_OF_CPP) | scripts("shared", "reporting.py")
    touched = tuple(test for path in project.own_tests for test in _touched(project, path))
    files = (*tests, *others)
    return TestPlan(
        compiled.RUN, helpers, protected, touched, files=files, unprivileged=True, compile_cache=COMPILE_CACHE
    )


def _protected(project: Project) -> tuple[str, ...]:
    """Not the build files outside the tests' folders: a solution may well add a source file to them."""
    sources = project.subject.change.paths(Role.SOURCE)
    frameworks = (layout.FRAMEWORK, cpp_layout.FRAMEWORK)
    unchanged = (pattern for pattern in frameworks if not any(re.search(pattern, path) for path in sources))
    return layout.TEST_FOLDER, layout.TEST_FILE, cpp_layout.TEST_FILE, layout.RUNNER, *unchanged


def _is_test_helper(path: str) -> bool:
    return bool(re.search(layout.TEST_FOLDER, path)) and not re.search(layout.BUNDLED, path)


def _cases(project: Project) -> dict[str, dict[str, str]]:
    """Those of either side, since the plan is also run on base."""
    old, new = project.old_programs.cases, project.programs.cases
    return {path: old.get(path, {}) | new.get(path, {}) for path in sorted({*old, *new})}


def _touched(project: Project, path: str) -> Iterator[str]:
    subject = project.subject
    if path in project.scripts.starts:
        titles = changed_titles(subject.base.read(path), subject.merged.read(path)) if path.endswith(".tcl") else []
        yield from (path, *(f"{path}::{title}" for title in titles))
        return
    old, new = project.old_programs.functions(path), project.programs.functions(path)
    changed = {name for name, body in new.items() if old.get(name) != body}
    cases = changed.intersection(name for cases in project.programs.cases.values() for name in cases)
    # A test that is known only by what it prints is named by its function, or by a string.
    added = (line for file in files_of(subject.change.test_patch) if file.path == path for line in file.lines("+"))
    strings = {text for line in added for text in re.findall(r'"([^"\\%]+)"', line)}
    yield from (f"{path}::{name}" for name in sorted(cases or {*changed, *strings, "main"}))
