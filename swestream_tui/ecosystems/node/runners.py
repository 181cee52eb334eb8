"""Which runner a test file is for, and the options that the project gives it."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.node import karma, layout, packages, scripts, syntax, vitest
from swestream_tui.ecosystems.node.invocation import Invocation
from swestream_tui.ecosystems.node.packages import Package
from swestream_tui.ecosystems.node.settings import Settings

_WITH_GLOBALS = ("vitest", "jest", "mocha", "jasmine")
_ON_NODE = (*_WITH_GLOBALS, "ava", "tape", "tap", "node:test")
NAMES = (*_ON_NODE, "karma")
_IMPORTED = {**{name: name for name in _ON_NODE if name != "jest"}, "@jest/globals": "jest"}
_PROGRAMS = {**{name: name for name in NAMES}, "_mocha": "mocha", "ts-mocha": "mocha"}

_NODE_VALUED = {"-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions"}
_NODE_PLAIN = re.compile(r"--(no-)?(experimental-(?!test-cov)|harmony|expose[-_]|warnings|disable-warning|strip-types)")
_VALUED = {
    "jest": {"-c", "--config", "--env", "--testEnvironment", "--rootDir", "--preset", "--setupFilesAfterEnv"},
    "vitest": {"-c", "--config", "-r", "--root", "--environment", "--pool"},
    "mocha": _NODE_VALUED | {"--compilers", "-u", "--ui", "--config", "--opts", "--file", "-n", "--node-option"},
    "ava": {"--config", "--node-arguments"},
    "jasmine": {"--config", "--require", "--helper"},
}
_PLAIN = {"vitest": {"--globals", "--dom"}, "mocha": {"--delay"}, "ava": {"--serial", "-s"}}
"""Only options that decide how tests load are kept: the rest choose files, reporters and coverage."""
_LOADERS = {"tsx": "--import=tsx", "ts-node": "--require=ts-node/register", "babel-node": "--require=@babel/register"}
_LOADERS["ts-mocha"] = "--require=ts-node/register/transpile-only"


def invocation(snapshot: Snapshot, path: str, root: Package) -> Invocation | None:
    around = [package for package in packages.owners(snapshot, path) if root.holds(f"{package.folder}/")]
    imported = [_IMPORTED[name] for name in syntax.imports(snapshot.read(path)) if name in _IMPORTED]
    scripted = _scripted_on_node(around, path, imported)
    browsers = [job for package in around for job in _karmas(package)] if set(imported) <= {"mocha", "jasmine"} else []
    listing = next((job for job in browsers if job.covers(path)), None)
    if listing and not (scripted and _takes(scripted, around[-1], path)):
        return listing
    found = scripted or _declared(around, imported) or next(iter(browsers), None)
    return _in_project(found, around, path) if found and found.runner == "vitest" else found


def _takes(job: Invocation, root: Package, path: str) -> bool:
    """Whether a file that Karma lists can also run on Node.js, which is cheaper."""
    return "browser" not in path and Settings(root, job).takes(path)


def _scripted_on_node(around: list[Package], path: str, imported: list[str]) -> Invocation | None:
    for package in around:
        found = [one for one in _scripted(package) if one.runner in imported or not (imported or one.runner == "karma")]
        # Tests that name no runner use the globals of one.
        found.sort(key=lambda one: (not one.covers(path), one.runner not in _WITH_GLOBALS, bool(one.places)))
        if found:
            return found[0]
    return None


def _declared(around: list[Package], imported: list[str]) -> Invocation | None:
    declared = [name for name in _ON_NODE for package in around if name in package.strings(*packages.GROUPS)]
    if not (around and (runner := next(iter(imported + declared), ""))):
        return None
    homes = (package for package in around if runner in package.manifest or _has_settings(package, runner))
    return Invocation(next(homes, around[0]).folder, runner)


@lru_cache(maxsize=32)
def _karmas(package: Package) -> list[Invocation]:
    """The ways in which a package starts Karma. Grunt and Gulp start it too, with the usual settings file."""
    scripted = [job for job in _scripted(package) if job.runner == "karma"]
    usual = karma.invocation(package) if "karma" in package.strings(*packages.GROUPS) else None
    return scripted or ([usual] if usual else [])


def _in_project(job: Invocation, around: list[Package], path: str) -> Invocation:
    """A project's settings are written to be read from the folder that lists the projects."""
    own = Package(around[0].snapshot, job.folder)
    if not any(flag.partition("=")[0] in ("-c", "--config") for flag in job.flags):
        listers = (one for one in reversed(around) if one != own and vitest.has_project(one, job.folder))
        job = next((outer for one in listers for outer in _scripted(one) if outer.runner == "vitest"), job)
    homes = (package for package in around if package.folder == job.folder or package == around[0])
    return replace(job, in_browser=any(vitest.runs_in_browser(home, path) for home in homes))


def _has_settings(package: Package, runner: str) -> bool:
    start = packages.join(package.folder, f"{runner}.config")
    return any(path.startswith(start) for path in package.snapshot.paths)


@lru_cache(maxsize=256)
def _scripted(package: Package) -> list[Invocation]:
    table = package.strings("scripts")
    others = (name for name in table if re.search(r"test|unit|spec|mocha|jest|karma", name) and "watch" not in name)
    commands = (command for name in dict.fromkeys(["test", *others]) for command in scripts.expand(table, name))
    found = [(command.through[-1], job) for command in commands if (job := _parse(package, command))]

    def is_variant(script: str, job: Invocation) -> bool:
        """Such as `test:karma:minify` beside `test:karma`, which would test the bundle in place of the source."""
        plain = (other for name, other in found if script.startswith(f"{name}:") and name != "test")
        return any(replace(other, env=job.env) == job for other in plain)

    return [job for script, job in found if not is_variant(script, job)]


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
    if runner == "karma":
        return karma.invocation(package, rest, env) if "start" in rest else None
    flags = _options(rest, _VALUED.get(runner, _NODE_VALUED), _PLAIN.get(runner, set()))
    if runner in ("jest", "vitest", "ava", "jasmine"):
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
