"""Which runner a test file is for, and the options that the project gives it."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.node import layout, packages, scripts, syntax
from swestream_tui.ecosystems.node.packages import Package

NAMES = ("vitest", "jest", "mocha", "ava", "tape", "tap", "node:test")
_IMPORTED = {**{name: name for name in NAMES if name != "jest"}, "@jest/globals": "jest"}
_PROGRAMS = {**{name: name for name in NAMES}, "_mocha": "mocha", "ts-mocha": "mocha"}

_NODE_VALUED = {"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions"}
_NODE_PLAIN = re.compile(r"--(no-)?(experimental-(?!test-cov)|harmony|expose[-_]|warnings|disable-warning|strip-types)")
_VALUED = {
    "jest": {"-c", "--config", "--env", "--testEnvironment", "--rootDir", "--preset", "--setupFilesAfterEnv"},
    "vitest": {"-c", "--config", "-r", "--root", "--environment", "--pool"},
    "mocha": _NODE_VALUED | {"--compilers", "-u", "--ui", "--config", "--opts", "--file", "-n", "--node-option"},
    "ava": {"--config", "--node-arguments"},
}
_PLAIN = {"vitest": {"--globals", "--dom"}, "mocha": {"--delay"}, "ava": {"--serial", "-s"}}
"""Only options that decide how tests load are kept: the rest choose files, reporters and coverage."""
_LOADERS = {"tsx": "--import=tsx", "ts-node": "--require=ts-node/register", "babel-node": "--require=@babel/register"}
_LOADERS["ts-mocha"] = "--require=ts-node/register/transpile-only"


@dataclass(frozen=True)
class Invocation:
    folder: str
    runner: str
    node: tuple[str, ...] = ()
    """Options for Node itself."""
    flags: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    places: tuple[str, ...] = ()
    """The arguments that may name files, folders or globs."""

    def covers(self, path: str) -> bool:
        name = posixpath.relpath(path, self.folder)
        globs = (re.sub(r"\*\*/|\{.*?\}", "*", place) for place in self.places)
        return any(fnmatchcase(name, f"{glob}*") for glob in globs)


def invocation(snapshot: Snapshot, path: str, root: Package) -> Invocation | None:
    around = [package for package in packages.owners(snapshot, path) if root.holds(f"{package.folder}/")]
    imported = [_IMPORTED[name] for name in syntax.imports(snapshot.read(path)) if name in _IMPORTED]
    for package in around:
        found = [one for one in _scripted(package) if one.runner in imported or not imported]
        # Tests that name no runner use the globals of one.
        found.sort(key=lambda one: (not one.covers(path), one.runner not in NAMES[:3], bool(one.places)))
        if found:
            return found[0]
    declared = [name for name in NAMES for package in around if name in package.strings(*packages.GROUPS)]
    if not (around and (runner := next(iter(imported + declared), ""))):
        return None
    homes = (package for package in around if runner in package.manifest or _has_settings(package, runner))
    return Invocation(next(homes, around[0]).folder, runner)


def _has_settings(package: Package, runner: str) -> bool:
    start = packages.join(package.folder, f"{runner}.config")
    return any(path.startswith(start) for path in package.snapshot.paths)


def _scripted(package: Package) -> Iterator[Invocation]:
    table = package.strings("scripts")
    others = (name for name in table if re.search(r"test|unit|spec|mocha|jest", name) and "watch" not in name)
    for name in dict.fromkeys(["test", *others]):
        for command in scripts.expand(table, name):
            if found := _parse(package, command):
                yield found


def _parse(package: Package, command: scripts.ScriptCommand) -> Invocation | None:
    """Whatever stands before the runner, such as a coverage tool, is left out."""
    words = command.words
    programs = [scripts.program(word) for word in words]
    env = tuple((name, value) for name, value in command.env.items() if name not in ("PATH", "REPORT", "HELPERS"))
    loaders = [_LOADERS[name] for n, name in enumerate(programs) if name in _LOADERS and not _is_value(words, n)]
    named = [index for index, name in enumerate(programs) if name in _PROGRAMS and not _is_value(words, index)]
    nodes = [index for index, name in enumerate(programs) if name in ("node", "tsx")]
    if named:
        start, runner = named[0], _PROGRAMS[programs[named[0]]]
        node = _options(words[:start], _NODE_VALUED, set()) if "node" in programs[:start] else []
    elif nodes and "--test" in words:
        start, runner, node = nodes[0], "node:test", []
    else:
        return None
    rest = words[start + 1 :]
    flags = _options(rest, _VALUED.get(runner, _NODE_VALUED), _PLAIN.get(runner, set()))
    if runner in ("jest", "vitest", "ava"):
        flags = [flag for flag in flags if not _NODE_PLAIN.match(flag)]
    places = (
        posixpath.normpath(word)
        for index, word in enumerate(rest)
        if not word.startswith("-") and not _is_value(rest, index) and _is_place(package, word)
    )
    return Invocation(package.folder, runner, tuple(node), (*dict.fromkeys(loaders), *flags), env, tuple(places))


def _is_value(words: Sequence[str], index: int) -> bool:
    valued = {"-R", "--reporter"}.union(*_VALUED.values())
    return words[index].startswith("-") or (index > 0 and words[index - 1] in valued)


def _is_place(package: Package, word: str) -> bool:
    start = packages.join(package.folder, word) + "/"
    return "/" in word or layout.is_code(word) or any(path.startswith(start) for path in package.snapshot.paths)


def _options(words: Sequence[str], valued: set[str], plain: set[str]) -> list[str]:
    kept = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if word in valued:
            kept += [word, following]
        elif word.partition("=")[0] in valued or word in plain or _NODE_PLAIN.match(word):
            kept.append(word)
    return kept
