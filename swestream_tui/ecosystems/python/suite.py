"""The project's whole suite: the files that a bare `pytest` would run, or its own runner."""

import re
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.python import layout, pytest_settings
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.roles import role_of

_DEFINES_TESTS = r"^[[:space:]]*((async )?def test|class .*Test|(import|from) (pytest|unittest))"
_MAY_BE_TEST = re.compile("test|check|spec", re.IGNORECASE)
_DATA = re.compile(r"/(test_?)?(data|fixtures|resources|samples)/")
_USUAL_NORECURSEDIRS = ("*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv")


def suite(subject: ChangeInRepo) -> list[str]:
    """The test files of the changed project, after the change."""
    return test_files(Folder(subject.merged, layout.project_root(subject)))


def is_test_file(snapshot: Snapshot, path: str) -> bool:
    """Whether `python_files` makes a test file of a module. Most paths are ruled out without reading anything."""
    if not _MAY_BE_TEST.search(path):
        return False
    for parent in PurePosixPath(path).parents:
        folder = Folder(snapshot, "/".join(parent.parts))
        if (settings := pytest_settings.read(folder)).file:
            telling = _telling_patterns(settings)
            return bool(telling) and has_test_name(path, telling) and path in test_files(folder)
    return False


def test_files(folder: Folder) -> list[str]:
    """The files of a project that hold tests, by pytest's settings. A module that only has such a name is left out."""
    settings = pytest_settings.read(folder)
    patterns = settings.words("python_files")
    named = [path for path in _searched(folder, settings) if has_test_name(path, patterns)]
    telling = _telling_patterns(settings)
    named = [path for path in named if role_of(path) is Role.TEST or (telling and has_test_name(path, telling))]
    doubtful = {path for path in named if not test_folder(path)}
    empty = doubtful.difference(folder.snapshot.search(_DEFINES_TESTS)) if doubtful else set()
    found = [path for path in named if path not in empty]
    return found if patterns else sorted({*found, *_freely_named(folder, settings)})


def _freely_named(folder: Folder, settings: pytest_settings.PytestSettings) -> set[str]:
    """In a project that does not use pytest, the other modules of its test folders that hold unittest's cases."""
    if settings.file or any(PurePosixPath(name).name == "conftest.py" for name in folder.names()):
        return set()
    modules = {
        path
        for path in _searched(folder, settings)
        if test_folder(path) and has_test_name(path, ["*"]) and not has_test_name(path, []) and not _DATA.search(path)
    }
    for pattern in (r"^class .*\(.*Test", r"^[[:space:]]+(async )?def test"):
        modules = modules.intersection(folder.snapshot.search(pattern)) if modules else modules
    return modules


def test_folder(path: str) -> str:
    """The outermost folder around a file that is for tests alone, with its final slash, or an empty string."""
    folders = (f"{folder}/" for folder in reversed(PurePosixPath(path).parents[:-1]))
    return next((folder for folder in folders if role_of(f"{folder}module.py") is Role.TEST), "")


def has_test_name(path: str, patterns: list[str]) -> bool:
    """Whether a file's name fits `python_files`, or the usual names if there are no patterns."""
    file = PurePosixPath(path)
    if file.suffix != ".py" or file.name in ("conftest.py", "__init__.py"):
        return False
    if not patterns:
        return bool(layout.TEST_FILE.fullmatch(file.name))
    return any(
        fnmatchcase(f"/{path}", f"*/{glob}") if "/" in glob else fnmatchcase(file.name, glob) for glob in patterns
    )


def _telling_patterns(settings: pytest_settings.PytestSettings) -> list[str]:
    """Those of `python_files` that mark a test file. One such as `*.py` makes pytest look into product code too."""
    return [pattern for pattern in settings.words("python_files") if not fnmatchcase("module.py", pattern)]


def _searched(folder: Folder, settings: pytest_settings.PytestSettings) -> list[str]:
    """The files that pytest would look through, without those of projects within this one."""
    names = folder.names()
    inner = [name.rpartition("/")[0] + "/" for name in names if name.endswith(("/pyproject.toml", "/setup.py"))]
    inner = [prefix for prefix in inner if f"{prefix}__init__.py" not in names]
    skipped = settings.words("norecursedirs") or _USUAL_NORECURSEDIRS
    ignored = re.findall(r"""--ignore(?:-glob)?[= ]["']?([^\s"']+)""", " ".join(settings.words("addopts")))
    ours = [
        name
        for name in names
        if name.endswith(".py") and not name.startswith((*inner, "doc/", "docs/", "examples/"))
        if not any(fnmatchcase(f"/{name}", f"*/{glob.rstrip('/')}/*") for glob in skipped)
        if not layout.is_within(name, ignored)
    ]
    placed = [name for name in ours if layout.is_within(name, settings.words("testpaths"))]
    return [folder.path(name) for name in placed or ours]
