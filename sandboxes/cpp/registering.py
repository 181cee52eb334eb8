"""Puts a new test file into the build, where only the fix's build files list it."""

import os
import subprocess
from pathlib import Path


def register_tests(job):
    for entry in job["registering"]:
        lists = Path("/testbed", entry["path"])
        wanted = all(os.path.exists(f"/testbed/{path}") for path in job["tests"]) and lists.exists()
        if wanted and entry["line"] not in lists.read_text(errors="replace"):
            subprocess.run(["git", "apply", "-C1", "--ignore-whitespace"], input=entry["patch"].encode())
