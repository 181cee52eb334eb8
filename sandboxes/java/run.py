"""Brings the classes up to date, runs the chosen test classes, and writes their results to $REPORT."""

import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import console
import launch
import products
import reporting
import shadows
import subset
import tools
from build import HAS_FURTHER, Build, java_files, within

ERROR = re.compile(r"^(/.*\.java):\d+: error.*\n?(?:(?!/.*\.java:\d+: |\d+ errors?$|Note: ).+\n?)*", re.MULTILINE)
"""One of javac's errors, with the lines that explain it."""


def compile_files(unit, sources, *options):
    path = ":".join(launch.frameworks_first([unit["output"], *unit["path"]]))
    Path(unit["output"]).mkdir(parents=True, exist_ok=True)
    # javac recurses once for each call in a chain, and tests may chain hundreds.
    limits = ["-J-Xss64m", "-Xmaxerrs", "10000"]
    arguments = [*limits, *unit["options"], "-nowarn", "-d", unit["output"], "-classpath", path, *options, *sources]
    with products.kept(arguments, "/testbed", unit["output"]) as step:
        if step.is_done:
            return subprocess.CompletedProcess(arguments, 0)
        done = tools.javac(["-s", str(tools.scratch()), *arguments])
        step.failed = bool(done.returncode)
    if done.returncode:
        print(done.stdout, flush=True)
    if done.returncode not in (0, 1):
        raise SystemExit(f"javac ended with status {done.returncode}")
    return done


def recompile(unit, mirrors):
    """All of it, since a class holds copies of other classes' constants."""
    for folder in (unit["output"], *mirrors):
        for name in unit["made"]:
            Path(folder, name).unlink(missing_ok=True)
    sources = [file for file in java_files(unit["roots"]) if file not in unit["left_out"]]
    if compile_files(unit, sources, "-sourcepath", "").returncode:
        raise SystemExit("The project does not compile.")
    for folder in mirrors:
        for file in Path(unit["output"]).rglob("*.class"):
            copy = Path(folder, file.relative_to(unit["output"]))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)


def compile_tests(unit, files, others):
    """Compiles what it can of the files, with the helpers that they use. Returns javac's errors for each other one.

    A file in `others` is one that the change does not affect. To spare many compilations, it is taken to be broken if
    it names a helper that is.
    """
    if not files:
        return {}
    done = compile_files(unit, files, "-sourcepath", ":".join(unit["roots"]), "-Xprefer:source", "-implicit:class")
    if not done.returncode:
        return {}
    errors = {}
    for found in ERROR.finditer(done.stdout):
        errors[found[1]] = errors.get(found[1], "") + found[0].removeprefix("/testbed/")
    if not errors:
        raise SystemExit("javac failed for no fault of a source file.")
    if blamed := {file: errors[file] for file in files if file in errors} or users_of(errors, others & set(files)):
        return blamed | compile_tests(unit, [file for file in files if file not in blamed], others)
    if len(files) == 1:
        return {files[0]: "".join(errors.values())}
    middle = len(files) // 2
    return compile_tests(unit, files[:middle], others) | compile_tests(unit, files[middle:], others)


def users_of(errors, files):
    """The files that name a class with errors, each with those errors."""
    texts = {file: Path(file).read_text(errors="replace") for file in files}
    names = {re.compile(rf"\b{re.escape(Path(broken).stem)}\b"): error for broken, error in errors.items()}
    return {file: error for file, text in texts.items() for name, error in names.items() if name.search(text)}


def methods_by_class(names, ids):
    """The classes to run, each with the methods that were asked for. An empty list stands for all of its methods."""
    if ids is None:
        return {name: [] for name in names}
    found = {}
    for test in ids:
        owner, _, method = test.partition("#")
        name = owner if owner in names else owner.partition("$")[0]
        if name not in names:  # A suite runs classes other than its own, and any of the chosen ones may be that suite.
            return methods_by_class(names, None)
        found.setdefault(name, set()).add(method.partition("[")[0])
    return {name: sorted(methods) if all(map(str.isidentifier, methods)) else [] for name, methods in found.items()}


def use_downloads(job):
    """Points the build tool at what it downloaded as root. Gradle writes to its folder, so it gets a copy."""
    os.environ["MAVEN_OPTS"] = f"-Duser.home=/root {os.environ.get('MAVEN_OPTS', '')}"
    if job["tool"] == "gradle" and "GRADLE_USER_HOME" not in os.environ and os.geteuid():
        os.environ["GRADLE_USER_HOME"] = str(tools.scratch() / "gradle")
        subprocess.run(["cp", "-r", "/root/.gradle", os.environ["GRADLE_USER_HOME"]])


def prepare(job, chosen):
    """The build, with everything up to date that the chosen tests stand on, and the files that changed."""
    for name, text in job["settings"].items():
        Path("/testbed", name).parent.mkdir(parents=True, exist_ok=True)
        Path("/testbed", name).write_text(text)
    build = None if job["settings"] else Build.load()
    changes = build.changes() if build else []
    known = build and all(any(within(file, unit["roots"]) for unit in build.units) for file in chosen)
    if not (known and build.can_replay(changes)):
        use_downloads(job)
        further = {module for path, module in job["further"].items() if f"/testbed/{path}" in chosen}
        return Build.describe(job | {"modules": job["modules"] + sorted(further)}, offline=True), []
    build.restore()
    build.copy_resources(changes)
    testing = [unit for unit in build.units if any(within(file, unit["roots"]) for file in chosen)]
    needed = {entry for unit in testing for entry in build.suite(unit)["path"] if entry != unit["output"]}
    stale = set()
    for unit in build.units:
        edited = any(within(file, unit["roots"]) for file in changes)
        mirrors = build.mirrors[unit["output"]]
        if needed.intersection([unit["output"], *mirrors]) and (edited or stale.intersection(unit["path"])):
            recompile(unit, mirrors)
            stale.update([unit["output"], *mirrors])
    return build, changes


def is_built(file):
    """Whether the image has the module of a test file."""
    return any(within(file, roots) for roots in built_roots())


@cache
def built_roots():
    build = Build.load()
    return [unit["roots"] for unit in build.units] if build else []


def stamp(file):
    return file.stat().st_ctime_ns if file.exists() else None


def qualified(test, unit, namesakes):
    """A test's id. It starts with the file if a class outside this unit has the same name as the test's."""
    name = re.split(r"[#$]", test)[0]
    paths = (path for path in namesakes if namesakes[path] == name and within(f"/testbed/{path}", unit["roots"]))
    return next((f"{path}::{test}" for path in paths), test)


def results_of(job, ids):
    if job["further"] and not HAS_FURTHER.exists():  # Or the task would claim a guard that never ran.
        raise SystemExit("The image has only the modules that the change affects, so the others' tests cannot run.")
    classes = {f"/testbed/{path}": name for path, name in job["classes"].items()}
    owners = classes | {f"/testbed/{path}": f"{path}::{name}" for path, name in job["namesakes"].items()}
    methods = methods_by_class({owners[file] for file in classes}, ids)
    wanted = [file for file in classes if owners[file] in methods and os.path.exists(file)]
    wanted = [file for file in wanted if file.removeprefix("/testbed/") not in job["further"] or is_built(file)]
    if not methods:
        return []
    build, changes = prepare(job, wanted)
    results, runs = [], []
    for unit in build.units:
        files = [file for file in wanted if within(file, unit["roots"]) and file not in unit["left_out"]]
        if not files or unit["output"] not in build.suites:
            continue
        # Tests may load a changed helper by its name alone.
        helpers = sorted(set(changes).intersection(java_files(unit["roots"])) - {*classes, *unit["left_out"]})
        with shadows.out_of_sight(build, unit, job["fixed"]):
            errors = compile_tests(unit, files + helpers, {f"/testbed/{path}" for path in job["others"]})
        broken = [file for file in files if file in errors]
        results += [(owners[file] + mark, "unloaded", errors[file], 0) for file in broken for mark in "#$"]
        runs.append((unit, {classes[file]: methods[owners[file]] for file in files if file not in errors}))
    # Everything is compiled before any of it runs, so that only the classes need watching.
    stamps = {file: stamp(file) for unit, _ in runs for file in Path(unit["output"]).rglob("*.class")}
    for unit, chosen in runs:
        ran = launch.run(build.suite(unit), chosen)
        results += [(qualified(test, unit, job["namesakes"]), *rest) for test, *rest in ran]
    if rewritten := [file for file, before in stamps.items() if stamp(file) != before]:
        raise reporting.Tampered(f"{rewritten[0].name} was written to while the tests ran")
    return [(test, outcome, console.plain(message), seconds) for test, outcome, message, seconds in results]


reporting.write("java.json", lambda: results_of(tools.job(), subset.requested()))
