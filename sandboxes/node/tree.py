"""Keeps the tests, their settings and the installed packages as they should be, where the grader cannot."""

import glob
import json
import os
import re
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

LINKS = Path("/opt/project/link.sh")
INSTALLED = Path("/opt/installed")
"""A second link to each file of the packages that were installed in /testbed itself."""


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(content)


def settle(plan):
    for name in plan["removed"]:
        Path(name).unlink(missing_ok=True)
    for name, text in plan["settings"].items():
        write(Path(name), text.encode())
    for name, wanted in plan["manifests"].items():
        if (path := Path(name)).exists():
            found = json.loads(path.read_bytes())
            settled = {key: value for key, value in (found | wanted).items() if value is not None}
            if settled != found:
                write(path, json.dumps(settled, indent=2).encode())


def restore_packages():
    """git does not track the installed packages, but a patch can edit them all the same."""
    if LINKS.exists():
        subprocess.run(["bash", LINKS])
    for folder, folders, files in os.walk(INSTALLED):
        for name in (*folders, *files):
            original = Path(folder, name)
            path = original.relative_to(INSTALLED)
            if original.is_dir() and not original.is_symlink():
                if not path.is_dir():
                    path.unlink(missing_ok=True)
            elif stamp(path) != stamp(original):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.unlink(missing_ok=True)
                shutil.copy2(original, path, follow_symlinks=False)


def stamp(path):
    return (path.lstat().st_size, path.lstat().st_mtime_ns) if os.path.lexists(path) else None


def matching(patterns):
    """The files outside node_modules whose paths match one of the patterns."""
    compiled = list(map(re.compile, patterns))
    for folder, folders, files in os.walk("."):
        folders[:] = [name for name in folders if name not in (".git", "node_modules")]
        paths = (Path(folder, name) for name in files)
        yield from (path for path in paths if path.is_file() and any(each.search(str(path)) for each in compiled))


@contextmanager
def guarded(plan):
    """A build runs the solver's scripts. What they do to protected files is undone, and settings that they add go."""
    kept = {path: path.read_bytes() for path in matching(plan["protected"])}
    yield
    for path in set(matching(plan["hooks"])).difference(kept):
        path.unlink()
    for path, content in kept.items():
        if not path.is_file() or path.read_bytes() != content:
            write(path, content)


def snapshots(test):
    """The content of a test file's snapshot files, in the places where the runners keep them."""
    folder, name = map(glob.escape, os.path.split(os.path.abspath(test)))
    places = (f"{folder}/__snapshots__/{name}.*", f"{folder}/snapshots/{name}.snap", f"{folder}/{name}.snap*")
    found = (Path(path) for place in (*places, f"tap-snapshots/{glob.escape(test)}*") for path in glob.glob(place))
    return {path: entries(path.read_bytes()) for path in found if path.is_file()}


def entries(content):
    """jest writes a file that has an obsolete snapshot again, with its own first line, order and line ends."""
    body = re.sub(rb"\A// Jest Snapshot [ -~]*", b"", content.replace(b"\r\n", b"\n"))
    return sorted(entry.strip() for entry in re.split(rb"(?m)^(?=exports\[)", body))
