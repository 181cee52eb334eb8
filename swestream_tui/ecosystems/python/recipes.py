"""The ladder of recipes. A layer's text holds what it installs and as of when, and nothing else of the commit."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from swestream_tui import shipped
from swestream_tui.domain.change import Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.python import (
    bundled,
    conda,
    install,
    interpreter,
    layout,
    locks,
    manifests,
    mentions,
    native,
    needs,
    own_runner,
    pytest_settings,
    requirements,
    tools,
)
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.roles import role_of

_EDITABLE_SINCE = date(2023, 1, 1)
"""Older build back ends cannot make an editable install."""
_BUILDS_SINCE = date(2019, 3, 1)
"""An older setuptools cannot build a dependency that was released only as source."""
_OLDEST_RUNNER = 2017
"""The pytest of earlier years does not run on the oldest interpreter that the rules offer."""
_RUNNER_CLOSURE = re.compile(
    r"pytest|pluggy|iniconfig|packaging|pygments|tomli?|exceptiongroup|typing-extensions|attrs|py|six|more-itertools"
    r"|pyparsing|wcwidth|importlib-metadata|zipp|atomicwrites|setuptools|wheel"
)
_BACK_END_HELPERS = {
    **dict.fromkeys(("hatchling", "pdm-backend", "pdm-pep517"), ("editables",)),
    "meson-python": ("ninja",),
    "scikit-build-core": ("cmake", "ninja", "scikit-build-core[pyproject]"),
}
"""What a back end asks for only when it is run."""
_OLDEST_LIBRARY = re.compile(r"(?:oldest-supported-(?=numpy)|(?=\w+==))(numpy|scipy)\b")


@dataclass(frozen=True)
class _Rung:
    name: str
    broad: bool = True
    """Dated by the day and with every useful extra. Otherwise by the quarter and with the test extras."""
    pinned: bool = True
    fallback: bool = False
    """With the next best interpreter, and the source put on the path without building it."""


_LADDER = (
    _Rung("python-lean", broad=False),
    _Rung("python-broad"),
    _Rung("python-unpinned", pinned=False),
    _Rung("python-source-path", pinned=False, fallback=True),
)


class Ladder:
    def __init__(self, subject: ChangeInRepo) -> None:
        root = layout.project_root(subject)
        self._subject = subject
        self._day = subject.date.date()
        self._folder = Folder(subject.merged, root)
        self._base_folder = Folder(subject.base, root)
        allowed = manifests.read(self._folder).python or manifests.read(self._base_folder).python
        self._pythons = interpreter.versions(self._folder, allowed, self._day)
        self._base = manifests.read(self._base_folder, self._pythons[0])
        self._merged = manifests.read(self._folder, self._pythons[0])
        changed = [file.path for file in subject.change.files if file.role in (Role.SOURCE, Role.TEST)]
        self._code = "\n".join(subject.merged.read(path) for path in changed if _is_module(path))
        self._django = own_runner.read(self._folder, self._merged).django

    def __iter__(self) -> Iterator[Recipe]:
        for rung in _LADDER:
            yield self._recipe(rung, self._pythons[:2][-1] if rung.fallback else self._pythons[0])

    def _recipe(self, rung: _Rung, python: str) -> Recipe:
        day = self._day + timedelta(days=1) if rung.broad else _quarter(self._day)
        build = self._base.installable and not rung.fallback
        runner = [] if _RUNNER_CLOSURE.fullmatch(self._base.name) else [_runner(self._day.year)]
        return Recipe(
            name=rung.name,
            toolchain=(f"python={python}", "pip"),
            layers=(*bundled.layers(self._base.name), *runner, self._dependencies(rung, day, build, fresh=not runner)),
            install=install.layer(self._subject, self._base, day, build),
            versions="uv pip freeze --quiet --no-cache --python /opt/toolchain/bin/python",
        )

    def _dependencies(self, rung: _Rung, day: date, build: bool, fresh: bool) -> Layer:
        runtime = needs.at_run_time(self._base, self._merged)
        tests = needs.for_tests(self._base, self._merged, rung.broad, self._code)
        runner = requirements.parse(["pytest", *pytest_settings.read(self._folder).plugins])
        if self._django and "django" not in {self._base.name, *(found.name for found in runtime + tests)}:
            runner += requirements.parse(["django"])
        back_end = self._back_end(runtime + runner + tests) if build else []
        runtime += [found for found in back_end if native.COMPILERS.fullmatch(found.name)]
        if rung.pinned:
            needed, optional = runtime + runner + tests, []
            pins = locks.pins(self._folder, (requirement.name for requirement in needed))
        else:
            needed, optional, pins = _unpinned(runtime + runner), _unpinned(tests), []
        present = {self._base.name, *(found.name for found in needed + optional)}
        if not rung.broad:
            optional += [
                each for each in needs.against_skips(self._merged, self._subject.merged) if each.name not in present
            ]
        optional += self._from_conda(rung, present)
        # An exact version needs no date, and may be newer than the start of the quarter.
        exact = {requirement.name for requirement in needed + pins if _is_exact(requirement)}
        files = {
            "needed.txt": _listing(needed),
            "optional.txt": _listing(optional),
            "pins.txt": _listing(pins),
            "exact.txt": _undated(exact, day),
            "build.txt": _listing(found for found in back_end if not native.COMPILERS.fullmatch(found.name)),
            "tools.txt": _listing(self._tools({found.name for found in needed}, fresh)),
            "project.txt": _listing(found.name for found in requirements.parse([self._base.name, self._merged.name])),
        }
        return _shared("dependencies", day, files, fresh)

    def _back_end(self, needed: list[Requirement]) -> list[Requirement]:
        """Where the project also runs with a package, such as numpy, it is built against that same version."""
        present = {requirement.name for requirement in needed} | {"pytest-runner"}
        # Builds ask for the oldest numpy and SciPy so that a wheel fits any. Ours must fit only the installed ones.
        declared = [
            Requirement(oldest[1]) if (oldest := _OLDEST_LIBRARY.match(str(found))) else found
            for found in self._base.build + native.undeclared(self._base_folder)
        ]
        declared = [found for found in declared if found.name not in present - {"setuptools"}]
        return declared + requirements.parse(
            name for found in declared for name in _BACK_END_HELPERS.get(found.name, ())
        )

    def _from_conda(self, rung: _Rung, present: set[str]) -> list[Requirement]:
        """Environments list all that any test could use. Only what this change's code names is worth installing."""
        added = (line for file in files_of(self._subject.change.test_patch) for line in file.lines("+"))
        found = needs.from_conda(conda.packages(self._folder), self._code if rung.broad else "\n".join(added))
        if not self._merged.runtime and (main := conda.main_packages(self._folder)):
            found += needs.from_conda(main, self._imports)
        return [each if rung.pinned else Requirement(each.name) for each in found if each.name not in present]

    @cached_property
    def _imports(self) -> str:
        return mentions.imports(self._subject.merged)

    def _tools(self, present: set[str], is_part_of_pytest: bool) -> list[Requirement]:
        """A released plug-in may not load in a pytest that is under development."""
        found = [tool for tool in tools.of_project(self._base_folder, self._base) if tool.name not in present]
        return [tool for tool in found if not (is_part_of_pytest and tool.name.startswith("pytest-"))]


def _is_module(path: str) -> bool:
    """A data file of the tests, such as a linter's input, may import anything."""
    name = posixpath.basename(path)
    return path.endswith(".py") and (role_of(path) is Role.SOURCE or "test" in name or path.count("/") < 2)


def _runner(year: int) -> Layer:
    """All of atomicwrites was uploaded anew in 2022. By date, the resolver would fall back to a pytest without it."""
    day = date(max(year, _OLDEST_RUNNER), 1, 1)
    return _shared("runner", day, {"needed.txt": "pytest\n", "exact.txt": _undated({"atomicwrites"}, day)}, fresh=True)


def _undated(names: set[str], day: date) -> str:
    return _listing(names | {"setuptools", "wheel"} if day < _BUILDS_SINCE else names)


def _shared(name: str, day: date, files: dict[str, str], fresh: bool) -> Layer:
    """`fresh` marks the first layer, which replaces the undated packages that came with the interpreter."""
    values = {"day": day, "build_day": max(day, _EDITABLE_SINCE), "fresh": "yes" if fresh else ""}
    head = "".join(f"{key}={shlex.quote(str(value))}\n" for key, value in values.items())
    script = head + shipped.read("sandboxes/python/dependencies.sh")
    return Layer(name, script, {file: text for file, text in files.items() if text})


def _quarter(day: date) -> date:
    return date(day.year, day.month - (day.month - 1) % 3, 1)


def _is_exact(requirement: Requirement) -> bool:
    return any(spec.operator in ("==", "===") and "*" not in spec.version for spec in requirement.specifier)


def _unpinned(found: list[Requirement]) -> list[Requirement]:
    loose = [Requirement(str(requirement)) for requirement in found]
    for requirement in loose:
        if requirement.url or _is_exact(requirement):
            requirement.url, requirement.specifier = None, SpecifierSet()
    return loose


def _listing(entries: Iterable[object]) -> str:
    return "".join(f"{line}\n" for line in sorted(set(map(str, entries))))
