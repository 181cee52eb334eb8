"""Builds the repository at base, and keeps its classes and the description of its build."""

import subprocess
from pathlib import Path

import launch
import tools
from build import HAS_FURTHER, Build, DoesNotBuild


def describe(job):
    """The further modules only widen the guard, so the image is made without them if they do not build."""
    if job["further"]:
        try:
            build = Build.describe(job | {"modules": job["modules"] + job["further"]}, offline=False)
            HAS_FURTHER.touch()
            return build
        except DoesNotBuild:
            print("Trying again with only the modules that the change affects.", flush=True)
    return Build.describe(job, offline=False)


def main():
    tools.go_online()
    build = describe(tools.job())
    paths = [build.suite(unit)["path"] for unit in build.units if unit["output"] in build.suites]
    for path in paths:
        launch.fetch_launcher(path)
        launch.runner(path)
    jars = {Path(entry).stem for path in paths for entry in path if entry.endswith(".jar")}
    (tools.STATE / "versions").write_text("".join(f"{jar}\n" for jar in sorted(jars)))
    # A plug-in may have rewritten tracked files, and patches must still apply.
    subprocess.run(["git", "checkout", "--quiet", "--", "."], check=True)
    Path(".git/info").mkdir(exist_ok=True)
    with Path(".git/info/exclude").open("a") as exclude:
        folders = sorted(build.folders(tools.job()))
        exclude.writelines(f"/{folder.relative_to('/testbed')}/\n" for folder in folders)
    build.save()
    # Tests run as other users. Only what they could not read is changed, since each changed file is copied.
    folders = [folder for folder in (tools.STATE, Path("/root/.m2"), Path("/root/.gradle")) if folder.exists()]
    unreadable = ["!", "-type", "l", "!", "-perm", "-o=r"]
    subprocess.run(["find", *folders, *unreadable, "-exec", "chmod", "a+rX", "{}", "+"], check=True)


main()
