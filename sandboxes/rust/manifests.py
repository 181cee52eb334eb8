"""Corrects a solution's Cargo.toml, so that the tests get their targets, features and crates, and no stand-ins."""

import tomllib
from pathlib import Path

from toml_text import dumps

_DEV = "dev-dependencies"
_SOURCE_KEYS = ("path", "git", "package", "registry")


def settled(folder, text, base, merged, features):
    """The corrected text of a manifest. `base` and `merged` are its texts on the two sides of the change."""
    try:
        own, base, merged = map(tomllib.loads, (text, base or merged, merged or base))
    except tomllib.TOMLDecodeError:
        return text  # The build reports it.
    _keep_known(own, base, merged, ("patch", "replace", "profile", "cargo-features"))
    if "package" in own:
        _keep_known(*_tables("package", own, base, merged), ("name", "build", "autotests", "workspace"))
        _set(own, "test", [test for test in merged.get("test", ()) if _has_source(folder, test)])
        _settle_dependencies(folder, own, base, merged)
        for platform in {**base.get("target", {}), **merged.get("target", {})}:
            sides = (side.get("target", {}).get(platform, {}) for side in (base, merged))
            _settle_dependencies(folder, own.setdefault("target", {}).setdefault(platform, {}), *sides)
        _add_features(own, merged, features)
    if "workspace" in own:
        _settle_workspace(*_tables("workspace", own, base, merged))
    return text if own == tomllib.loads(text) else dumps(own)


def _tables(key, *sides):
    return [side.get(key, {}) for side in sides]


def _set(table, key, value):
    if value or value is False:
        table[key] = value
    else:
        table.pop(key, None)


def _keep_known(own, base, merged, keys):
    """Each of these settings must be as one side of the change has it."""
    for key in keys:
        if own.get(key) != merged.get(key):
            _set(own, key, base.get(key))


def _has_source(folder, test):
    places = [test["path"]] if "path" in test else [f"tests/{test.get('name')}{end}" for end in (".rs", "/main.rs")]
    return any(Path(folder, place).is_file() for place in places)


def _settle_dependencies(folder, own, base, merged):
    """The tests get the crates of both sides. They may also use one that the fix adds and the solution does without."""
    old, new, present = _tables("dependencies", base, merged, own)
    added = {name: entry for name, entry in new.items() if name not in old and name not in present}
    added = {name: entry for name, entry in added.items() if not _field(entry, "optional")}
    wanted = added | base.get(_DEV, {}) | merged.get(_DEV, {})
    _set(own, _DEV, own.get(_DEV, {}) | {name: entry for name, entry in wanted.items() if _is_there(folder, entry)})


def _field(entry, key):
    return entry.get(key) if isinstance(entry, dict) else None


def _is_there(folder, entry):
    return not _field(entry, "path") or Path(folder, entry["path"], "Cargo.toml").is_file()


def _add_features(own, merged, names):
    """Declares the features that the tests are built with, and the optional crates that those turn on."""
    pending = list(names)
    for entry in pending:
        name = entry.removeprefix("dep:").partition("/")[0].removesuffix("?")
        if name in merged.get("features", {}) and name not in own.get("features", {}):
            own.setdefault("features", {})[name] = merged["features"][name]
            pending += merged["features"][name]
        if name in merged.get("dependencies", {}):
            own.setdefault("dependencies", {}).setdefault(name, merged["dependencies"][name])


def _settle_workspace(own, base, merged):
    old, new, present = _tables("dependencies", base, merged, own)
    for name, entry in (new | old).items():
        known = [[_field(side.get(name), key) for key in _SOURCE_KEYS] for side in (old, new) if name in side]
        if name not in present or [_field(present[name], key) for key in _SOURCE_KEYS] not in known:
            own.setdefault("dependencies", {})[name] = entry
