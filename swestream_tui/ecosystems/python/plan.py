"""The command that runs a change's tests."""

import re
import shlex

from swestream_tui import shipped
from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.python import install, layout, pytest_settings, syntax
from swestream_tui.ecosystems.python.files import Folder, lines, table
from swestream_tui.ecosystems.python.selection import PythonTests

_FAMILY = r"^(?:.*?::[^\[]*|.*)"
_HELPERS = ("reader.py", "swestream_pytest.py", "swestream_messages.py")
_PROTECTED = (
    r"(^|/)(conftest|sitecustomize|usercustomize)(\.py[co]?$|/)",
    r"\.pth$",
    r"\.(dist|egg)-info/entry_points\.txt$",
    r"(^|/)(" + "|".join(map(re.escape, pytest_settings.FILES)) + ")$",
    r"(^|/)tests?/",
    r"^testing/",
    r"(^|/)(test_[^/]*|[^/]*_tests?)\.py$",
)


def plan(subject: ChangeInRepo) -> TestPlan:
    root = layout.project_root(subject)
    base, merged = Folder(subject.base, root), Folder(subject.merged, root)
    settings = pytest_settings.read(merged)
    files = PythonTests(subject, merged, settings).files()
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
    arguments = shlex.join(["--", *(f"/testbed/{file}" for file in files)])
    steps.append(f'PYTHONHASHSEED=$((SWESTREAM_TURN + 1)) python "$HELPERS/swestream_pytest.py" {arguments}')
    return TestPlan("\n".join(steps), helpers, _PROTECTED, _touched(subject, files), _FAMILY, tuple(files))


def _exports(folder: Folder) -> list[str]:
    """The plain variables that tox sets. Suites use them to find their settings, or to switch tests on."""
    tox = table(folder.ini("tox.ini"), "testenv")
    pairs = (
        re.fullmatch(r"([A-Z][A-Z0-9_]*)\s*=\s*([^{}]*)", line) for line in lines(tox.get("setenv", tox.get("set_env")))
    )
    ours = ("PYTHON", "PYTEST", "PATH", "COV", "PIP_", "REPORT", "HELPERS", "SWESTREAM")
    return [f"export {pair[1]}={shlex.quote(pair[2])}" for pair in pairs if pair and not pair[1].startswith(ours)]


def _touched(subject: ChangeInRepo, files: list[str]) -> tuple[str, ...]:
    return tuple(
        "::".join((path, *name))
        for path in subject.change.paths(Role.TEST)
        if path in files
        for name in syntax.changed_functions(subject.base.read(path), subject.merged.read(path))
    )
