"""Builds and runs the programs that hold the chosen tests, and writes their results to $REPORT."""

import glob
import os
import re
from dataclasses import replace
from pathlib import Path

import build
import clashes
import console
import headers
import registering
import reporting
import runners
import submodules
import subset
from build import JOB, absolute


def check_settings():
    """A solution may edit CMake files, but not so as to change what the tests' own text means."""
    forced, macros = build.settings()
    swaying = forced | set(filter(headers.SWAYS_TESTS.fullmatch, macros))
    if build.KEPT.exists() and (new := swaying - set(build.read_list("settings")) - set(JOB["words"])):
        raise reporting.Tampered(f"the build now forces {', '.join(sorted(new))} on what it compiles")


def prefix_of(file):
    return f"{file.removeprefix('/testbed/')}::"


def compiler_errors(unit):
    """From the log that compile.sh keeps."""
    logs = (log.read_text(errors="replace") for log in build.FOLDER.rglob(f"{glob.escape(Path(unit).name)}.o.log"))
    return "\n".join(line for log in logs if unit in log for line in log.splitlines() if re.search(r"\berror\b", line))


def missing_symbols(done):
    """The linker's lines about undefined names, by the name of the object that uses them."""
    found, user = {}, ""
    for line in done.stdout.splitlines():
        if named := re.search(r"([^/:(]+\.o)\)?: ?(in function|\()", line):
            user = named[1]
        if "undefined reference" in line:
            found[user] = f"{found.get(user, '')}{line}\n"
    return found


def make(program, left_out):
    """Builds a program. Returns how that went, and the errors of each source that had to be built as empty."""
    done = build.make(program, left_out)
    errors = {unit: compiler_errors(unit) for unit in build.read_list("broken")}
    if clashes.learn("\n".join([done.stdout, *errors.values()])):
        build.write_copies(clashes.renamed)
        build.forget(program.units.values())
        return make(program, left_out)
    return done, errors


def make_what_links(program):
    """Like `make`, but also leaves out each test file that uses a name which nothing defines."""
    left_out = absolute(JOB["left_out"])
    done, errors = make(program, left_out)
    if missing_symbols(done) and not errors and left_out:
        whole, errors = make(program, [])  # A file that was left out may define what the others use.
        if not whole.returncode:
            return whole, errors
        build.forget(left_out)
        done, errors = make(program, left_out)
    while unlinked := {
        unit: lines
        for name, lines in missing_symbols(done).items()
        for unit in set(program.units.values()) - errors.keys()
        if name == f"{Path(unit).name}.o"
    }:
        errors |= unlinked
        build.forget(unlinked)
        done = build.make(program, [*left_out, *errors])
    return done, errors


def built_and_run(program, done, errors, names):
    """The results of a program, given how its build went."""

    def unloaded(files, cause=""):
        units = {program.units[file] for file in files}
        beside = [(file, unit) for file in absolute(JOB["left_out"]) for unit in units if build.includes(unit, file)]
        own = [(file, program.units[file]) for file in files]
        return [(prefix_of(file), "unloaded", errors.get(unit) or cause, 0) for file, unit in own + beside]

    broken = [file for file, unit in program.units.items() if unit in errors]
    if done.returncode:
        missing = "".join(missing_symbols(done).values())
        return unloaded(program.units if missing else broken, missing)
    for made, files in build.inputs_by_object().items():
        headers.check_product(files)
        if any(made.endswith(f"/{Path(unit).name}.o") for unit in program.units.values()):
            headers.check_test(files)
    try:
        return unloaded(broken) + runners.run(program, [file for file in program.units if file not in broken], names)
    except runners.NoResults as cause:
        return unloaded(program.units if str(cause) else broken, str(cause))


def all_results(program, names=None):
    """If no case gets an outcome, a file that the change does not affect may be the cause, so those are left out."""
    results = built_and_run(program, *make_what_links(program), names)
    affected = {file: unit for file, unit in program.units.items() if file in absolute(JOB["tests"])}
    others = set(program.units.values()) - set(affected.values())
    if any_ran(results) or not (affected and others):
        return results
    build.forget(others)
    part = replace(program, units=affected)
    fewer = built_and_run(part, *make(part, [*absolute(JOB["left_out"]), *others]), names)
    return fewer if any_ran(fewer) else results


def any_ran(results):
    return any(outcome != "unloaded" for _, outcome, _, _ in results)


def some_results(program, ids):
    """Builds only the files that hold these tests. Unless each then passes, fails or cannot load, all are built."""
    units = {file: unit for file, unit in program.units.items() if subset.under(ids, prefix_of(file))}
    if not units:
        return []
    asked = [(prefix, name) for prefix in map(prefix_of, units) for name in subset.under(ids, prefix)]
    names, part = {name for _, name in asked}, replace(program, units=units)
    others = [unit for unit in program.units.values() if unit not in units.values()]
    done, errors = make(part, absolute(JOB["left_out"]) + others)
    if not done.returncode:
        results = built_and_run(part, done, errors, names)
        settled = {test for test, outcome, _, _ in results if outcome != "skipped"}
        if all(prefix in settled or prefix + name in settled for prefix, name in asked):
            return results
    return all_results(program, names)


def results_of(ids):
    if ids == set():
        return []
    chosen = absolute(JOB["tests"] + JOB["others"])
    files = {file: Path(file).read_bytes() for file in chosen if os.path.exists(file)}
    registering.register_tests(JOB)
    build.restore()
    build.configure(*(["-DFETCHCONTENT_FULLY_DISCONNECTED=ON"] if build.KEPT.exists() else []))
    check_settings()
    # A case can lie in a file that a chosen one includes, and then its id does not say which program holds it.
    prefixes = tuple(map(prefix_of, chosen))
    located = ids is not None and all(test.startswith(prefixes) for test in ids)
    names = ids and {test.partition("::")[2] for test in ids}
    results = []
    for program in build.programs(files):
        results += some_results(program, ids) if located else all_results(program, names)
    if any("No such file" in message for _, outcome, message, _ in results if outcome == "unloaded"):
        submodules.explain()
    if any(Path(file).read_bytes() != content for file, content in files.items()):
        raise reporting.Tampered("the build rewrote a test file")
    return [
        (test.replace(clashes.SUFFIX, ""), outcome, console.plain(message).replace("/testbed/", ""), seconds)
        for test, outcome, message, seconds in results
    ]


reporting.write("cpp.json", lambda: results_of(subset.requested()))
