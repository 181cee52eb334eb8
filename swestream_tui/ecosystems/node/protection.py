"""The paths that are put back before the tests run."""

import posixpath
import re
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.node import layout, product
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.node.settings import Settings

HOOKS = (layout.RUNNER_SETTINGS, layout.COMPILER_SETTINGS, r"(^|/)\.npmrc$")
"""What a runner or its compilers would load if a solution added it."""
_PACKAGES = r"(^|/)node_modules(/|$)"
_SOURCE_FOLDER = re.compile(r"(^|/)(src|lib|source|app)/(?!.*(test|mock|setup|jest|mocha))", re.IGNORECASE)


def protected(subject: ChangeInRepo, root: Package, jobs: Iterable[Invocation]) -> tuple[str, ...]:
    fixed = {file.path for file in subject.change.files if file.role is not Role.TEST}
    shipped = fixed | product.loaded_by(root, subject.change.paths(Role.SOURCE))
    settings = [Settings(root, job) for job in jobs]
    tests = {path for each in settings for path in each.tests() if not layout.is_test_path(path)} - shipped
    tools = {path for each in settings for path in _tools(each, shipped)}
    return (*_test_paths(subject), *HOOKS, _PACKAGES, *_exactly(tests), *_with_stand_ins(tools, subject))


def _test_paths(subject: ChangeInRepo) -> tuple[str, ...]:
    """The usual places of tests, without the product code that lies in them."""
    spared = product.product_files(subject.merged).difference(subject.change.paths(Role.TEST))
    if not spared:
        return layout.TEST_NAME, layout.TEST_FOLDER
    names = "|".join(map(re.escape, sorted(spared)))
    return (f"^(?!({names})$)(?s:.*?)(?:{layout.TEST_NAME}|{layout.TEST_FOLDER})",)


def _tools(settings: Settings, shipped: set[str]) -> set[str]:
    """What the settings load, and what that imports in turn, as far as the product's code."""
    found = settings.preloaded() - shipped
    queue = [*settings.texts, *found]
    for path in queue:
        new = {named for named in settings.named_by(path) - shipped - found if not _SOURCE_FOLDER.search(named)}
        found |= new
        queue += new
    return {path for path in found if posixpath.basename(path) != "package.json"}


def _exactly(paths: set[str]) -> list[str]:
    return [f"^({'|'.join(map(re.escape, sorted(paths)))})$"] if paths else []


def _with_stand_ins(paths: set[str], subject: ChangeInRepo) -> list[str]:
    """Each file, and any new one that an import of it would find first, such as `setup.js` beside `setup.ts`."""
    stems = {posixpath.splitext(path)[0] for path in paths}
    stems |= {posixpath.dirname(stem) for stem in stems if stem.endswith("/index")}
    stand_ins = {stem + suffix for stem in stems for suffix in (*layout.LANGUAGES, ".json")}
    return _exactly(paths | stand_ins.difference(subject.merged.paths))
