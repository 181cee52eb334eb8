"""Applies the solution, then puts the hidden tests and the runner's settings in place over it."""

import hashlib
import importlib
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

BUILT = Path("/opt/swestream/built")
"""The untracked files that the image came with."""


class GitFailed(Exception):
    pass


def git(*arguments: str, index: Path | None = None, stdin: bytes = b"") -> list[str]:
    env = {**os.environ, **({"GIT_INDEX_FILE": str(index)} if index else {})}
    done = subprocess.run(["/usr/bin/git", *arguments], input=stdin, env=env, capture_output=True)
    if done.returncode:
        raise GitFailed(done.stderr.decode(errors="replace").strip())
    return os.fsdecode(done.stdout).split("\0")[:-1]


def prepare(spec: dict[str, Any], here: Path) -> str:
    """Makes /testbed ready for the tests. Returns what went wrong, or an empty string."""
    try:
        if (here / "solution.patch").exists():
            git("apply", "--whitespace=nowarn", str(here / "solution.patch"))
    except GitFailed as error:
        return f"the patch does not apply: {error}"
    try:
        restore_files(spec, here)
        restore_regions(spec["regions"])
    except (GitFailed, OSError) as error:
        return f"the tests cannot be put in place: {error}"
    return ""


def restore_files(spec: dict[str, Any], here: Path) -> None:
    """Puts back each hidden or protected file whole, and removes those that the solution added."""
    # An index of our own holds base and the hidden tests, whatever the solver has staged or committed.
    index = here / "index"
    git("read-tree", spec["base"], index=index)
    for patch in sorted(here.glob("tests-*.patch")):
        git("apply", "--cached", "--whitespace=nowarn", str(patch), index=index)
    hidden, patterns = set(spec["hidden"]), [re.compile(pattern) for pattern in spec["protected"]]

    def guarded(path: str) -> bool:
        return path in hidden or any(pattern.search(path) for pattern in patterns)

    built = set(os.fsdecode(BUILT.read_bytes()).split("\0"))
    for path in git("ls-files", "-z", "--others", index=index):
        if path not in built and guarded(path):
            remove(Path(path))
    entries = (entry.split("\t", 1) for entry in git("ls-files", "-z", "--stage", index=index))
    stale = [path for about, path in entries if guarded(path) and differs(Path(path), *about.split()[:2])]
    if stale:
        git("checkout-index", "--force", "-z", "--stdin", index=index, stdin=os.fsencode("\0".join(stale)))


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
