"""Builds and runs the programs that hold the chosen tests, and writes their results to $REPORT."""

import glob
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import build
import console
import runners
import subset
from build import JOB, absolute

SWAYS_TESTS = re.compile(r"(DOCTEST|CATCH|GTEST)_\w+|(EXPECT|ASSERT|CHECK|REQUIRE|TEST)(_[A-Z_]+)?|main|assert|NDEBUG")


def register_tests():
    for entry in JOB["registering"]:
        lists = Path("/testbed", entry["path"])
        wanted = all(map(os.path.exists, absolute(JOB["tests"]))) and lists.exists()
        if wanted and entry["line"] not in lists.read_text(errors="replace"):
            subprocess.run(["git", "apply", "-C1", "--ignore-whitespace"], input=entry["patch"].encode())


def check_settings():
    """A solution may edit CMake files, but not so as to change what the tests' own text means."""
    headers, macros = build.settings()
    swaying = headers | set(filter(SWAYS_TESTS.fullmatch, macros))
    if build.KEPT.exists() and (new := swaying - set(build.read_list("settings")) - set(JOB["words"])):
        raise SystemExit(f"The build now forces {', '.join(sorted(new))} on what it compiles, so no test is run.")


def prefix_of(file):
    return f"{file.removeprefix('/testbed/')}::"


def errors_of(unit, done):
    """The compiler's errors for one source, from the log that compile.sh keeps. Without any, the linker's."""
    logs = (log.read_text(errors="replace") for log in build.FOLDER.rglob(f"{glob.escape(Path(unit).name)}.o.log"))
    errors = [line for log in logs if unit in log for line in log.splitlines() if re.search(r"\berror\b", line)]
    return "\n".join(errors or [line for line in done.stdout.splitlines() if "undefined reference" in line])


def built_and_run(program, done, names):
    """The results of a program, given how its build went."""

    def unloaded(files):
        errors = {program.units[file]: errors_of(program.units[file], done) for file in files}
        left_out = absolute(JOB["left_out"])
        beside = [(file, unit) for file in left_out for unit in errors if build.includes(unit, file)]
        own = [(file, program.units[file]) for file in files]
        return [(prefix_of(file), "unloaded", errors[unit], 0) for file, unit in own + beside]

    broken = [file for file, unit in program.units.items() if unit in build.read_list("broken")]
    if done.returncode:
        return unloaded(program.units if "undefined reference" in done.stdout else broken)
    return unloaded(broken) + runners.run(program, [file for file in program.units if file not in broken], names)


def all_results(program):
    done = build.make(program, absolute(JOB["left_out"]))
    if "undefined reference" in done.stdout and not build.read_list("broken") and JOB["left_out"]:
        done = build.make(program, [])  # A file that was left out may define what the others use.
    return built_and_run(program, done, None)


def some_results(program, ids):
    """Builds only the files that hold these tests. Unless each then passes, fails or cannot load, all are run."""
    units = {file: unit for file, unit in program.units.items() if subset.under(ids, prefix_of(file))}
    if not units:
        return []
    part = replace(program, units=units)
    others = [unit for unit in program.units.values() if unit not in units.values()]
    done = build.make(part, absolute(JOB["left_out"]) + others)
    if not done.returncode:
        asked = [(prefix, name) for prefix in map(prefix_of, units) for name in subset.under(ids, prefix)]
        results = built_and_run(part, done, {name for _, name in asked})
        settled = {test for test, outcome, _, _ in results if outcome != "skipped"}
        if all(prefix in settled or prefix + name in settled for prefix, name in asked):
            return results
    return all_results(program)


def results_of(ids):
    files = {file: Path(file).read_bytes() for file in absolute(JOB["tests"]) if os.path.exists(file)}
    register_tests()
    build.restore()
    build.configure(*(["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"] if build.KEPT.exists() else []))
    check_settings()
    # A case can lie in a file that a chosen one includes, and then its id does not say which program holds it.
    chosen = tuple(map(prefix_of, absolute(JOB["tests"])))
    located = ids is not None and all(test.startswith(chosen) for test in ids)
    results = []
    for program in build.programs(files):
        results += some_results(program, ids) if located else all_results(program)
    if any(Path(file).read_bytes() != content for file, content in files.items()):
        raise SystemExit("The build rewrote a test file, so no outcome counts.")
    return [
        (test, outcome, console.plain(message).replace("/testbed/", ""), seconds)
        for test, outcome, message, seconds in results
    ]


def main():
    report, ids = Path(os.environ.pop("REPORT")), subset.requested()
    results = [] if ids == set() else results_of(ids)
    # Whatever the tests' own processes left in the report's folder goes.
    shutil.rmtree(report, ignore_errors=True)
    report.mkdir()
    (report / "cpp.json").write_text(json.dumps(results))


main()
