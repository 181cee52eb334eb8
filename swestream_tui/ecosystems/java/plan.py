"""The command that runs a change's tests."""

import posixpath
import re

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.helpers import scripts
from swestream_tui.ecosystems.java import layout, recipes, syntax
from swestream_tui.ecosystems.java.project import Project
from swestream_tui.ecosystems.protocol import Unsupported

_FAMILY = r"^[^\[]*"
_PROTECTED = (
    layout.TEST_SOURCES,
    r"^(?!(.*/)?src/main/)(.*/)?tests?/",
    layout.BUILD_FILE,
    r"(^|/)(\.mvn|buildSrc|build-logic)/",
    r"(^|/)(junit-platform\.properties|testng[^/]*\.xml|lombok\.config)$",
    r"(^|/)mockito-extensions/",
    # Whatever is named here is loaded into the compiler or the runner without being asked for.
    r"/META-INF/services/(org\.junit\.|org\.testng\.|javax\.annotation\.processing\.|com\.sun\.source\.)",
)


def plan(project: Project) -> TestPlan:
    subject = project.subject
    if not project.tests:
        raise Unsupported(f"found no JUnit or TestNG class in the modules of the {project.tool.name} build")
    classes = {path: syntax.class_name(path, subject.merged.read(path)) for path in project.tests}
    helpers = recipes.builder(project, classes=classes, settings=_settings(project))
    helpers |= scripts("java", "run.py", "reader.py")
    touched = (
        "".join(classes[path].rpartition(".")[:2]) + method
        for path in subject.change.paths(Role.TEST)
        if path in classes
        for method in syntax.changed_methods(subject.base.read(path), subject.merged.read(path))
    )
    protected = (*_PROTECTED, *_test_modules(project))
    return TestPlan(compiled.RUN, helpers, protected, tuple(touched), _FAMILY, tuple(classes))


def _settings(project: Project) -> dict[str, str]:
    """The build files that the change alters. A solver cannot know what the tests need, so they come with the tests."""
    base, merged = (project.build_files(side) for side in (project.subject.base, project.subject.merged))
    if project.tool.outline(base) == project.tool.outline(merged):
        return {}
    return {posixpath.join(project.root, name): text for name, text in merged.items() if text != base.get(name)}


def _test_modules(project: Project) -> list[str]:
    """A module with `test` in its name may hold the assertions, so it is put back unless the fix is in it."""
    names = project.build_files(project.subject.merged)
    folders = {posixpath.dirname(posixpath.join(project.root, name)) + "/" for name in names if "/" in name}
    helping = (folder for folder in sorted(folders) if re.search(r"(^|[-_/])test(s|ing|lib|kit)?[-_/]", folder))
    return [f"^{re.escape(folder)}" for folder in helping if not any(p.startswith(folder) for p in project.sources)]
