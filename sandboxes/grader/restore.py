"""Putting the hidden tests and the runner's settings in place, over whatever a solution did to them."""

import hashlib
import importlib
import os
import re
import shutil
import stat
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from testbed_git import git

BUILT = Path("/opt/swestream/built")
"""The untracked files that the image came with."""


def guard_of(spec: dict[str, Any]) -> Callable[[str], bool]:
    """Tells whether a path is one that is put back whole."""
    hidden, patterns = set(spec["hidden"]), [re.compile(pattern) for pattern in spec["protected"]]
    return lambda path: path in hidden or any(pattern.search(path) for pattern in patterns)


def restore(spec: dict[str, Any], here: Path) -> None:
    """Puts back each hidden or protected file, removes those that the solution added, and then restores the regions."""
    # An index of our own holds base and the hidden tests, whatever the solver has staged or committed.
    index, guarded = here / "index", guard_of(spec)
    git("read-tree", spec["base"], index=index)
    for patch in sorted(here.glob("tests-*.patch")):
        git("apply", "--cached", "--whitespace=nowarn", str(patch), index=index)
    built = set(os.fsdecode(BUILT.read_bytes()).split("\0"))
    added = [path for path in git("ls-files", "-z", "--others", index=index) if path not in built]
    for path in filter(guarded, added):
        remove(Path(path))
    entries = [entry.split("\t", 1) for entry in git("ls-files", "-z", "--stage", index=index)]
    stale = [path for about, path in entries if guarded(path) and differs(Path(path), *about.split()[:2])]
    if stale:
        git("checkout-index", "--force", "-z", "--stdin", index=index, stdin=os.fsencode("\0".join(stale)))
    restore_regions(spec["regions"])
    if spec["unprivileged"]:
        share([*added, *(path for _, path in entries)])


def restore_regions(regions: dict[str, dict[str, str]]) -> None:
    """Puts the tests back inside the source files that hold some, and keeps the solution's code around them."""
    for name, wanted in regions.items():
        path = Path(name)
        if not path.is_file():
            continue
        text = path.read_bytes().decode(errors="surrogateescape")
        restored = importlib.import_module("regions").restore(text, wanted)
        if restored != text:
            if path.is_symlink():
                path.unlink()
            path.write_bytes(restored.encode(errors="surrogateescape"))


def share(paths: Iterable[str]) -> None:
    """Lets the tests' user read and write these files and their folders, whatever modes a solver's tools gave them."""
    files = set(map(Path, paths))
    for path in files | {folder for file in files for folder in file.parents}:
        if path.exists() and not path.is_symlink() and (found := path.stat()).st_uid == os.geteuid():
            wanted = 0o777 if stat.S_ISDIR(found.st_mode) or found.st_mode & 0o100 else 0o666
            if found.st_mode & wanted != wanted:
                path.chmod(wanted)


def differs(path: Path, mode: str, blob: str) -> bool:
    """Only files that differ are written again, so that a build redoes no more than it must."""
    if mode == "160000":
        return False
    if mode == "120000" or path.is_symlink() or not path.is_file():
        return True
    content = path.read_bytes()
    found = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0%s" % (len(content), content))
    return found.hexdigest() != blob or bool(path.stat().st_mode & 0o100) != (mode == "100755")


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
