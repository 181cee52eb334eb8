"""Doctests: whether a project runs them, and which of them a change is tested with."""

import ast
import doctest
import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role
from swestream_tui.domain.patch import lines_of
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.python import layout, pytest_settings, syntax
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.regions import RegionFinder
from swestream_tui.ecosystems.roles import role_of

_FLAGS = {"--doctest-modules", "--with-doctest"}
"""Those of pytest and of nose."""
_CI_FILE = re.compile(
    r"\.(github/workflows|circleci)/.*\.ya?ml|\.?(travis|gitlab-ci|azure-pipelines|appveyor)\.ya?ml"
    r"|tox\.(ini|toml)|noxfile\.py|Makefile|[jJ]ustfile|pyproject\.toml"
)
_MOST_NEIGHBOURS = 4


def tested_files(snapshot: Snapshot) -> Callable[[str], bool]:
    """Tells for a module's path whether pytest's settings or a command of the project's CI run its doctests."""
    naming = snapshot.search("|".join([*sorted(_FLAGS), "-m[\"', ]+doctest"]))
    roots = {posixpath.dirname(path) for path in naming if posixpath.basename(path) in pytest_settings.FILES}
    runs = [run for root in (roots | {""} if naming else ()) for run in _runs(Folder(snapshot, root))]

    def is_tested(path: str) -> bool:
        if not path.endswith(".py"):
            return False
        return any(layout.is_within(path, places) and not layout.is_within(path, ignored) for places, ignored in runs)

    return is_tested


def _runs(folder: Folder) -> Iterator[tuple[list[str], list[str]]]:
    """For each way in which the project runs doctests, the paths that it looks through and those that it ignores."""
    settings, names = pytest_settings.read(folder), folder.names()
    defaults = settings.words("addopts")
    commands = [["pytest"], *(words for name in names if _CI_FILE.fullmatch(name) for words in _commands(folder, name))]
    for command in commands:
        if "doctest" in command:
            words, otherwise = command, []
        elif _FLAGS.intersection(words := command + defaults):
            otherwise = settings.words("testpaths") or ["."]
        else:
            continue
        ignored = re.findall(r"--ignore(?:-glob)?[= ](\S+)", " ".join(words))
        given = [word for before, word in pairwise(words) if before not in ("--cov", "--ignore", "--ignore-glob")]
        given += [f"src/{word}" for word in given if "--pyargs" in words]
        places = [word for word in given if any(layout.is_within(name, [word]) for name in names)]
        if places and not any(name.endswith(".py") and layout.is_within(name, places) for name in names):
            continue
        yield [folder.path(place) for place in places or otherwise], [folder.path(place) for place in ignored]


def _commands(folder: Folder, name: str) -> Iterator[list[str]]:
    """The words of each pytest, nose or doctest command in a file, from the program's name on."""
    # A command goes on after a backslash, or in YAML on a line that starts with an option.
    for line in re.sub(r"\\\n|\n[ \t]+(?=--\w)", " ", folder.text(name)).splitlines():
        words = re.findall(r"""[^\s"',()\[\]{}]+""", line.partition("#")[0].replace("posargs:", ""))
        for at, word in enumerate(words):
            is_runner = word in ("pytest", "py.test", "nosetests") and "install" not in words
            if is_runner or (word == "doctest" and words[at - 1] == "-m"):
                yield words[at:]
                break


def as_code(docstring: str) -> str:
    """The examples as statements and their expected output as strings, line for line. Prose becomes blank lines."""
    code, in_example = [], False
    for line in lines_of(docstring):
        bare = re.sub(r"""^[rRuU]?("{3}|'{3})|("{3}|'{3})$""", "", line.strip())
        in_example = bare.startswith(">>>") or (in_example and bool(bare))
        if not in_example:
            code.append("")
        elif bare.startswith((">>>", "... ")):
            code.append(bare[4:])
        else:
            code.append(repr(bare))
    return "".join(f"{line}\n" for line in code)


def _value_of(docstring: str) -> str:
    module = syntax.parse(docstring.strip())
    return (ast.get_docstring(module, clean=False) or "") if module else ""


def as_session(docstring: str) -> str:
    """The examples with their expected output. It is empty if doctest cannot read them."""
    try:
        examples = doctest.DocTestParser().get_examples(_value_of(docstring))
    except ValueError:
        return ""
    typed = (each.source.rstrip("\n").replace("\n", "\n... ") for each in examples)
    return "".join(f">>> {code}\n{each.want}" for code, each in zip(typed, examples, strict=True)).rstrip("\n")


FINDER = RegionFinder(
    script="sandboxes/python/regions.py",
    marker=">>> ",
    tested_files=tested_files,
    as_code=as_code,
    as_session=as_session,
)


class Doctests:
    """The doctests that a change is tested with. There are none unless it adds or alters one."""

    def __init__(self, subject: ChangeInRepo) -> None:
        self._subject = subject
        self._changed = {
            file.path: FINDER.changed(subject.base.read(file.path), subject.merged.read(file.path))
            for file in subject.change.files
            if file.role is Role.SOURCE and file.holds_tests and file.path.endswith(".py")
        }
        self.regions = {path: self._regions_of(path) for path in self._changed}
        """The docstrings to run, by file and by name."""

    def add_neighbours(self) -> None:
        """Adds the doctests of a few nearby modules, so that a project with no test file still has P2P tests."""
        is_tested, near = tested_files(self._subject.merged), min(self._changed)
        others = [
            path
            for path in self._subject.merged.search(FINDER.marker)
            if path not in self.regions and is_tested(path) and role_of(path) is Role.SOURCE
            if self._subject.base.read(path) == self._subject.merged.read(path)
        ]
        others.sort(key=lambda path: -len(posixpath.commonpath([path, near])))
        self.regions |= {path: found for path in others[:_MOST_NEIGHBOURS] if (found := self._regions_of(path))}

    @property
    def touched(self) -> list[str]:
        """The ids of those that the change adds or alters."""
        return [f"{path}::{self._test_name(path, name)}" for path, names in self._changed.items() for name in names]

    @property
    def table(self) -> dict[str, dict[str, str]]:
        """What the runner needs: the value of each docstring, by file and by test name."""
        return {
            path: {self._test_name(path, name): _value_of(text) for name, text in regions.items()}
            for path, regions in self.regions.items()
        }

    def _regions_of(self, path: str) -> dict[str, str]:
        """An old doctest of a private helper is left out, since a right solution may remove the helper."""
        return {
            name: text
            for name, text in FINDER.texts(self._subject.merged.read(path)).items()
            if name in self._changed.get(path, ()) or not re.search(r"(^|\.)_(?!_\w+__$)", name)
        }

    def _test_name(self, path: str, name: str) -> str:
        """The name that pytest gives: the module's import path, then the definition's."""
        file = PurePosixPath(path)
        package = layout.outermost_package(path, self._subject.merged.paths)
        parts = file.with_suffix("").relative_to(PurePosixPath(package or path).parent).parts
        return ".".join(part for part in (*parts, name) if part not in ("__init__", ""))
