"""Builds and runs the chosen tests of a C project, and writes their results to $REPORT."""

import contextlib
import os
import re

import build
import clashes
import copies
import data_files
import headers
import programs
import registering
import reporting
import submodules
import subset
import systems
from attempt import Killed
from build import JOB, absolute, relative
from entry import Entry

import scripts

_FORCES = re.compile(r"-(?:include|imacros)[\s=]*(?:\S*/)?(\S+)|-D\s*(\w+)")


def file_of(test):
    return test.partition("::")[0]


def is_asked(file, ids):
    """A data file's cases are run by its script."""
    names = [file, *JOB["data"].get(file, ())]
    return ids is None or any(file_of(test) in names for test in ids)


def with_includers(sources):
    """These test sources, and those that include one of them."""
    names = "|".join(re.escape(os.path.basename(source)) for source in sources)
    including = re.compile(rf'(?m)^\s*#\s*include\s*"([^"]*/)?({names})"')
    known = filter(os.path.isfile, absolute(JOB["programs"]))
    return {file for file in known if file in sources or including.search(build.text_of(file))} if sources else set()


def build_all(system, sources, has_scripts):
    """Builds the tests from their copies, and again if a solution has taken the name of one of their helpers."""
    copied = set(absolute(JOB["copied"]))
    for step in build.steps():
        if copied.intersection(step["sources"]):
            build.forget(step)
    copies.write()
    system.build_tests(sorted(with_includers(sources)), has_scripts)
    if clashes.learn("\n".join(step["errors"] for step in build.steps() if copied.intersection(step["sources"]))):
        build_all(system, sources, has_scripts)


def errors_in(steps):
    lines = (line for step in steps for line in step["errors"].splitlines())
    return "\n".join(line for line in lines if re.search(r"\berror\b|undefined reference|multiple definition", line))


def broken_product(steps):
    """The errors of the product's files that no longer compile. Its programs may then be those of base."""
    excused = {*absolute(JOB["copied"]), *build.load("broken", [])}
    failed = (step for step in steps if step["errors"] and step["compiles"] and excused.isdisjoint(step["sources"]))
    return errors_in(step for step in failed if all(map(os.path.exists, step["sources"])))


def check_assertions(steps):
    """Raises Tampered if the solution's headers or build files change what the tests' own text means."""
    for step in (step for step in steps if step["read"]):
        headers.check_test(step["read"])
        for header, macro in _FORCES.findall(" ".join(step["flags"])):
            if (header or headers.SWAYS_TESTS.fullmatch(macro)) and (header or macro) not in JOB["words"]:
                raise reporting.Tampered(f"the build now forces {header or macro} on the tests")


def entries_of(system):
    """Unless the change itself edits build files, a test is started as it was at base, whatever a solution says."""
    kept = [] if JOB["edits_build"] else [Entry(**fields) for fields in build.load("entries", [])]
    return list({(entry.name, entry.folder): entry for entry in (*system.entries(), *kept)}.values())


def program_results(sources, steps, entries, ids):
    """Of several programs that hold a file, the one with the shortest name is taken for the plain build."""
    chosen, found = {}, []
    for source in sources:
        units = with_includers([source])
        holding = [step for step in steps if units.intersection(step["sources"])]
        if built := [step for step in holding if step["is_program"] and not step["errors"]]:
            program = min(built, key=lambda step: (len(step["output"]), step["output"]))
            chosen.setdefault(program["output"], program)
        else:
            cause = errors_in(holding) or errors_in(steps) or "error: the build makes no program of this file"
            print(f"{relative(source)}: {cause}")
            found += programs.unloaded([relative(source)], cause)
    for path, program in chosen.items():
        read = [file for step in steps if set(step["sources"]) <= set(program["sources"]) for file in step["read"]]
        held = {relative(file.removeprefix(str(build.COPIES))) for file in (*program["sources"], *read)}
        files = [file for file in JOB["programs"] if file in held]
        main = next((file for file in files if file in JOB["mains"]), files[0])
        cases = [case for file in files for case in copies.cases_of(file).values()]
        starting = [entry for entry in entries if entry.starts(path)]
        unlisted = Entry(main, [path.replace("/.libs/", "/")], os.path.dirname(path.replace("/.libs/", "/")))
        with contextlib.suppress(Killed):
            found += programs.results(main, starting or [unlisted], cases, ids)
    return found


def script_results(file, entries, ids):
    starting = [entry for entry in entries if entry.starts(f"/testbed/{file}")] or [scripts.own_entry(file)]
    try:
        found = scripts.results(file, starting) if ids is None or file in map(file_of, ids) else []
        whole = next((seconds for test, outcome, _, seconds in found if (test, outcome) == (file, "passed")), None)
        for data in filter(os.path.isfile, absolute(JOB["data"].get(file, ()))):
            found += data_files.results(data, f"/testbed/{file}", starting[0], ids, whole)
    except Killed:
        return []
    return found


def results_of(ids):
    files = [file for file in JOB["tests"] + JOB["others"] if os.path.isfile(file)]
    # A program's own id may name a file that was not chosen.
    sources = [file for file in JOB["programs"] if file in files or (ids and os.path.isfile(file))]
    sources = absolute(file for file in sources if is_asked(file, ids))
    script_files = [file for file in files if file in JOB["scripts"] and is_asked(file, ids)]
    if not (sources or script_files):
        return []
    registering.register_tests(JOB)
    system = systems.configured()
    build_all(system, sources, bool(script_files))
    steps = build.steps()
    if errors := broken_product(steps):
        return programs.unloaded(map(relative, sources), errors)
    check_assertions(steps)
    entries = entries_of(system)
    results = program_results(sources, steps, entries, ids)
    results += [result for file in script_files for result in script_results(file, entries, ids)]
    if any("No such file" in message for _, outcome, message, _ in results if outcome == "unloaded"):
        submodules.explain()
    return [
        (test, outcome, message.replace(clashes.SUFFIX, "").replace("/testbed/", ""), seconds)
        for test, outcome, message, seconds in results
    ]


reporting.write("cpp.json", lambda: results_of(subset.requested()))
