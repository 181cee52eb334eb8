"""Running git in /testbed."""

import os
import subprocess
from pathlib import Path


class GitFailed(Exception):
    pass


def git(*arguments: str, index: Path | None = None, stdin: bytes = b"") -> list[str]:
    """Returns the NUL-terminated fields that git printed. `index` is an index to use in place of the work tree's."""
    env = {**os.environ, **({"GIT_INDEX_FILE": str(index)} if index else {})}
    done = subprocess.run(["/usr/bin/git", *arguments], input=stdin, env=env, capture_output=True)
    if done.returncode:
        raise GitFailed(done.stderr.decode(errors="replace").strip())
    return os.fsdecode(done.stdout).split("\0")[:-1]
