"""Compiles what `builds.json` in $INPUT lists, as the grader will. What does not compile, the tests will report.

With a `skeleton.json` there, it is built in place of /testbed, and only its dependencies are kept.
"""

import json
import os
import subprocess
from pathlib import Path

import invocation
import skeleton

INPUT = Path(os.environ["INPUT"])
is_skeleton = (INPUT / "skeleton.json").exists()
workspace = skeleton.lay_out("skeleton.json") if is_skeleton else Path()
for package in json.loads((INPUT / "builds.json").read_text()):
    package["folder"] = workspace / package["folder"]
    subprocess.run([*invocation.test_command(package), "--no-run", *package["targets"]], cwd=package["folder"])
if is_skeleton:
    # Cargo would take an empty crate of the skeleton for the project's own.
    listed = subprocess.check_output(["cargo", "metadata", "--format-version=1", "--all-features"], cwd=workspace)
    for name in (package["name"] for package in json.loads(listed)["packages"] if not package["source"]):
        for file in Path(os.environ["CARGO_TARGET_DIR"]).glob(f"**/.fingerprint/{name}-{'?' * 16}/*"):
            file.unlink()
