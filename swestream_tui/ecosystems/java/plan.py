"""The command that runs a change's tests."""

import posixpath
import re
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.helpers import COMPILE_CACHE, scripts
from swestream_tui.ecosystems.java import protection, recipes, syntax
from swestream_tui.ecosystems.java.project import Project
from swestream_tui.ecosystems.protocol import Unsupported

_FAMILY = r"^[^\[]*"
_DECLARATION = re.compile(r"\b(?:class|interface|enum|record)\s+(\w+)")


def plan(project: Project, more: Iterable[str] = ()) -> TestPlan:
    subject, asked = project.subject, set(more)
    if not project.tests:
        raise Unsupported(f"found no JUnit or TestNG class in the modules of the {project.tool.name} build")
    wanted = asked.intersection(project.suite).difference(project.tests) if asked else ()
    others = sorted(path for path in wanted if project.module_of(path) in (*project.modules, *project.further_modules))
    classes = {path: syntax.class_name(path, subject.merged.read(path)) for path in project.tests + others}
    fixed = sorted({name for path in project.sources for name in _DECLARATION.findall(subject.merged.read(path))})
    further = {path: project.module_of(path) for path in others if project.module_of(path) not in project.modules}
    namesakes, settings = project.namesakes, _settings(project)
    helpers = recipes.builder(
        project, further=further, classes=classes, namesakes=namesakes, others=others, fixed=fixed, settings=settings
    )
    helpers |= scripts("java", "run.py", "shadows.py", "reader.py") | scripts("shared", "reporting.py", "products.py")
    touched = (
        (f"{path}::" if path in namesakes else "") + "".join(classes[path].rpartition(".")[:2]) + method
        for path in subject.change.paths(Role.TEST)
        if path in project.tests
        for method in syntax.changed_methods(subject.base.read(path), subject.merged.read(path))
    )
    protected = protection.patterns(project)
    return TestPlan(
        compiled.RUN,
        helpers,
        protected,
        tuple(touched),
        _FAMILY,
        tuple(classes),
        unprivileged=True,
        compile_cache=COMPILE_CACHE,
    )


def _settings(project: Project) -> dict[str, str]:
    """The build files that the change alters. A solver cannot know what the tests need, so they come with the tests."""
    base, merged = (project.build_files(side) for side in (project.subject.base, project.subject.merged))
    if project.tool.outline(base) == project.tool.outline(merged):
        return {}
    return {posixpath.join(project.root, name): text for name, text in merged.items() if text != base.get(name)}
