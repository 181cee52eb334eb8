"""Following imports through the repository."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from swestream_tui.ecosystems.node import layout, packages, syntax
from swestream_tui.ecosystems.node.packages import Package

_SUFFIXES = ("", *layout.LANGUAGES, ".json")
_OUTPUT = re.compile(r"""["'`](?:\.\.?/)+(dist|build|distribution|lib|out)/""")
_MOST_FILES = 400


@dataclass
class Imported:
    """What some files import, directly or through others."""

    files: set[str] = field(default_factory=set)
    unbuilt: set[str] = field(default_factory=set)
    """The folders of the packages whose build output is used, and is not in the repository."""
    packages: set[str] = field(default_factory=set)
    """The names of the packages, from outside the repository or not."""


class Imports:
    def __init__(self, root: Package, settings: Iterable[str] = ()) -> None:
        """`settings` are the texts of the runner's settings files that their names alone do not show."""
        self._given = list(settings)
        self._texts: dict[str, list[str]] = {}
        self._root, self._snapshot = root, root.snapshot
        self._paths = set(root.snapshot.paths)
        self._named = {member.name: member for member in root.members if member.name}

    def resolve(self, path: str, name: str) -> str | None:
        """The file that a relative import means. TypeScript imports a .ts file as .js."""
        target = packages.join(posixpath.dirname(path), name.partition("?")[0])
        stems = (target, re.sub(r"\.[cm]?jsx?$", "", target), packages.join(target, "index"))
        return next((stem + suffix for stem in stems for suffix in _SUFFIXES if stem + suffix in self._paths), None)

    def reach(self, tests: Iterable[str]) -> Imported:
        queue, reach = list(tests), Imported()
        for path in queue:
            if path in reach.files or len(reach.files) > _MOST_FILES or not layout.is_code(path):
                continue
            reach.files.add(path)
            names = syntax.imports(self._snapshot.read(path))
            reach.packages.update(package_of(name) for name in names if not name.startswith("."))
            for package, found in self._targets(path):
                if found:
                    queue.append(found)
                else:
                    reach.unbuilt.add(package.folder)
        return reach

    def _targets(self, path: str) -> Iterator[tuple[Package, str | None]]:
        text, owner = self._snapshot.read(path), self._owner(path)
        in_tests = layout.is_test_path(path)
        for name in syntax.imports(text):
            member = self._named.get(package_of(name))
            if name.startswith("."):
                folder = packages.join(posixpath.dirname(path), name)
                if (package := Package(self._snapshot, folder)).manifest:
                    yield package, self._entry(package)
                # Source files name much that they never load, in strings and comments.
                elif (found := self.resolve(path, name)) or (in_tests and not self._in_submodule(folder)):
                    yield owner, found
            # Source that imports its own package is not built first: the runner maps or mocks the name.
            elif member and (in_tests or member is not owner) and not self._aliased(owner, member):
                yield member, self._entry(member, "." + name.removeprefix(member.name), self._conditions(owner))
        for folder in _OUTPUT.findall(text) if in_tests else ():
            if not any(other.startswith(packages.join(owner.folder, folder) + "/") for other in self._paths):
                yield owner, None

    def _owner(self, path: str) -> Package:
        return max(
            (one for one in self._root.members if one.holds(path)), key=lambda one: len(one.folder), default=self._root
        )

    def _in_submodule(self, path: str) -> bool:
        return any(path.startswith(place) for place in re.findall(r"path = (\S+)", self._snapshot.read(".gitmodules")))

    def _entry(self, package: Package, subpath: str = ".", conditions: Iterable[str] = ()) -> str | None:
        """The file that an import of a package, or of a path in it, means."""
        entry, star = _exported(package.manifest, subpath)
        keys = (*conditions, "node", "import", "require", "default")
        while isinstance(entry, dict | list) and entry:
            entry = entry[0] if isinstance(entry, list) else next((entry[key] for key in keys if key in entry), "index")
        return self.resolve(packages.join(package.folder, "package.json"), str(entry).replace("*", star))

    def _conditions(self, owner: Package) -> list[str]:
        """The runner's own conditions, by which a package's `exports` may lead to its source."""
        lists = (found for text in self._settings(owner) for found in re.findall(r"\bconditions: *\[([^]]*)", text))
        return [name for found in lists for name in re.findall(r"[@\w/:.-]+", found) if name != "default"]

    def _aliased(self, owner: Package, member: Package) -> bool:
        """Whether the runner's settings send a package's name to its source."""
        texts, scope = self._settings(owner), member.name.partition("/")[0]
        mapped = any(re.search(r"tsconfigPaths|pathsToModuleNameMapper", text) for text in texts)
        return any(scope in text and (mapped or re.search(r"\balias\b|moduleNameMapper", text)) for text in texts)

    def _settings(self, owner: Package) -> list[str]:
        """The texts of the settings beside a package and at the top, each with the files that it imports."""
        if owner.folder not in self._texts:
            places, pattern = {owner.folder, self._root.folder}, f"{layout.RUNNER_SETTINGS}|{layout.COMPILER_SETTINGS}"
            near = (path for path in self._paths if (posixpath.dirname(path) or ".") in places)
            files = [path for path in near if re.search(pattern, path) and not re.search(layout.KARMA_SETTINGS, path)]
            self._texts[owner.folder] = [*map(self._with_imports, files), str(owner.manifest.get("jest")), *self._given]
        return self._texts[owner.folder]

    def _with_imports(self, path: str) -> str:
        text = self._snapshot.read(path)
        is_table = layout.is_code(path) and "config" in path
        names = [name for name in syntax.imports(text) if name.startswith(".")] if is_table else []
        return "\n".join([text, *(self._snapshot.read(self.resolve(path, name) or "") for name in names)])


def _exported(manifest: packages.Json, subpath: str) -> tuple[object, str]:
    """What a manifest gives for a path in its package, and what a star in that stands for."""
    exports = manifest.get("exports")
    if not exports:
        return (manifest.get("main") or "index") if subpath == "." else subpath, ""
    if not (isinstance(exports, dict) and any(key.startswith(".") for key in exports)):
        return exports, ""
    for key in sorted(exports, key=lambda key: ("*" in key, -len(key))):
        if found := re.fullmatch(re.escape(key).replace(r"\*", "(.*)"), subpath):
            return exports[key], "".join(found.groups())
    return subpath, ""


def package_of(name: str) -> str:
    return "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
