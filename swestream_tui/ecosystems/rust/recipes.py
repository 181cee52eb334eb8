"""The ladder of recipes. Crates are vendored, so that every later step works offline, with or without a lock file."""

import json
import posixpath
import shlex
from collections.abc import Iterator
from datetime import datetime, timedelta

from swestream_tui import shipped
from swestream_tui.domain.recipe import Layer, Recipe
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.ecosystems.rust import doctests, features, skeleton, toolchain
from swestream_tui.ecosystems.rust.cargo import Manifest
from swestream_tui.ecosystems.rust.selection import Selection

_MOST_WARMED = 30
"""A suite of up to this many targets is likely to be run whole, so it is compiled once in the image."""
_LATER = timedelta(days=365)
_ENV = {
    "CARGO_HOME": "/opt/cargo",
    "CARGO_TARGET_DIR": "/opt/cargo/target",
    "CARGO_PROFILE_DEV_DEBUG": "0",
    "CARGO_PROFILE_TEST_DEBUG": "0",
    "RUSTC_WORKSPACE_WRAPPER": "/opt/toolchain/bin/cap-lints",
}
# Under `#![deny(warnings)]` a newer compiler, or a helper that the hidden tests no longer use, would fail the build.
_CAP_LINTS = """
printf '#!/bin/sh\\nexec "$@" --cap-lints=warn\\n' >"$RUSTC_WORKSPACE_WRAPPER"
chmod 755 "$RUSTC_WORKSPACE_WRAPPER"
"""
_TIDY = """
# Some tests look for the project's programs in its `target` folder.
[ -e {workspace}/target ] || ln -s "$CARGO_TARGET_DIR" {workspace}/target
git ls-files -z --others -- '*Cargo.lock' | xargs -0r rm --
mkdir -p .git/info
echo Cargo.lock >>.git/info/exclude
"""
_VERSIONS = 'rustc --version\nls "$CARGO_HOME/vendor"'


def ladder(subject: ChangeInRepo) -> Iterator[Recipe]:
    """The last recipe is for when a release of the commit's time no longer builds."""
    selection, merged_at = Selection(subject), subject.date
    needed, pinned = toolchain.required(selection.workspace), toolchain.pinned(selection.workspace)
    exact = max(needed, pinned or toolchain.current(merged_at.date()))
    later = toolchain.shared(max(exact, toolchain.current((merged_at + _LATER).date())))
    month = merged_at.replace(day=1, hour=0, minute=0, second=0)
    builder = _Builder(selection)
    yield builder.recipe("rust-shared", exact if pinned else toolchain.shared(exact), month)
    yield builder.recipe("rust-exact", exact, merged_at)
    yield builder.recipe("rust-later", later, merged_at + _LATER)


class _Builder:
    def __init__(self, selection: Selection) -> None:
        self._selection, self._subject, self._workspace = selection, selection.subject, selection.workspace
        self._crates = selection.tested if len(selection.tested) <= _MOST_WARMED else selection.affected
        used = {*selection.changed_packages, *(crate.package for crate in self._crates)}
        self._features = {
            package: features.chosen(selection, package, doctests.chosen(selection, package))
            for package in selection.packages
            if package in used
        }

    def recipe(self, name: str, minor: int, cutoff: datetime) -> Recipe:
        return Recipe(
            name, (), (_toolchain(minor), self._vendor(cutoff), self._dependencies()), self._install(), _VERSIONS
        )

    def _vendor(self, cutoff: datetime) -> Layer:
        sides = [Manifest(self._subject.base, self._workspace.folder), self._workspace]
        texts = sorted({skeleton.described(side, side.snapshot) for side in sides if side.table})
        is_locked = all(side.snapshot.read(side.file("Cargo.lock")) for side in sides)
        command = "vendor.py" if is_locked else f"vendor.py {cutoff:%Y-%m-%dT%H:%M:%SZ}"
        files = {f"{number}.json": text for number, text in enumerate(texts)}
        return _layer("crates", command, files | {"yanked.py": shipped.read("sandboxes/rust/yanked.py")})

    def _dependencies(self) -> Layer:
        # The grader puts base's lock file back.
        files = {"skeleton.json": skeleton.described(self._workspace, self._subject.base)}
        builds = [
            _build(package, self._workspace.folder, names, ["--lib"]) for package, names in self._features.items()
        ]
        return _layer(
            "dependencies", "warm.py", files | {"builds.json": json.dumps(builds)}, {"CARGO_NET_OFFLINE": "true"}
        )

    def _install(self) -> Layer:
        builds = []
        for package, names in self._features.items():
            old = Manifest(self._subject.base, package.folder)
            wanted = {crate.target.flag for crate in self._crates if crate.package is package}
            names = [name for name in names if name in old.features]
            if flags := [each.flag for each in old.targets if each.flag in wanted and set(each.features) <= set(names)]:
                builds.append(_build(old, ".", names, flags))
        is_old = Manifest(self._subject.base, self._workspace.folder).table
        tidy = _TIDY.format(workspace=shlex.quote(f"./{self._workspace.folder}" if is_old else "."))
        return _layer("build", f"warm.py\n{tidy}", {"builds.json": json.dumps(builds)})


def _build(package: Manifest, start: str, names: list[str], targets: list[str]) -> dict[str, object]:
    folder = posixpath.relpath(package.folder, start)
    return {"name": package.name, "folder": folder, "features": names, "targets": targets}


def _toolchain(minor: int) -> Layer:
    wanted = shlex.join(map(toolchain.package, (minor, toolchain.resolver(minor))))
    files = {"toolchain.py": shipped.read("sandboxes/rust/toolchain.py")}
    return Layer("toolchain", f'/opt/swestream/bin/python "$INPUT/toolchain.py" {wanted}{_CAP_LINTS}', files, _ENV)


def _layer(name: str, command: str, files: dict[str, str], env: dict[str, str] | None = None) -> Layer:
    """`command` starts with the name of a script."""
    names = (command.split()[0], "skeleton.py", "invocation.py", "toml_text.py")
    helpers = {name: shipped.read(f"sandboxes/rust/{name}") for name in names}
    script = f'{shipped.read("sandboxes/rust/cache.sh")}/usr/bin/python3 -ESBu "$INPUT"/{command}'
    return Layer(name, script, helpers | files, env or {})
