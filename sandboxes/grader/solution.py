"""Applying a solution's patch, as git wrote it or as an editor then saved it."""

import codecs
import os
import re
from pathlib import Path

from testbed_git import git

FILE_START = re.compile(rb"(?m)^(?=diff --git )")
PLAIN_FILE_START = re.compile(rb"(?m)^(?=--- .*\n\+\+\+ .*\n@@ )")
BINARY_STUB = re.compile(rb"(?m)^Binary files .* differ\r?$")
OLD_PATH = re.compile(rb"(?m)^--- [^/\n]*/([^\t\r\n]*)")


def apply(patch: bytes) -> list[str]:
    """Applies all of the patch or none of it, and returns the paths that it changes. Raises `GitFailed`."""
    patch = patch.removeprefix(codecs.BOM_UTF8)
    # Git ends its header lines with a bare LF, so a patch without one has had all its line ends replaced.
    converted = b"\r\n" in patch and b"\n" not in patch.replace(b"\r\n", b"")
    if not patch.endswith(b"\n"):
        patch += b"\r\n" if converted and not patch.endswith(b"\r") else b"\n"
    sections = (FILE_START if FILE_START.search(patch) else PLAIN_FILE_START).split(patch)
    # Plain `git diff` names a binary file without its content. It is nearly always a leftover, and is left out.
    kept = [section for section in sections if not BINARY_STUB.search(section)]
    patch = b"".join(map(with_line_ends_of_its_file, kept) if converted else kept)
    if not patch.strip():
        return []
    listed = git("apply", "--whitespace=nowarn", "--numstat", "-z", "--apply", stdin=patch)
    return [entry.split("\t", 2)[-1] for entry in listed]


def with_line_ends_of_its_file(section: bytes) -> bytes:
    """One file's part of a patch whose own line ends say nothing, with those that the file has in /testbed."""
    header, mark, hunks = re.sub(rb"\r+\n", b"\n", section).partition(b"\n@@ ")
    old = OLD_PATH.search(header)
    file = Path(os.fsdecode(old[1])) if old else None
    if file and file.is_file() and file.read_bytes().partition(b"\n")[0].endswith(b"\r"):
        hunks = re.sub(rb"(?m)(?<=\n)([-+ ].*)\n(?!\\)", rb"\1\r\n", hunks)
    return header + mark + hunks
