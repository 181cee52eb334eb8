"""The linters, formatters and type checkers that a project's developers use, for a solver to use too."""

import re

from packaging.requirements import Requirement

from swestream_tui.ecosystems.python import requirements
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.python.manifests import Project

_USABLE = re.compile(
    r"black|ruff|isort|yapf|flake8|pycodestyle|pyflakes|pydocstyle|pylint|mypy|types-.*|coverage|pytest-(cov|xdist)"
)
"""These work offline. tox, nox and pre-commit would first download what they run."""


def of_project(folder: Folder, project: Project) -> list[Requirement]:
    """Only upper bounds are kept, so that a newer linter makes no new layer. The date picks the version."""
    hooks = re.findall(r"(?m)^[ -]*id: *(\w+)", folder.snapshot.read(".pre-commit-config.yaml"))
    declared = [requirement for group in project.groups.values() for requirement in group] + requirements.parse(hooks)
    bounds: dict[str, str] = {}
    for found in declared:
        if _USABLE.fullmatch(found.name) and found.name != project.name:
            upper = sorted(str(spec) for spec in found.specifier if spec.operator in ("<", "<="))
            bounds[found.name] = bounds.get(found.name) or ",".join(upper)
    return requirements.parse(name + upper for name, upper in bounds.items())
