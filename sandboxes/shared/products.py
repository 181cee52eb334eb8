"""Keeps what a build step made, for a later run of the same task that starts from the very same files.

It is for tools with no cache of their own that goes by content. A grade has no cache, and so builds everything.
"""

import hashlib
import json
import os
import stat
import subprocess
from contextlib import contextmanager
from pathlib import Path

CACHE = os.environ.get("SWESTREAM_COMPILED")
CLOCK_OFFSET = os.environ.get("SWESTREAM_CLOCK_OFFSET")
"""It belongs in the name of a step that runs the project's own code, which may write the date into what it makes."""
MOST_BYTES = 128 * 2**20
"""The grader would not carry more to the next run."""
_BEGAN = os.stat(__file__).st_mtime_ns
"""This file is unpacked before any patch is applied. What has not changed since is as the image has it."""


class Step:
    def __init__(self, is_done):
        self.is_done = is_done
        """Whether what it made in an earlier run has been put back."""
        self.failed = False
        """Set it, and nothing is kept."""


@contextmanager
def kept(name, *folders, holding=""):
    """Around a step that reads /testbed and writes below the folders. `name` holds whatever else decides its result.

    Only the paths with the text `holding` in them are kept.
    """
    if not CACHE:
        yield Step(False)
        return
    archive = Path(CACHE, f"{_key(name)}.tar")
    removals = archive.with_suffix(".removed")
    if removals.exists():
        subprocess.run(["/usr/bin/xargs", "-0r", "/bin/rm", "-rf", "--"], input=removals.read_bytes(), check=True)
        subprocess.run(["/bin/tar", "-xmpPf", archive], check=True)
        yield Step(True)
        return
    before, step = _entries(folders, holding), Step(False)
    yield step
    after = _entries(folders, holding)
    made = [path for path, about in after.items() if path not in before or _stamp(before[path]) != _stamp(about)]
    if step.failed or sum(after[path].st_size for path in made) > MOST_BYTES:
        return
    # Build tools compare the files' dates, so they are put back in the order in which they were written.
    made.sort(key=lambda path: after[path].st_mtime_ns)
    gone = [path for path, about in before.items() if path not in after or _kind(about) != _kind(after[path])]
    packing = ["/bin/tar", "-cPf", archive, "--no-recursion", "--null", "-T", "-"]
    if not subprocess.run(packing, input=_listed(made)).returncode:
        removals.write_bytes(_listed(gone))


def _entries(folders, holding=""):
    """The status of everything below the folders by its path, but for git's own files."""
    found = {}
    for top, inner, files in (each for folder in folders for each in os.walk(folder)):
        inner[:] = [name for name in inner if name != ".git"]
        found |= {path: os.lstat(path) for name in (*inner, *files) if holding in (path := f"{top}/{name}")}
    return found


def _kind(about):
    return stat.S_IFMT(about.st_mode)


def _stamp(about):
    """A folder's own time changes with its entries, which are looked at by themselves."""
    return about.st_mode, stat.S_ISDIR(about.st_mode) or about.st_ctime_ns


def _listed(paths):
    return os.fsencode("\0".join(paths))


def _key(name):
    found = [name]
    for path, about in sorted(_entries(["/testbed"]).items()):
        found.append(path)
        if stat.S_ISLNK(about.st_mode):
            found.append(os.readlink(path))
        elif stat.S_ISREG(about.st_mode) and about.st_ctime_ns >= _BEGAN:
            found.append([about.st_mode & stat.S_IXUSR, hashlib.sha256(Path(path).read_bytes()).hexdigest()])
    return hashlib.sha256(json.dumps(found).encode()).hexdigest()
