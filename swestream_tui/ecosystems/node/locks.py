"""Lock files cut down to what some manifests need, so that a bump of anything else changes no layer."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from swestream_tui.ecosystems.node import packages
from swestream_tui.ecosystems.node.packages import Json

_TARBALL = re.compile(r'(?<=")https?://[^"\s]+?/((?:@[\w.-]+/)?[\w.-]+/-/[\w.-]+\.tgz)')
_EDGES = (*packages.GROUPS, "peerDependencies", "requires")


@dataclass(frozen=True)
class Lock:
    text: str
    complete: bool
    """Whether it has a version for all that the manifests ask for."""


def npm(text: str, manifests: dict[str, Json]) -> Lock:
    """`manifests` has the root's under an empty folder."""
    lock = packages.load(text)
    entries = lock.get("packages") or dict(_flatten(lock, ""))
    kept, complete = dict(manifests), True
    queue = list(kept)
    for place in queue:
        entry = kept[place]
        links = [entry["resolved"]] if entry.get("link") and "resolved" in entry else []
        for name in _edges(entry):
            found = next((path for path in _lookups(place, name) if path in entries), None)
            links += [found] if found else []
            complete &= bool(found) or place not in manifests or name in entry.get("peerDependencies", ())
        links += [path for path, one in entries.items() if one.get("link")] if not place else []
        for path in links:
            if path not in kept and path in entries:
                kept[path] = entries[path]
                queue.append(path)
    if "packages" in lock:
        cut = {"lockfileVersion": 3, "packages": dict(sorted(kept.items()))}
    else:
        cut = {"lockfileVersion": 1, "requires": True, "dependencies": _nest(lock, "", kept)}
    return Lock(_portable(json.dumps(cut, indent=0)), complete)


def yarn(texts: Iterable[str], manifests: dict[str, Json]) -> str:
    """For Yarn 1. The first lock file that has an entry gives it."""
    blocks: dict[str, str] = {}
    for text in texts:
        for head, body in re.findall(r"(?m)^([^\s#].*):\n((?: .*\n?)+)", text.replace("\r\n", "\n")):
            for pattern in head.split(", "):
                blocks.setdefault(pattern.strip('"'), body.rstrip("\n"))
    queue = [
        f"{name}@{at}" for one in manifests.values() for group in _EDGES for name, at in one.get(group, {}).items()
    ]
    forced = manifests[""].get("resolutions", {})
    queue += [f"{name[0]}@{at}" for path, at in forced.items() if (name := re.search(r"(@[^/]+/)?[^/]+$", path))]
    kept: dict[str, set[str]] = {}
    for pattern in queue:
        if pattern in blocks and pattern not in kept.setdefault(body := blocks[pattern], set()):
            kept[body].add(pattern)
            queue += [f"{name}@{at}" for name, at in re.findall(r'(?m)^    "?([^\s"]+)"? "?([^"\n]*)"?$', body)]
    entries = sorted(f"{', '.join(map(json.dumps, sorted(patterns)))}:\n{body}\n" for body, patterns in kept.items())
    return _portable("\n".join(["# yarn lockfile v1\n", *entries]))


def npm_versions(text: str) -> dict[str, str]:
    """The version of each package that npm's lock file puts at the top, where any file can import it."""
    lock = packages.load(text)
    entries = lock.get("packages") or dict(_flatten(lock, ""))
    names = {path: path.removeprefix("node_modules/") for path in entries if path.rfind("node_modules/") == 0}
    versions = {name: str(entries[path].get("version")) for path, name in names.items() if "name" not in entries[path]}
    return {name: version for name, version in versions.items() if version[0].isdigit()}


def _portable(text: str) -> str:
    """Lock files name the registry, or the mirror, that their author used."""
    return _TARBALL.sub(r"@REGISTRY@/\1", text)


def _edges(entry: Json) -> list[str]:
    return [name for key in _EDGES if isinstance(entry.get(key), dict) for name in entry[key]]


def _lookups(place: str, name: str) -> list[str]:
    return [packages.join(folder, "node_modules", name) for folder in packages.upwards(place or ".")]


def _flatten(entry: Json, place: str) -> Iterator[tuple[str, Json]]:
    """The first form of npm's lock file is a tree."""
    for name, child in entry.get("dependencies", {}).items():
        yield (path := packages.join(place, "node_modules", name)), child
        yield from _flatten(child, path)


def _nest(entry: Json, place: str, kept: dict[str, Json]) -> Json:
    children = ((name, packages.join(place, "node_modules", name)) for name in entry.get("dependencies", {}))
    return {
        name: kept[path] | {"dependencies": _nest(kept[path], path, kept)} for name, path in children if path in kept
    }
