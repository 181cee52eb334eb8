"""The ladder of recipes."""

import json
import shlex
from collections.abc import Iterator

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.cpp.cmake import CMakeLists
from swestream_tui.ecosystems.cpp.project import Project

_DEBIAN = {
    "absl": "libabsl-dev",
    "benchmark": "libbenchmark-dev",
    "boost": "libboost-dev libboost-filesystem-dev libboost-program-options-dev libboost-test-dev libboost-thread-dev",
    "bzip2": "libbz2-dev",
    "catch2": "catch2",
    "curl": "libcurl4-openssl-dev",
    "doctest": "doctest-dev",
    "eigen3": "libeigen3-dev",
    "expat": "libexpat1-dev",
    "fmt": "libfmt-dev",
    "gflags": "libgflags-dev",
    "googletest": "libgmock-dev",
    "gtest": "libgmock-dev",
    "jpeg": "libjpeg-dev",
    "libxml2": "libxml2-dev",
    "nlohmann_json": "nlohmann-json3-dev",
    "openssl": "libssl-dev",
    "png": "libpng-dev",
    "protobuf": "libprotobuf-dev protobuf-compiler",
    "spdlog": "libspdlog-dev",
    "sqlite3": "libsqlite3-dev",
    "tbb": "libtbb-dev",
    "yaml-cpp": "libyaml-cpp-dev",
    "zlib": "zlib1g-dev",
}
"""By the name that CMake knows, in lower case."""
APT = """apt-get update -q
apt-get install -qy --no-install-recommends {}
apt-get clean
rm -rf /var/lib/apt/lists/*"""
_VERSIONS = r"""c++ --version | head -1
cmake --version | head -1
dpkg-query --show --showformat '${Package} ${Version}\n' | grep -E -- '-dev |^catch2 '"""
_BUILDING = ("build.py", "compile.sh", "canary.h", "returned.c")
_STRICTER_SINCE = 2020
"""Code from before this year often leans on headers that later compilers no longer include by the way."""


def builder(project: Project, *names: str, **job: object) -> dict[str, str]:
    """The files of a script that builds the project, with the `job.json` that tells it what to build."""
    files = {name: shipped.read(f"sandboxes/cpp/{name}") for name in (*_BUILDING, *names)}
    return files | {"job.json": json.dumps({"root": project.root, **job})}


def ladder(project: Project) -> Iterator[Recipe]:
    lists = project.lists(project.subject.merged)
    first, second = ("14", "") if lists.needs_cxx23() else ("", "14")
    if project.subject.date.year < _STRICTER_SINCE:
        second = "9"
    required = {name.lower() for name in lists.packages() if lists.requires(name)}
    wanted = {name.lower() for name in lists.packages()}
    yield _recipe(project, "cpp-lean", first, required)
    yield _recipe(project, "cpp-packaged", first, wanted | lists.fetched())
    yield _recipe(project, "cpp-other-compiler", second, wanted)


def _recipe(project: Project, name: str, compiler: str, wanted: set[str]) -> Recipe:
    """An empty `compiler` is Debian's own."""
    base, merged = (project.lists(side) for side in (project.subject.base, project.subject.merged))
    # A packaged release of the project itself might hold the fix.
    wanted = wanted - merged.names()
    replacing = _packaged(wanted, merged)
    toolchain = ["cmake=4" if merged.needs_cmake4() else "cmake=3.31", "ninja"]
    if compiler:
        toolchain.append(f"gxx={compiler}")
    if "catch2" in wanted and merged.wants_catch3():
        wanted, toolchain = wanted - {"catch2"}, [*toolchain, "catch2=3.5"]
    packages = sorted({package for name in wanted for package in _DEBIAN.get(name, "").split()})
    layers = (Layer("dependencies", APT.format(shlex.join(packages))),) if packages else ()
    # What the change alters would be compiled again in every run.
    altered = {file.path for file in project.subject.change.files}
    tests = [path for path in project.tests if path in project.subject.base.paths]
    job = {"tests": tests, "left_out": project.left_out(project.subject.base), "later": sorted(altered & set(tests))}
    files = builder(project, "install.py", options=base.options() + replacing, **job)
    install = compiled.layer("install", "install.py", files)
    return Recipe(name, tuple(toolchain), layers, install, _VERSIONS)


def _packaged(wanted: set[str], lists: CMakeLists) -> list[str]:
    """Options that put packages in the place of what the project would download."""
    if not (replaced := wanted & lists.fetched()):
        return []
    sources = sorted(replaced & {"googletest", "gtest"})
    options = [f"-DFETCHCONTENT_SOURCE_DIR_{name.upper()}=/usr/src/googletest" for name in sources]
    return ["-DFETCHCONTENT_TRY_FIND_PACKAGE_MODE=ALWAYS", *options]
