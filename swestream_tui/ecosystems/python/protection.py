"""The paths that the grader puts back: tests, and whatever pytest would load as its settings or as a plug-in."""

import re
from collections.abc import Collection

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.python import layout, product, pytest_settings, suite
from swestream_tui.ecosystems.python.files import Folder
from swestream_tui.ecosystems.roles import role_of

_RUNNER_HOOKS = (
    r"(^|/)(conftest|sitecustomize|usercustomize)(\.py[co]?$|(\.[\w-]+)?\.so$|/)",
    r"\.pth$",
    r"-pytest-[^/]*\.pyc$",
    r"\.(dist|egg)-info/entry_points\.txt$",
)
_SETTINGS = (r"(^|/)(" + "|".join(map(re.escape, pytest_settings.FILES)) + ")$",)
_TEST_PATHS = (
    r"(^|/)tests?/",
    r"^testing/",
    f"^({layout.TEST_SITE.pattern})(/|$)",
    r"(^|/)(test_[^/]*|[^/]*_tests?)\.py$",
)
_PLUGIN_LIST = re.compile(r"^pytest_plugins\b[^=\n]*=\s*(\[[^]]*]|\([^)]*\)|.*)", re.MULTILINE)


def protected(subject: ChangeInRepo, root: str, spared: Collection[str], loaded: Collection[str]) -> tuple[str, ...]:
    """Regular expressions for those paths.

    `spared` names the settings files that a solution may edit, and `loaded` what is loaded to set the tests up.
    """
    usual = _RUNNER_HOOKS + _except(_SETTINGS, sorted(map(re.escape, spared))) + _except(_TEST_PATHS, _product(subject))
    tests = {path for side in (subject.base, subject.merged) for path in suite.test_files(Folder(side, root))}
    tests |= {path for path in loaded if "test" in path and path not in layout.changed_source(subject)}
    found = {re.escape(path) + "$" for path in tests | _plugins(subject, root) if not _matches(usual, path)}
    found |= {re.escape(folder) for folder in map(suite.test_folder, tests) if folder and not _matches(usual, folder)}
    return (*usual, f"^({'|'.join(sorted(found))})") if found else usual


def _matches(patterns: tuple[str, ...], path: str) -> bool:
    return any(re.search(pattern, path) for pattern in patterns)


def _except(patterns: tuple[str, ...], spared: list[str]) -> tuple[str, ...]:
    return tuple(f"^(?!({'|'.join(spared)})$)(?s:.*?){pattern}" for pattern in patterns) if spared else patterns


def _product(subject: ChangeInRepo) -> list[str]:
    """Regular expressions for the product code that only looks like tests."""
    tests = {file.path for file in subject.change.files if file.role is Role.TEST}
    files = product.product_files(subject.merged) | product.product_files(subject.base).difference(subject.merged.paths)
    if not (files := files - tests):
        return []
    # A solution may add modules to a package that is product code throughout.
    others = {product.test_package(path) for path in subject.merged.paths if path.endswith(".py") and path not in files}
    packages = set(map(product.test_package, files)) - others - {""}
    return sorted([*map(re.escape, files), *(rf"{re.escape(package)}.*\.py" for package in packages)])


def _plugins(subject: ChangeInRepo, root: str) -> set[str]:
    """The modules that `-p` or `pytest_plugins` load, unless the fix changes them or the product offers them."""
    folder = Folder(subject.merged, root)
    names = set(re.findall(r"(?:^| )-p ?([\w.]+)", " ".join(pytest_settings.read(folder).words("addopts"))))
    for path in subject.merged.search("^pytest_plugins"):
        for listed in _PLUGIN_LIST.findall(subject.merged.read(path)):
            names.update(re.findall(r"""["']([\w.]+)["']""", listed))
    modules = [name for name in folder.names() if name.endswith(".py") and ".".join(layout.module_parts(name)) in names]
    plugins = set(map(folder.path, modules)).difference(layout.changed_source(subject))

    def is_offered(name: str) -> bool:
        users = set(subject.merged.search(rf"(import |from |\.){layout.module_parts(name)[-1]}([^[:alnum:]_]|$)"))
        manifests = [subject.merged.read(path) for path in users if role_of(path) is Role.MANIFEST]
        return any("pytest11" in text for text in manifests) or Role.SOURCE in map(role_of, users - plugins)

    return {folder.path(name) for name in modules if folder.path(name) in plugins and not is_offered(name)}
