"""Which files of a Go repository the grader puts back."""

import re
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.go import layout, modules
from swestream_tui.ecosystems.roles import role_of

_TEST_FOLDERS = rf"(^|/)(testdata|tests?)/|{layout.HELPERS}"
_IMPORTS_TESTING = r'^(import)?[[:space:]]*([[:alnum:]_.]+ )?"(testing|[^"]*/(testify|gomega|ginkgo)(/[^"]*)?)"'


def patterns(subject: ChangeInRepo, used: Iterable[modules.Module], workspaces: list[str]) -> tuple[str, ...]:
    """`used` are the modules that the tests are built with, and `workspaces` the go.work files that the fix alters."""
    product = sorted({re.escape(layout.folder_of(path)) + r"/[^/]+\.go" for path in product_files(subject.merged)})
    manifests = {path for side in (subject.base, subject.merged) for path in side.paths if path.endswith("go.mod")}
    vendored = [module for module in used if modules.is_vendored(subject, module)]
    return (
        r"_test\.go$",
        _except(product, _TEST_FOLDERS),
        # A go.mod of the solution's own, in a tested package's folder, would bring its own replacements.
        _except(map(re.escape, sorted({"go.mod", *manifests})), r"(^|/)go\.mod$"),
        _except(map(re.escape, workspaces), r"(^|/)go\.work$"),
        *(f"^{re.escape(module.file('vendor'))}/" for module in vendored),
        *(f"^{re.escape(module.file('go.mod'))}$" for module in vendored),
    )


def product_files(snapshot: Snapshot) -> frozenset[str]:
    """The files of packages that are named like test helpers, but that the product imports."""
    code = [path for path in snapshot.paths if layout.is_built(path) and not path.endswith("_test.go")]
    doubtful = {
        layout.folder_of(path) for path in code if role_of(path) is Role.TEST and not re.match(r"tests?/", path)
    }
    if not doubtful:
        return frozenset()
    helpers = {layout.folder_of(path) for path in set(code).intersection(snapshot.search(_IMPORTS_TESTING))}
    importers = {folder: _importers(snapshot, folder, code) for folder in doubtful - helpers}
    product = {layout.folder_of(path) for path in code if role_of(path) is Role.SOURCE} - helpers
    while reached := {folder for folder in importers.keys() - product if importers[folder] & product}:
        product |= reached
    return frozenset(path for path in code if layout.folder_of(path) in doubtful & product)


def _importers(snapshot: Snapshot, folder: str, code: list[str]) -> set[str]:
    name = re.sub(r"[^A-Za-z0-9/_-]", ".", modules.owner(snapshot, folder).package(folder))
    return set(map(layout.folder_of, set(code).intersection(snapshot.search(f'"{name}"'))))


def _except(exempt: Iterable[str], pattern: str) -> str:
    """Matches the paths that `pattern` does, apart from those that one of `exempt` matches whole."""
    return f"(?s)^(?!(?:{'|'.join(exempt)})$).*(?:{pattern})"
