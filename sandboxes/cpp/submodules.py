"""Names the submodules that the image lacks, since tests that cannot find a file may need one."""

import os
import subprocess


def explain():
    listed = subprocess.run(["git", "ls-files", "-z", "--stage"], capture_output=True, errors="replace").stdout
    paths = [row.partition("\t")[2] for row in listed.split("\0") if row.startswith("160000")]
    if empty := [path for path in paths if os.path.isdir(path) and not os.listdir(path)]:
        print(f"error: a file is missing, and so is the submodule {', '.join(empty)}; check it out in your clone")
