"""Reading Cargo.toml files: packages, their targets, and the workspace that they belong to."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.protocol import Unsupported
from swestream_tui.ecosystems.rust.layout import join, upwards

Table = dict[str, Any]
DEPENDENCY_TABLES = tuple(f"{kind}dependencies" for kind in ("", "dev-", "dev_", "build-", "build_"))


@dataclass(frozen=True)
class Target:
    """A crate that Cargo can build with the standard test harness."""

    flag: str
    """The option that chooses it, such as `--lib` or `--test=NAME`."""
    root: str
    features: tuple[str, ...] = ()
    """Those that it requires."""

    @property
    def is_integration(self) -> bool:
        return self.flag.startswith("--test")


@dataclass(frozen=True, eq=False)
class Manifest:
    """The Cargo.toml of a folder. It is empty if there is none."""

    snapshot: Snapshot
    folder: str

    @property
    def path(self) -> str:
        return self.file("Cargo.toml")

    def file(self, *names: str) -> str:
        return join(self.folder, *names)

    @cached_property
    def table(self) -> Table:
        return read_toml(self.snapshot, self.path)

    @property
    def name(self) -> str:
        """Empty for a workspace that is no package itself."""
        return str(self.table.get("package", {}).get("name", ""))

    def setting(self, key: str) -> str:
        """A text of `[package]`, which may be inherited from the workspace."""
        value = self.table.get("package", {}).get(key, "")
        if isinstance(value, dict):
            value = self.root.table.get("workspace", {}).get("package", {}).get(key, "")
        return str(value)

    def dependencies(self, kinds: tuple[str, ...] = DEPENDENCY_TABLES) -> Iterator[tuple[str, Table]]:
        """Those for any platform. A `path` is from the repository's top."""
        for table in (self.table, *self.table.get("target", {}).values()):
            for name, entry in (pair for kind in kinds for pair in table.get(kind, {}).items()):
                if isinstance(entry, dict) and entry.get("workspace"):
                    shared = self.root.table.get("workspace", {}).get("dependencies", {})
                    yield name, self.root._entry(shared.get(name, {})) | entry
                else:
                    yield name, self._entry(entry)

    def _entry(self, entry: Table | str) -> Table:
        if isinstance(entry, str):
            return {"version": entry}
        return entry | ({"path": self.file(entry["path"])} if "path" in entry else {})

    @property
    def local_folders(self) -> list[str]:
        """Those of the repository's other packages that it depends on, or patches a release with."""
        patches = [*self.table.get("patch", {}).values(), self.table.get("replace", {})]
        entries = [self._entry(entry) for table in patches for entry in table.values()]
        return [entry["path"] for entry in (*entries, *(each for _, each in self.dependencies())) if "path" in entry]

    @cached_property
    def features(self) -> set[str]:
        declared = self.table.get("features", {})
        hidden = {entry.removeprefix("dep:") for each in declared.values() for entry in each if entry[:4] == "dep:"}
        return {*declared, *({name for name, entry in self.dependencies() if entry.get("optional")} - hidden)}

    @cached_property
    def root(self) -> "Manifest":
        """The manifest of its workspace, which may be itself."""
        if named := self.table.get("package", {}).get("workspace"):
            return Manifest(self.snapshot, self.file(named))
        for above in (Manifest(self.snapshot, folder) for folder in upwards(self.folder)):
            if "workspace" in above.table:
                excluded = {above.file(each) for each in above.table["workspace"].get("exclude", ())}
                if excluded.isdisjoint(upwards(self.folder)) or above.lists(self.folder):
                    return above
        return self

    def lists(self, folder: str) -> bool:
        """Whether a folder is among the `members` of this workspace."""
        patterns = (self.file(each) for each in self.table.get("workspace", {}).get("members", ()))
        return any(each == folder or PurePosixPath("/", folder).match(f"/{each}") for each in patterns)

    @cached_property
    def reach(self) -> list["Manifest"]:
        """Of a workspace's root: itself, its members, and every manifest of the repository that those need."""
        folders = [posixpath.dirname(path) or "." for path in self.snapshot.paths if path.endswith("/Cargo.toml")]
        found = [self, *(Manifest(self.snapshot, each) for each in folders if each != self.folder and self.lists(each))]
        for manifest in found:
            for folder in (*manifest.local_folders, manifest.root.folder):
                if all(folder != each.folder for each in found) and (more := Manifest(self.snapshot, folder)).table:
                    found.append(more)
        return found

    @property
    def members(self) -> list["Manifest"]:
        """Of a workspace's root: its packages."""
        mine = [each for each in self.reach if each.name and each.root.folder == self.folder]
        return sorted(mine, key=lambda each: each.folder)

    @property
    def library(self) -> str:
        """The root file of its library, if it has one."""
        path = self.file(self.table.get("lib", {}).get("path", "src/lib.rs"))
        return path if self.snapshot.read(path) else ""

    @property
    def build_script(self) -> str:
        """Where its build script is, or would be."""
        named = self.table.get("package", {}).get("build")
        return self.file(named if isinstance(named, str) else "build.rs")

    @cached_property
    def targets(self) -> list[Target]:
        """Those that `cargo test` runs with the standard harness, apart from doctests and examples."""
        library = [Target("--lib", self.library)] if self.library and _is_tested(self.table.get("lib", {})) else []
        main = {self.name: path} if self.snapshot.read(path := self.file("src/main.rs")) else {}
        binaries = self._targets("bin", main | self._discovered("src/bin"))
        return [*library, *binaries, *self._targets("test", self._discovered("tests"))]

    def _discovered(self, folder: str) -> dict[str, str]:
        pattern = re.compile(re.escape(self.file(folder)) + r"/([^/.][^/]*)(?:/main)?\.rs")
        return {found[1]: path for path in self.snapshot.paths if (found := pattern.fullmatch(path))}

    def _targets(self, kind: str, discovered: dict[str, str]) -> Iterator[Target]:
        declared = {entry.get("name", ""): entry for entry in self.table.get(kind, ())}
        roots = {
            name: self.file(each["path"]) if "path" in each else discovered.get(name) for name, each in declared.items()
        }
        is_automatic = not declared or self.setting("edition") not in ("", "2015")
        if self.table.get("package", {}).get(f"auto{kind}s", is_automatic):
            roots = {name: path for name, path in discovered.items() if path not in roots.values()} | roots
        for name, root in roots.items():
            if root and _is_tested(entry := declared.get(name, {})):
                yield Target(f"--{kind}={name}", root, tuple(entry.get("required-features", ())))


def _is_tested(entry: Table) -> bool:
    return bool(entry.get("test", True) and entry.get("harness", True))


def read_toml(snapshot: Snapshot, path: str) -> Table:
    try:
        return tomllib.loads(snapshot.read(path))
    except tomllib.TOMLDecodeError as error:
        raise Unsupported(f"{path} is not valid TOML: {error}") from error


def owner(snapshot: Snapshot, path: str) -> Manifest | None:
    """The nearest package above a file."""
    manifests = (Manifest(snapshot, folder) for folder in upwards(posixpath.dirname(path)))
    return next((manifest for manifest in manifests if manifest.name), None)


def added(subject: ChangeInRepo) -> tuple[str, ...]:
    """The crates that the changed packages newly depend on, or need in a version that is not compatible."""
    new: set[str] = set()
    for package in filter(None, (owner(subject.merged, path) for path in subject.change.paths(Role.SOURCE))):
        before, after = (
            {
                name: str(entry.get("version", ""))
                for name, entry in side.dependencies(("dependencies",))
                if "path" not in entry
            }
            for side in (Manifest(subject.base, package.folder), package)
        )
        for name, version in after.items():
            if name not in before or _series(before[name]) != _series(version):
                new.add(f"{name}@{version}" if name in before else name)
    return tuple(sorted(new))


def _series(requirement: str) -> str:
    """What all compatible versions share: the numbers up to the first that is not zero."""
    found = re.search(r"(0\.)*\d+", requirement)
    return found[0] if found else ""
