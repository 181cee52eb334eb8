"""Builds what the chosen tests need at base, and keeps the objects."""

import shutil
import subprocess
from pathlib import Path

import build
from build import JOB, absolute


def main():
    build.configure()
    later = absolute(JOB["later"])
    for program in build.programs(absolute(JOB["tests"])):
        # A file that gathers the cases of others is compiled again in every run too.
        skipped = [unit for file, unit in program.units.items() if file in later]
        done = build.make(program, absolute(JOB["left_out"]) + skipped)
        if done.returncode and "undefined reference" not in done.stdout:
            raise SystemExit(f"error: the test program {program.name} cannot be built")
        program.path.unlink(missing_ok=True)
    build.write_list("settings", sorted(set.union(*build.settings())))
    build.KEPT.parent.mkdir(exist_ok=True)
    shutil.move(build.FOLDER, build.KEPT)
    subprocess.run(["chmod", "-R", "a+rX", build.KEPT], check=True)
    # Configuring may have rewritten tracked files, and patches must still apply.
    subprocess.run(["git", "checkout", "--quiet", "--", "."], check=True)
    Path(".git/info").mkdir(exist_ok=True)
    with Path(".git/info/exclude").open("a") as exclude:
        exclude.write(f"{build.FOLDER.name}/\n")


main()
