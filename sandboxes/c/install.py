"""Builds the project at base. It keeps the objects, and the commands by which the build system starts its tests."""

import shutil
import subprocess
from dataclasses import asdict
from pathlib import Path

import build
import systems
from build import JOB


def main():
    system = systems.configured()
    worked, steps = system.build_product(), build.steps()
    tests = set(build.absolute(JOB["programs"]))
    only_tests_failed = {bool(tests.intersection(step["sources"])) for step in steps if step["errors"]} == {True}
    if not (worked or only_tests_failed or (JOB["setup"]["in_part"] and any(not step["errors"] for step in steps))):
        raise SystemExit("The project cannot be built.")
    build.save("entries", [] if JOB["setup"]["system"] == "make" else list(map(asdict, system.entries())))
    build.save("broken", [source for step in steps if step["errors"] for source in step["sources"]])
    for call in build.WORK.glob("calls/*"):
        call.unlink()
    build.KEPT.parent.mkdir(exist_ok=True)
    shutil.move(build.FOLDER, build.KEPT)
    subprocess.run(["chmod", "-R", "a+rX", build.KEPT], check=True)
    Path(".git/info").mkdir(exist_ok=True)
    with Path(".git/info/exclude").open("a") as exclude:
        exclude.write(f"{build.FOLDER.name}/\n")


main()
