"""Which of the declared packages an image gets."""

import re
from collections.abc import Iterable

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.python import mentions, requirements
from swestream_tui.ecosystems.python.manifests import Project

_TEST_GROUP = re.compile(r"(dev-|unit-?|py)?test(s|ing)?(-dev|-core|-base)?")
_DEV_GROUP = re.compile(r"dev(el|elop|elopment)?|ci")
_IDLE_GROUP = re.compile(
    r".*\b(docs?|documentation|rtd|lint(ers?|ing)?|style|format|typ(e|es|ing)|mypy|release|publish|build|examples?"
    r"|bench(marks?)?|pre-commit|min(imum|imal)?|old(est)?|gpu|cuda|fuzz(ing)?|cibw|hatch|tox|pyinstaller|maintenance)\b.*"
)
_TOOLS = re.compile(
    r"(tox|nox|flake8|sphinx|sphinxcontrib|mkdocs|pre-commit|types|hatch|mypy|pylint|jupyter)(-.*)?|.*-stubs|black|ruff"
    r"|isort|pyright|twine|build|wheel|pip|pip-tools|uv|poetry|bump2?version|coverage|coveralls|codecov|furo|ipython"
    r"|ipdb|check-manifest|pycodestyle|pyflakes|pydocstyle|doc8|bandit|invoke|towncrier|myst-parser|diff-cover"
    r"|pytest-(cov|xdist|sugar|randomly|random-order|runner|watch|black|flake8|mypy|pylint)"
)
"""They check, measure or publish a project. Its tests seldom import them, and some slow every start of pytest."""
_HUGE = re.compile(
    r"torch.*|tensorflow.*|jax(lib)?|cupy.*|nvidia-.*|.*transformers|pyspark|ray|vllm|paddlepaddle|keras|xgboost|catboost"
)
"""With what they pull in, these take gigabytes."""


def for_tests(base: Project, merged: Project, broad: bool, code: str) -> list[Requirement]:
    """What the tests need beyond the run-time packages, on either side of the change. `code` is the changed files'."""
    old = {requirement.name for group in base.groups.values() for requirement in group}
    added = [found for found in _of_groups(merged, _useful(merged)) if found.name not in old]
    return _union(_union(_declared(merged, broad, code), _worthwhile(added, code)), _declared(base, broad, code))


def against_skips(project: Project, snapshot: Snapshot) -> list[Requirement]:
    """The development packages that tests import, and the extras without which tests skip.

    A test that is skipped guards nothing, so a solution could break whatever only that test reaches.
    """
    development = _worthwhile(_of_groups(project, filter(_DEV_GROUP.fullmatch, project.groups)), "")
    extras = _worthwhile(_of_groups(project, _useful(project)), "")
    tests = mentions.optional_imports(snapshot) if extras else ""
    skips = "\n".join(line for line in tests.split("\n") if "importorskip" in line)
    imported = [found for found in development if mentions.is_imported(found.name, tests)]
    return _union(imported, [found for found in extras if mentions.is_imported(found.name, skips)])


def from_conda(packages: list[Requirement], code: str) -> list[Requirement]:
    """Those of a conda environment's packages that some code names, and pytest's plug-ins."""
    named = [found for found in packages if mentions.is_named(found.name, code) or found.name.startswith("pytest-")]
    return _worthwhile(named, code)


def at_run_time(base: Project, merged: Project) -> list[Requirement]:
    return _union(_resolved(merged, merged.runtime), _resolved(base, base.runtime))


def _declared(project: Project, broad: bool, code: str) -> list[Requirement]:
    tests = _of_groups(project, filter(_TEST_GROUP.fullmatch, project.groups))
    if broad:
        return _union(tests, _worthwhile(_of_groups(project, _useful(project)), code))
    development = _of_groups(project, filter(_DEV_GROUP.fullmatch, project.groups))
    return _without_tools(tests, code) or _without_tools(development, code)


def _useful(project: Project) -> list[str]:
    return [name for name in project.groups if not _IDLE_GROUP.fullmatch(name)]


def _without_tools(found: list[Requirement], code: str) -> list[Requirement]:
    return [each for each in found if not _TOOLS.fullmatch(each.name) or mentions.is_imported(each.name, code)]


def _worthwhile(found: list[Requirement], code: str) -> list[Requirement]:
    """Of packages that tests may not need: without tools, huge ones and addresses, unless the code imports them."""
    return [
        each
        for each in found
        if not (each.url or _TOOLS.fullmatch(each.name) or _HUGE.fullmatch(each.name))
        or mentions.is_imported(each.name, code)
    ]


def _union(first: list[Requirement], second: list[Requirement]) -> list[Requirement]:
    """Where both name a package, the first has its way: the two may not be satisfiable together."""
    named = {requirement.name for requirement in first}
    return first + [requirement for requirement in second if requirement.name not in named]


def _of_groups(project: Project, names: Iterable[str]) -> list[Requirement]:
    return _resolved(project, [requirement for name in names for requirement in project.groups[name]])


def _resolved(project: Project, found: list[Requirement]) -> list[Requirement]:
    """Replaces `project[extra]` by what the extra holds."""
    found, seen = list(found), set[str]()
    own = (project.name, requirements.ITSELF)
    for requirement in found:
        if requirement.name in own:
            for extra in sorted(set(map(canonicalize_name, requirement.extras)) - seen):
                seen.add(extra)
                found += project.groups.get(extra, [])
    return [requirement for requirement in found if requirement.name not in own]
