"""The command that runs a change's tests."""

import json
from collections.abc import Iterable

from swestream_tui.domain.change import Role
from swestream_tui.domain.recipe import TestPlan
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems import compiled
from swestream_tui.ecosystems.helpers import COMPILE_CACHE, scripts
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.rust import doctests, features, imports, items, protection
from swestream_tui.ecosystems.rust.selection import Crate, Selection

_BUILDING = (
    "invocation.py",
    "toml_text.py",
    "cargo.py",
    "manifests.py",
    "regions.py",
    "edits.py",
    "canary.py",
    "modules.py",
)
_RUNNING = ("run.py", "libtest.py", "doctests.py", "messages.py", "reader.py")
_FAMILY = r"^.*?(?=::case_\d|$)"


def plan(subject: ChangeInRepo, more: Iterable[str] = ()) -> TestPlan:
    selection = Selection(subject)
    crates = selection.chosen(set(more))
    examples = {package: doctests.chosen(selection, package) for package in selection.packages}
    packages = [each for each in selection.packages if examples[each] or any(one.package is each for one in crates)]
    if not packages:
        raise Unsupported("found no #[test] function and no changed doctest in the Cargo workspace")
    chosen = {package.folder: features.chosen(selection, package, examples[package]) for package in packages}
    sources, test_files = _files(subject, crates)
    regions = {path: items.test_regions(subject.merged.read(path)) for path in sources}
    spec = {
        "manifests": {
            each.path: {
                "base": subject.base.read(each.path),
                "merged": subject.merged.read(each.path),
                "features": chosen.get(each.folder, []),
            }
            for each in selection.workspace.reach
        },
        "sources": {path: list(found) for path, found in regions.items()},
        "test_files": test_files,
        "packages": [
            {
                "name": package.name,
                "folder": package.folder,
                "edition": package.setting("edition") or "2015",
                "features": chosen[package.folder],
                "library": package.library,
                "targets": [_target(crate) for crate in crates if crate.package is package],
                "doctests": {each.id: each.text for each in examples[package]},
            }
            for package in packages
        ],
    }
    # A file that the test patch touches must be named here, or the grader would put all of it back.
    split = {file.path for file in subject.change.files if file.holds_tests}
    return TestPlan(
        command=compiled.RUN,
        helpers=scripts("rust", *_BUILDING, *_RUNNING)
        | scripts("shared", "reporting.py", "products.py")
        | {"plan.json": json.dumps(spec)},
        protected=protection.patterns(selection, test_files),
        touched=(
            *(test for crate in crates for test in crate.touched),
            *(each.id for found in examples.values() for each in found if each.is_touched),
        ),
        family=_FAMILY,
        files=tuple(sorted({file for crate in crates for file in crate.files})),
        unprivileged=True,
        regions={path: {} for path in sorted(split)} | {path: found for path, found in regions.items() if found},
        edits_tests=True,
        compile_cache=COMPILE_CACHE,
    )


def _files(subject: ChangeInRepo, crates: list[Crate]) -> tuple[list[str], list[str]]:
    """The crates' old source files, and the files that hold only tests."""
    own = [module for crate in crates for module in crate.modules if not module.inline]
    product = {module.file for module in own if not module.is_test_only} - set(subject.change.paths(Role.TEST))
    return sorted(product.intersection(subject.base.paths)), sorted({module.file for module in own} - product)


def _target(crate: Crate) -> dict[str, object]:
    homes = [
        {
            "module": home.path,
            "file": home.file,
            "inline": home.inline,
            "whole": home.is_test_only,
            "imports": imports.inherited(crate, home),
        }
        for home in crate.homes
    ]
    return {"flag": crate.target.flag, "root": crate.target.root, "homes": homes}
