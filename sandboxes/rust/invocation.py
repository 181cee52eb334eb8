"""How Cargo is started. The image and the grader must agree on it, or nothing that is compiled is used again."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path


@cache
def platform():
    return re.search(r"host: (\S+)", subprocess.check_output(["rustc", "-vV"], text=True))[1]


def test_command(package):
    """The package is named by its folder too, since a dependency may bring a release of the same name."""
    command = ["cargo", "test", f"--jobs={os.environ['CPUS']}"]
    command.append(f"--package={Path(package['folder']).resolve().as_uri()}#{package['name']}")
    return command + [f"--features={name}" for name in package["features"]]
