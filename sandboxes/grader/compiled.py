"""Carries a compiler's cache from one sandbox to the next. Its files are named by what they were compiled from."""

import os
import subprocess
from pathlib import Path

MOST_BYTES = 128 * 2**20
"""More would not fit what the engine keeps, even when compressed."""


def unpack(folder: str) -> set[str]:
    """Adds what earlier runs compiled. Returns the names of all the files that the cache then holds."""
    os.makedirs(folder, exist_ok=True)
    for part in Path(os.environ["INPUT"]).glob("compiled-*"):
        subprocess.run(["/bin/tar", "-xzf", part, "-C", folder], check=True)
        part.unlink()
    return names_in(folder)


def pack(folder: str, known: set[str]) -> bytes:
    """The files that this run has added."""
    new = names_in(folder) - known
    if not new or sum(os.lstat(f"{folder}/{name}").st_size for name in new) > MOST_BYTES:
        return b""
    command = ["/bin/tar", "-c", "-I", "/bin/gzip -1", "-C", folder, "--null", "-T", "-"]
    done = subprocess.run(command, input=os.fsencode("\0".join(new)), stdout=subprocess.PIPE)
    return b"" if done.returncode else done.stdout


def names_in(folder: str) -> set[str]:
    return {f".{top.removeprefix(folder)}/{name}" for top, _, names in os.walk(folder) for name in names}
