"""The ladder of recipes."""

import json
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.c import libraries
from swestream_tui.ecosystems.c.project import Project
from swestream_tui.ecosystems.c.systems import System
from swestream_tui.ecosystems.cpp.recipes import APT

_BUILDING = ("build.py", "compiler.py", "entry.py", "systems.py", "ninja_builds.py", "autotools.py", "make.py")
_VERSIONS = r"""cc --version | head -1
dpkg-query --show --showformat '${Package} ${Version}\n' | grep -E -- '-dev |^(auto|bison|flex|libtool|make|tcl)'"""
_CCACHE = Layer("ccache", APT.format("ccache") + "\ncp /usr/bin/ccache /opt/swestream/\ndpkg --purge ccache")
"""It is kept off the path, or Meson and many Makefiles would put it before the stand-in for the compiler."""
_INTERPRETERS = {".tcl": "tcl", ".bats": "bats"}


def builder(project: Project, system: System, lean: bool, *names: str, **job: object) -> dict[str, str]:
    """The files of a script that builds the project, with the `job.json` that tells it how."""
    old_tests = [PurePosixPath(path).stem for path in project.tests if path in project.subject.base.paths]
    setup = {
        "system": system.name,
        "options": system.options(old_tests, lean),
        # Optimising only costs time. But some code does not link without it, and some tests are too slow.
        "flags": ["-O0", "-fno-lto"] if lean else [],
        "in_part": not lean,
    }
    lists = (PurePosixPath(path) for path in system.snapshot.paths if path.endswith("Makefile.am"))
    folders = [str(path.parent) for path in lists if "TESTS" in system.snapshot.read(str(path))]
    job = {"root": system.root, "setup": setup, "automake_folders": sorted({system.root, *folders}), **job}
    return {name: shipped.read(f"sandboxes/c/{name}") for name in (*_BUILDING, *names)} | {"job.json": json.dumps(job)}


def ladder(project: Project) -> Iterator[Recipe]:
    first, *others = project.systems
    yield _recipe(project, "c-lean", first, lean=True)
    if others:
        yield _recipe(project, "c-other-build", others[0], lean=True)
    yield _recipe(project, "c-as-it-is", first, lean=False)


def _recipe(project: Project, name: str, system: System, lean: bool) -> Recipe:
    after = project.after(system)
    interpreters = {package for path in project.suite if (package := _INTERPRETERS.get(PurePosixPath(path).suffix))}
    layers = tuple(
        Layer(kind, APT.format(shlex.join(sorted(packages))))
        for kind, packages in {
            "tools": after.packages | interpreters,
            "dependencies": libraries.packages(project.subject.base) | libraries.packages(project.subject.merged),
        }.items()
        if packages
    )
    files = builder(project, system, lean, "install.py", programs=project.old_programs.files)
    return Recipe(name, after.toolchain, (_CCACHE, *layers), compiled.layer("install", "install.py", files), _VERSIONS)
