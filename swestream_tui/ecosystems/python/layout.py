"""What Python's conventions say about a path."""

import posixpath
import re
from collections import Counter
from collections.abc import Container, Iterable
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo

LANGUAGES = dict.fromkeys((".py", ".pyi", ".pyx", ".pxd"), "python")
SOURCE_ROOTS = ("src", "lib", "python")

TEST_FILE = re.compile(r"(test_.*|.*_tests?|tests|unittest_.*)\.py")
RUNNER = re.compile(r"(run|quick|load)[-_]?tests?\.py")
TEST_SITE = re.compile(r"test_?(app|proj|project|site)s?|testsettings\.py")
"""At the top of a repository, the Django site in which an app is tested."""
_RUNNER_FILES = {"conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml"}
_MANIFEST = re.compile(
    r"pyproject\.toml|setup\.(py|cfg)|tox\.(ini|toml)|noxfile\.py|MANIFEST\.in|Pipfile(\.lock)?|(uv|poetry|pdm)\.lock"
    r"|\.python-version|environment\.ya?ml"
)
REQUIREMENTS = re.compile(r"(.*/)?([^/]*(requirements|constraints)[^/]*|requirements/[^/]+)\.(txt|in|pip)")


def role(path: str) -> Role | None:
    file = PurePosixPath(path)
    if file.name == "tests.py" and file.parts[0] == "src":
        return None
    if file.name in _RUNNER_FILES or TEST_FILE.fullmatch(file.name):
        return Role.TEST
    if (len(file.parts) == 1 and RUNNER.fullmatch(file.name)) or TEST_SITE.fullmatch(file.parts[0]):
        return Role.TEST
    if any(folder in ("test", "tests", "testdata", "fixtures") for folder in file.parts[:-1]):
        return None
    if file.parts[0] == "testing":
        # Only at the top: inside a package, `testing` is public code, as in numpy.
        return Role.TEST
    if _MANIFEST.fullmatch(file.name) or REQUIREMENTS.fullmatch(path):
        return Role.MANIFEST
    if file.name.endswith(("_pb2.py", "_pb2.pyi", "_pb2_grpc.py")):
        return Role.GENERATED
    return None


def project_root(subject: ChangeInRepo) -> str:
    """The folder of the project that most of the changed source belongs to."""
    manifests = (path for path in subject.base.paths if posixpath.basename(path) in ("pyproject.toml", "setup.py"))
    # A `setup.py` inside a package is a module like any other.
    packages = {posixpath.dirname(path) for path in subject.base.paths if path.endswith("/__init__.py")}
    roots = set(map(posixpath.dirname, manifests)) - packages
    nearest = Counter(
        next((str(folder) for folder in PurePosixPath(path).parents if str(folder) in roots), "")
        for path in changed_source(subject)
    )
    return max(nearest, key=nearest.__getitem__, default="")


def is_within(path: str, places: Iterable[str]) -> bool:
    """Whether a file is one of some places, or lies in one. A place may be a glob, as in pytest's `testpaths`."""
    return any(place == "." or fnmatchcase(f"{path}/", f"{place}/*") for place in map(posixpath.normpath, places))


def outermost_package(path: str, paths: Container[str]) -> str:
    """The folder of the top-level package that holds a module, or an empty string if it is in no package."""
    package, folder = "", posixpath.dirname(path)
    while folder and f"{folder}/__init__.py" in paths:
        package, folder = folder, posixpath.dirname(folder)
    return package


def changed_source(subject: ChangeInRepo) -> list[str]:
    """The source files that the change adds, alters or deletes."""
    return [file.path for file in subject.change.files if file.role is Role.SOURCE]


def module_parts(name: str) -> tuple[str, ...]:
    """The import path of a file, given by its name within the project."""
    parts = PurePosixPath(name).with_suffix("").parts
    parts = parts[1:] if parts[0] in SOURCE_ROOTS and len(parts) > 1 else parts
    return parts[:-1] if parts[-1] == "__init__" else parts
