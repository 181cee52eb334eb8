"""What must be built before the tests can run. Images hold no build output, so none is ever stale."""

import posixpath
import re
import shlex

from swestream_tui.ecosystems.node import packages, scripts
from swestream_tui.ecosystems.node.imports import Imported
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Package

_USUAL = ("build", "compile", "prepare", "prepack", "prepublish", "prepublishOnly")


def steps(root: Package, base: Package, reach: Imported, sources: list[str]) -> list[tuple[str, str]]:
    """Each step's folder and command, with the packages that others depend on first."""
    members = {member.folder: member for member in root.members}
    folders = set(reach.unbuilt)
    for path in set(sources) - reach.files:
        # The tests may get at this file through build output that is committed.
        owner = max((folder for folder, member in members.items() if member.holds(path)), key=len, default=root.folder)
        if _before_tests(members[owner]) and any(re.search(r"(^|/)(lib|dist|build)/", file) for file in reach.files):
            folders.add(owner)
    ordered: dict[str, Package] = {}
    for folder in sorted(folders):
        _visit(members.get(folder, root), root, ordered, set())
    found = []
    for package in ordered.values():
        # A solver's package has the scripts of base.
        earlier = Package(base.snapshot, package.folder)
        commands = _commands(earlier if earlier.manifest else package)
        found += [(package.folder, command) for command in commands]
    return found or [(root.folder, command) for command in _commands(base) if folders]


def compiled(root: Package, invocation: Invocation, path: str) -> str:
    """Where a TypeScript test lands, in a project that runs its compiler's output. Else the path itself."""
    package = Package(root.snapshot, invocation.folder)
    settings = dict(re.findall(r'"(outDir|rootDir)"\s*:\s*"([^"]*)"', package.text("tsconfig.json")))
    output = posixpath.normpath(settings.get("outDir", "."))
    if not re.search(r"\.[cm]?ts$", path) or not any(
        f"{place}/".startswith(f"{output}/") for place in invocation.places
    ):
        return path
    name = posixpath.relpath(path, packages.join(package.folder, settings.get("rootDir", ".")))
    if (
        "rootDir" not in settings
        and name.startswith("src/")
        and not any("/src" in place for place in invocation.places)
    ):
        name = name.removeprefix("src/")
    return packages.join(package.folder, output, name.removesuffix("ts") + "js")


def _visit(package: Package, root: Package, ordered: dict[str, Package], seen: set[str]) -> None:
    if package.folder in seen:
        return
    seen.add(package.folder)
    for member in root.members:
        if member.name in package.strings(*packages.GROUPS, "peerDependencies"):
            _visit(member, root, ordered, seen)
    ordered.setdefault(package.folder, package)


def _commands(package: Package) -> list[str]:
    table = package.strings("scripts")
    usual = (name for name in _USUAL if name in table and not re.search("husky|git-hooks", table[name]))
    return _before_tests(package) or [_run(name) for name in usual][:1]


def _before_tests(package: Package) -> list[str]:
    """The building that the project's own test script does."""
    found: list[str] = []
    for command in scripts.expand(package.strings("scripts"), "test"):
        if any(re.search(r"lint|\b(types?|typecheck|tsd?)\b", name) for name in command.through[1:]) and found:
            continue  # It only checks.
        if names := [name for name in command.through if re.match(r"(pre)?(build|compile)", name)]:
            found.append(_run(names[0].removeprefix("pre")))
        elif scripts.program(command.words[0]) in ("tsc", "babel", "rollup") and "--noEmit" not in command.words:
            found.append(shlex.join(command.words))
    return list(dict.fromkeys(found))


def _run(script: str) -> str:
    return f"npm run --silent {shlex.quote(script)}"
