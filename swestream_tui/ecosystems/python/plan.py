"""The command that runs a change's tests."""

import json
import posixpath
import shlex
from collections.abc import Iterable
from dataclasses import asdict

from swestream_tui import shipped
from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.python import (
    cases,
    install,
    layout,
    manifests,
    native,
    own_runner,
    protection,
    pytest_settings,
    syntax,
)
from swestream_tui.ecosystems.python.doctests import FINDER, Doctests
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.python.selection import PythonTests

_FAMILY = r"^(?:.*?::[^\[]*|.*)"
_RUNNER_PARTS = ("pytest", "session", "messages", "subtests", "wildcards", "canary", "own_runner", "django")
_HELPERS = ("reader.py", "test_swestream.py", *(f"swestream_{part}.py" for part in _RUNNER_PARTS))


def plan(subject: ChangeInRepo, more: Iterable[str] = ()) -> TestPlan:
    """Runs the chosen test files and `more` with pytest, and the doctests of modules in which the change alters one."""
    root = layout.project_root(subject)
    base, merged = Folder(subject.base, root), Folder(subject.merged, root)
    files = PythonTests(subject, merged, pytest_settings.read(merged)).files()
    doctests = Doctests(subject)
    if doctests.regions and not files:
        doctests.add_neighbours()
    files = sorted({*files, *doctests.regions})
    if not files:
        raise Unsupported("found no test file named test_*.py or *_test.py, or as pytest's python_files setting says")
    helpers = {name: shipped.read(f"sandboxes/python/{name}") for name in _HELPERS}
    surroundings = own_runner.read(merged, manifests.read(merged))
    steps = [install.enter(base), *surroundings.exports()]
    if native.has_extensions(base):
        helpers["project.sh"] = shipped.read("sandboxes/python/project.sh")
        steps += ['. "$HELPERS/project.sh"', "rebuild || exit"]
    options = []
    if doctests.regions:
        options.append("--doctest-modules")
        helpers["regions.py"] = shipped.read(FINDER.script)
        helpers["swestream_doctests.py"] = shipped.read("sandboxes/python/swestream_doctests.py")
    arguments = shlex.join([*options, "--", *(f"/testbed/{file}" for file in files)])
    # With `exec`, no shell is left whose variables would show the tests where the report lies.
    steps.append(f'PYTHONHASHSEED=$((SWESTREAM_TURN + 1)) exec python "$HELPERS/swestream_pytest.py" {arguments}')
    edited = tuple(filter(pytest_settings.is_shared_file, (file.path for file in subject.change.files)))
    settings = _own_settings(subject, root, files) if edited else None
    pinned = edited if settings else ()
    protected = protection.protected(subject, root, pinned, (surroundings.script, surroundings.settings_file))
    touched = (*_touched(subject, files), *doctests.touched)
    others = sorted(set(more).difference(files))
    task = {
        "more": others,
        "touched": touched,
        "protected": protected,
        "doctests": doctests.table,
        "settings": settings,
    }
    helpers["run.json"] = json.dumps(task | {"surroundings": asdict(surroundings)})
    data = set(subject.change.paths(Role.TEST)).difference(files)
    return TestPlan(
        "\n".join(steps),
        helpers,
        protected,
        touched,
        _FAMILY,
        tuple(sorted(files + others)),
        unprivileged=True,
        regions=doctests.regions,
        pinned=pinned,
        touched_cases=cases.pattern(subject.merged, data, files),
    )


def _own_settings(subject: ChangeInRepo, root: str, files: list[str]) -> dict[str, str] | None:
    """A copy of the settings that govern these files after the change, and the path at which pytest is to read it.

    With it a solution may edit `pyproject.toml` as the fix did. It also brings what new tests need, such as a marker.
    """
    common = posixpath.commonpath([posixpath.dirname(file) for file in files]).split("/")
    for depth in range(len(common), -1, -1):
        folder = Folder(subject.merged, "/".join(common[:depth]))
        file = pytest_settings.read(folder).file
        if file.endswith("pytest.toml"):
            return None  # pytest knows this form only by that very name.
        if file == "pyproject.toml":
            return _settings_copy(folder.root, "toml", folder.text(file))
        if file:
            return _settings_copy(folder.root, "ini", folder.text(file).replace("[tool:pytest]", "[pytest]"))
    return _settings_copy(root, "ini", "[pytest]\n")


def _settings_copy(folder: str, suffix: str, text: str) -> dict[str, str]:
    return {"path": posixpath.join("/testbed", folder, f".swestream-settings.{suffix}"), "text": text}


def _touched(subject: ChangeInRepo, files: list[str]) -> tuple[str, ...]:
    """The ids of the test functions that the change adds or alters."""
    return tuple(
        "::".join((path, *name))
        for path in subject.change.paths(Role.TEST)
        if path in files
        for name in syntax.changed_functions(subject.base.read(path), subject.merged.read(path))
    )
