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


class Imports:
    def __init__(self, root: Package) -> None:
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
                yield member, self._entry(member)
        for folder in _OUTPUT.findall(text) if in_tests else ():
            if not any(other.startswith(packages.join(owner.folder, folder) + "/") for other in self._paths):
                yield owner, None

    def _owner(self, path: str) -> Package:
        return max(
            (one for one in self._root.members if one.holds(path)), key=lambda one: len(one.folder), default=self._root
        )

    def _in_submodule(self, path: str) -> bool:
        return any(path.startswith(place) for place in re.findall(r"path = (\S+)", self._snapshot.read(".gitmodules")))

    def _entry(self, package: Package) -> str | None:
        entry = package.manifest.get("exports") or package.manifest.get("main") or "index"
        while isinstance(entry, dict | list) and entry:
            keys = (".", "node", "import", "require", "default")
            entry = entry[0] if isinstance(entry, list) else next((entry[key] for key in keys if key in entry), "index")
        return self.resolve(packages.join(package.folder, "package.json"), str(entry))

    def _aliased(self, owner: Package, member: Package) -> bool:
        """Whether the runner's settings send a package's name to its source."""
        places = {owner.folder, self._root.folder}
        pattern = f"{layout.RUNNER_SETTINGS}|{layout.COMPILER_SETTINGS}"
        files = (
            path for path in self._paths if (posixpath.dirname(path) or ".") in places and re.search(pattern, path)
        )
        texts = [*map(self._snapshot.read, files), str(owner.manifest.get("jest"))]
        scope = member.name.partition("/")[0]
        mapped = any(re.search(r"tsconfigPaths|pathsToModuleNameMapper", text) for text in texts)
        return any(scope in text and (mapped or re.search(r"\balias\b|moduleNameMapper", text)) for text in texts)


def package_of(name: str) -> str:
    return "/".join(name.split("/")[: 2 if name.startswith("@") else 1])
