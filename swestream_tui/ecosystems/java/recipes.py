"""The ladder of recipes."""

import json
import posixpath
from collections.abc import Iterator
from dataclasses import replace

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.java import jdk
from swestream_tui.ecosystems.java.project import Project
from swestream_tui.ecosystems.protocol import Unsupported

_TRIMMER = ("tools.py", "Trimmer.java", "components.xml")
_RUNNER = ("launch.py", "Runner.java", "Canary.java", "OnPlatform.java", "OnJUnit4.java", "OnTestNG.java")
_BUILDING = (*_TRIMMER, *_RUNNER, "build.py", "javac.py", "describe.gradle")
_MOST_MODULES = 30
"""Up to this many, one layer holds the dependencies of all modules, so that more changes share it."""
_VERSIONS = r"""java -version 2>&1 | head -1
cat /opt/swestream/java/versions"""


def scripts(*names: str) -> dict[str, str]:
    own = {name: shipped.read(f"sandboxes/java/{name}") for name in names}
    return own | {"console.py": shipped.read("sandboxes/shared/console.py")}


def builder(project: Project, *names: str, **more: object) -> dict[str, str]:
    """The files of a script that builds the project, with the `job.json` that tells it what to build."""
    return scripts(*_BUILDING, *names) | _job(project, project.modules, **more)


def ladder(project: Project) -> Iterator[Recipe]:
    tool = project.tool
    packages = tool.packages(project.build_files(project.subject.merged), project.subject.date.date())
    choices = [(package, version) for package, allowed in packages for version in jdk.versions(project, allowed)[:2]]
    if not choices:
        raise Unsupported(f"no packaged {tool.name} runs on a JDK that is new enough for this project")
    start = compiled.layer("start-up", "prepare.py", scripts(*_TRIMMER, "prepare.py"))
    layers = (start, _dependencies(project))
    # Maven finds its settings and downloads by Java's idea of the home folder, whoever runs it.
    install = replace(
        compiled.layer("install", "install.py", builder(project, "install.py", further=project.further_modules)),
        env={"MAVEN_OPTS": "-Duser.home=/root"},
    )
    for rung, (package, version) in zip(("", "-second", "-third"), choices, strict=False):
        # Maven also fetches the JUnit launcher for a Gradle build.
        toolchain = (f"openjdk={version}", package, *(["maven=3.9.9"] if tool.name == "gradle" else []))
        yield Recipe(f"java-{tool.name}{rung}", toolchain, layers, install, _VERSIONS)


def _dependencies(project: Project) -> Layer:
    sides = (project.subject.base, project.subject.merged)
    base, merged = (project.tool.outline(project.build_files(side)) for side in sides)
    outlines = {"base": base} if base == merged else {"base": base, "merged": merged}
    files = {posixpath.join("builds", side, name): text for side in outlines for name, text in outlines[side].items()}
    files |= scripts("tools.py", "fetch.py")
    if project.tool.name == "gradle":
        files |= scripts("describe.gradle")
    files |= _job(project, sorted(project.modules + project.further_modules) if len(base) > _MOST_MODULES else [])
    return compiled.layer("dependencies", "fetch.py", files)


def _job(project: Project, modules: list[str], **more: object) -> dict[str, str]:
    return {"job.json": json.dumps({"tool": project.tool.name, "root": project.root, "modules": modules, **more})}
