"""The command that runs a change's tests."""

import re
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.cpp import layout, protection, recipes, syntax
from swestream_tui.ecosystems.cpp.project import Project
from swestream_tui.ecosystems.cpp.registering import registering
from swestream_tui.ecosystems.helpers import COMPILE_CACHE, scripts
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
    protected = protection.patterns(project)
    helpers = recipes.builder(
        project,
        options=project.lists(subject.base).options(),
        tests=project.tests,
        others=others,
        left_out=sorted(set(project.left_out(subject.merged)).difference(others)),
        registering=registering(subject, project.tests, layout.CMAKE_FILE),
        words=sorted(set(re.findall(r"[\w.]+", merged.text))),
        sets_filter=any(_is_own_code(path) for path in subject.merged.search(_SETS_FILTER)),
        **protection.evidence(subject, protected),
    )
    helpers |= scripts("cpp", "run.py", "runners.py", "frameworks.py", "headers.py", "clashes.py", "reader.py")
    helpers |= scripts("cpp", "registering.py", "submodules.py") | scripts("shared", "reporting.py")
    touched = (
        f"{path}::{name}"
        for path in subject.change.paths(Role.TEST)
        if path in project.tests
        for name in syntax.changed_cases(subject.base.read(path), subject.merged.read(path))
    )
    files = (*project.tests, *others)
    return TestPlan(
        compiled.RUN, helpers, protected, tuple(touched), _FAMILY, files, unprivileged=True, compile_cache=COMPILE_CACHE
    )


def _is_own_code(path: str) -> bool:
    return path.endswith(tuple(layout.LANGUAGES)) and not re.search(layout.FRAMEWORK, path)
