"""Reading package.json files, and finding the project that a change belongs to."""

import json
import posixpath
import re
from collections import Counter
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from swestream_tui.domain.change import Role
from swestream_tui.domain.snapshot import ChangeInRepo, Snapshot
from swestream_tui.ecosystems.node import layout
from swestream_tui.ecosystems.protocol import Unsupported

Json = dict[str, Any]
GROUPS = ("dependencies", "optionalDependencies", "devDependencies")


def load(text: str) -> Json:
    """A broken file reads as empty, and the build then says why."""
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def join(*parts: str) -> str:
    return posixpath.normpath(posixpath.join(*parts))


def upwards(folder: str) -> list[str]:
    return [str(place) for place in (PurePosixPath(folder), *PurePosixPath(folder).parents)]


@dataclass(frozen=True)
class Package:
    snapshot: Snapshot
    folder: str

    @cached_property
    def manifest(self) -> Json:
        return load(self.text("package.json"))

    @property
    def name(self) -> str:
        return str(self.manifest.get("name") or "")

    def text(self, name: str) -> str:
        return self.snapshot.read(join(self.folder, name))

    def strings(self, *keys: str) -> dict[str, str]:
        """The entries of one or more tables, such as `scripts`."""
        tables = (table for key in keys if isinstance(table := self.manifest.get(key), dict))
        return {name: value for table in tables for name, value in table.items() if isinstance(value, str)}

    def holds(self, path: str) -> bool:
        return self.folder == "." or path.startswith(f"{self.folder}/")

    @cached_property
    def members(self) -> list["Package"]:
        """This package, its workspaces, and the folders that they depend on."""
        globs = self._workspace_globs()
        found = {self.folder: self}
        for path in self.snapshot.paths if globs else ():
            if path.endswith("/package.json") and self.holds(path) and "/node_modules/" not in path:
                folder = posixpath.dirname(path)
                matching = [
                    glob for glob in globs if _matches(posixpath.relpath(folder, self.folder), glob.lstrip("!"))
                ]
                if matching and not any(glob.startswith("!") for glob in matching):
                    found.setdefault(folder, Package(self.snapshot, folder))
        for member in list(found.values()):
            for wanted in member.strings(*GROUPS).values():
                if local := re.fullmatch(r"(?:file|link|portal):(.+)", wanted):
                    package = Package(self.snapshot, join(member.folder, local[1]))
                    if package.manifest and self.holds(package.folder):
                        found.setdefault(package.folder, package)
        return list(found.values())

    def _workspace_globs(self) -> list[str]:
        declared = self.manifest.get("workspaces")
        declared = declared.get("packages") if isinstance(declared, dict) else declared
        listed = re.search(r"(?ms)^packages:(.*?)(?=^\w|\Z)", re.sub(r"#.*", "", self.text("pnpm-workspace.yaml")))
        globs = re.findall(r"""[^\s,\[\]"'-][^\s,\[\]"']*""", listed[1]) if listed else declared
        return [glob for glob in globs if isinstance(glob, str)] if isinstance(globs, list) else []


def owners(snapshot: Snapshot, path: str) -> list[Package]:
    """The packages around a file, the nearest first. A package.json that only sets the module type makes none."""
    around = (Package(snapshot, folder) for folder in upwards(posixpath.dirname(path) or "."))
    return [package for package in around if package.manifest.keys() & {"name", "scripts", "workspaces", *GROUPS}]


def project(subject: ChangeInRepo) -> Package:
    """The folder to install in, as it is after the change."""
    tests = [path for path in subject.change.paths(Role.TEST) if layout.is_test_file(path, subject.merged.read(path))]
    sources = [file.path for file in subject.change.files if file.role is Role.SOURCE and layout.is_code(file.path)]
    votes = Counter(root.folder for path in tests or sources if (root := _root(owners(subject.merged, path))))
    if not votes:
        raise Unsupported("found no package.json above the changed files")
    return Package(subject.merged, votes.most_common(1)[0][0])


def added(subject: ChangeInRepo) -> tuple[str, ...]:
    new: set[str] = set()
    for file in subject.change.files:
        if file.role is Role.MANIFEST and posixpath.basename(file.path) == "package.json":
            before, after = (Package(side, posixpath.dirname(file.path)) for side in (subject.base, subject.merged))
            new |= after.strings("dependencies").keys() - before.strings("dependencies")
    return tuple(sorted(new))


def _root(around: list[Package]) -> Package | None:
    for package in around:
        for outer in reversed(around):
            if outer is not package and any(member.folder == package.folder for member in outer.members):
                return outer
        if package.strings("devDependencies") or package is around[-1]:
            return package
    return None


def _matches(folder: str, glob: str) -> bool:
    glob = posixpath.normpath(glob)
    return fnmatchcase(folder, glob) and ("**" in glob or folder.count("/") == glob.count("/"))
