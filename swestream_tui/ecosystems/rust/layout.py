"""What Cargo's conventions say about a path."""

import posixpath
from pathlib import PurePosixPath

from swestream_tui.domain.change import Role

LANGUAGES = {".rs": "rust"}

_MANIFESTS = {"Cargo.toml", "Cargo.lock", "rust-toolchain", "rust-toolchain.toml"}
_BESIDE_SOURCE = {"tests": Role.TEST, "examples": Role.DOCS, "benches": Role.OTHER, "fuzz": Role.OTHER}


def role(path: str) -> Role | None:
    *folders, name = path.split("/")
    if name in _MANIFESTS:
        return None if {"test", "tests"}.intersection(folders) else Role.MANIFEST
    if not name.endswith(".rs"):
        return None
    # Inside `src`, a folder is a module of the product whatever its name.
    outside = folders[: folders.index("src")] if "src" in folders else folders
    return next((_BESIDE_SOURCE[folder] for folder in outside if folder in _BESIDE_SOURCE), None)


def join(folder: str, *names: str) -> str:
    return posixpath.normpath(posixpath.join(folder, *names))


def upwards(folder: str) -> list[str]:
    """A folder and those above it. The repository's top is `.`."""
    return [str(each) for each in (PurePosixPath(folder), *PurePosixPath(folder).parents)]
