"""The command that runs a change's tests."""

import json
import re
import shlex

from swestream_tui import shipped
from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.python import install, layout, product, pytest_settings, syntax
from swestream_tui.ecosystems.python.doctests import FINDER, Doctests
from swestream_tui.ecosystems.python.files import Folder, lines, table
from swestream_tui.ecosystems.python.selection import PythonTests

_FAMILY = r"^(?:.*?::[^\[]*|.*)"
_HELPERS = ("reader.py", "swestream_pytest.py", "swestream_messages.py")
_RUNNER_HOOKS = (
    r"(^|/)(conftest|sitecustomize|usercustomize)(\.py[co]?$|/)",
    r"\.pth$",
    r"\.(dist|egg)-info/entry_points\.txt$",
    r"(^|/)(" + "|".join(map(re.escape, pytest_settings.FILES)) + ")$",
)
_TEST_PATHS = (
    r"(^|/)tests?/",
    r"^testing/",
    r"(^|/)(test_[^/]*|[^/]*_tests?)\.py$",
)


def plan(subject: ChangeInRepo) -> TestPlan:
    """Runs the chosen test files with pytest, and the doctests of the modules in which the change alters one."""
    root = layout.project_root(subject)
    base, merged = Folder(subject.base, root), Folder(subject.merged, root)
    settings = pytest_settings.read(merged)
    files = PythonTests(subject, merged, settings).files()
    doctests = Doctests(subject)
    if doctests.regions and not files:
        doctests.add_neighbours()
    files = sorted({*files, *doctests.regions})
    if not files:
        raise Unsupported("found no test file named test_*.py or *_test.py, or as pytest's python_files setting says")
    helpers = {name: shipped.read(f"sandboxes/python/{name}") for name in _HELPERS}
    steps = [install.enter(base), *_exports(merged)]
    if settings.file and settings != pytest_settings.read(base):
        # The tests may need a new marker, say. A solver cannot know that, so the settings come with the tests.
        helpers["settings"] = merged.text(settings.file)
        steps.append(f'cp "$HELPERS/settings" {settings.file}')
    if install.has_extensions(base):
        helpers["project.sh"] = shipped.read("sandboxes/python/project.sh")
        steps += ['. "$HELPERS/project.sh"', "rebuild || exit"]
    options = []
    if doctests.regions:
        options.append("--doctest-modules")
        helpers["regions.py"] = shipped.read(FINDER.script)
        helpers["swestream_doctests.py"] = shipped.read("sandboxes/python/swestream_doctests.py")
        helpers["doctests.json"] = json.dumps(doctests.table)
    arguments = shlex.join([*options, "--", *(f"/testbed/{file}" for file in files)])
    steps.append(f'PYTHONHASHSEED=$((SWESTREAM_TURN + 1)) python "$HELPERS/swestream_pytest.py" {arguments}')
    touched = (*_touched(subject, files), *doctests.touched)
    return TestPlan(
        "\n".join(steps), helpers, _protected(subject), touched, _FAMILY, tuple(files), regions=doctests.regions
    )


def _protected(subject: ChangeInRepo) -> tuple[str, ...]:
    """The paths that the grader puts back. Product code that only looks like a test is not among them."""
    tests = {file.path for file in subject.change.files if file.role is Role.TEST}
    files = product.product_files(subject.merged) | product.product_files(subject.base).difference(subject.merged.paths)
    if not (files := files - tests):
        return _RUNNER_HOOKS + _TEST_PATHS
    # A solution may add modules to a package that is product code throughout.
    others = {product.test_package(path) for path in subject.merged.paths if path.endswith(".py") and path not in files}
    packages = set(map(product.test_package, files)) - others - {""}
    spared = "|".join(sorted([*map(re.escape, files), *(rf"{re.escape(package)}.*\.py" for package in packages)]))
    return _RUNNER_HOOKS + tuple(f"^(?!({spared})$)(?s:.*?){pattern}" for pattern in _TEST_PATHS)


def _exports(folder: Folder) -> list[str]:
    """The plain variables that tox sets. Suites use them to find their settings, or to switch tests on."""
    tox = table(folder.ini("tox.ini"), "testenv")
    pairs = (
        re.fullmatch(r"([A-Z][A-Z0-9_]*)\s*=\s*([^{}]*)", line) for line in lines(tox.get("setenv", tox.get("set_env")))
    )
    ours = ("PYTHON", "PYTEST", "PATH", "COV", "PIP_", "REPORT", "HELPERS", "SWESTREAM")
    return [f"export {pair[1]}={shlex.quote(pair[2])}" for pair in pairs if pair and not pair[1].startswith(ours)]


def _touched(subject: ChangeInRepo, files: list[str]) -> tuple[str, ...]:
    """The ids of the test functions that the change adds or alters."""
    return tuple(
        "::".join((path, *name))
        for path in subject.change.paths(Role.TEST)
        if path in files
        for name in syntax.changed_functions(subject.base.read(path), subject.merged.read(path))
    )
