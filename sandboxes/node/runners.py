"""Starts each test runner, and turns its report into results.

A runner takes the names of the tests to keep to, or None for all the tests of its files.
"""

import json
import os
import re
import tempfile
import time
from pathlib import Path

import console
import filters
import subset
import tap
from results import Result, error_in, outcome_of, timed, unloaded, without_passes

HERE = Path(__file__).parent
SLOW_MS = 30_000
"""Runners allow a test two to five seconds, which a busy machine can exceed."""
AVA_FAULT = re.compile(
    r"Uncaught exception in |No tests found in |Couldn.t find any |Internal error|\S+ exited (with|due)"
)


class Job:
    def __init__(self, spec):
        self.folder = Path(spec["folder"]).absolute()
        self.node, self.flags, self.env = spec["node"], spec["flags"], spec["env"]
        self.text = ""
        """The console text of the latest process."""

    def package(self, name):
        """The folder and version of an installed package."""
        for folder in (self.folder, *self.folder.parents):
            if (manifest := folder / "node_modules" / name / "package.json").exists():
                return manifest.parent.resolve(), json.loads(manifest.read_text())
        raise FileNotFoundError(f"error: {name} is not installed")

    def version(self, name):
        return tuple(map(int, re.findall(r"\d+", self.package(name)[1]["version"])[:2]))

    def program(self, name):
        folder, manifest = self.package(name)
        programs = manifest["bin"]
        return folder / (programs[name] if isinstance(programs, dict) else programs)

    def run(self, *arguments, stdout=None, **variables):
        env = {**os.environ, **self.env, **{f"SWESTREAM_{name.upper()}": str(text) for name, text in variables.items()}}
        _, self.text = console.run(["node", *self.node, *arguments], cwd=self.folder, env=env, stdout=stdout)


def scratch():
    descriptor, name = tempfile.mkstemp(dir=os.environ["REPORT"])
    os.close(descriptor)
    return Path(name)


def entries(record):
    return [json.loads(line) for line in record.read_text().split("\n")[:-1]]


def recorded(file, entry):
    """The result in a line that one of our reporters wrote."""
    outcome = outcome_of(entry["outcome"], entry.get("error"))
    return Result(file, entry["titles"], outcome, entry.get("message") or "", seconds_of(entry.get("ms")))


def seconds_of(milliseconds):
    return None if milliseconds is None else max(0, milliseconds) / 1000


def narrowing(options, names):
    """The options that keep a runner to these names, or none if they are too long."""
    chosen = options(names) if names else []
    return chosen if subset.fits(chosen) else []


def jest_report(report):
    """vitest writes the same form."""
    if not (text := report.read_text()):
        return None
    results = []
    for file in json.loads(text)["testResults"]:
        tests = [jest_result(file["name"], test) for test in file.get("assertionResults") or ()]
        seconds = seconds_of((file.get("endTime") or 0) - (file.get("startTime") or 0))
        results += timed(tests, seconds) or [unloaded(file["name"], file.get("message") or "")]
    return results


def jest_result(file, test):
    # Old jest takes any value as a title.
    titles = [*map(str, filter(None, test.get("ancestorTitles") or ())), str(test["title"])]
    outcome = test["status"] if test["status"] in ("passed", "failed") else "skipped"
    errors = test.get("failureMessages") or ()
    message = "\n".join(errors).replace("Error: STACK_TRACE_ERROR", "Error: The test timed out.")
    return Result(file, titles, outcome_of(outcome, "".join(errors)), message, seconds_of(test.get("duration")))


def jest(job, files, names):
    report = scratch()
    options = ["--ci", "--runInBand", "--forceExit", "--no-coverage", "--no-bail", "--no-watchman", "--json"]
    options += [f"--testTimeout={SLOW_MS}"] if job.version("jest") >= (24, 9) else []
    options += narrowing(filters.jest, names)
    patterns = [re.sub(r"[^\w/-]", ".", file) + "$" for file in files]
    command = [job.program("jest"), *patterns, *job.flags, *options, f"--outputFile={report}"]
    job.run(*command)
    if (results := jest_report(report)) is not None or len(files) > 1:
        return results
    # Something ended the process, so it is run again where it cannot.
    job.run("--require", HERE / "jest.cjs", *command)
    return without_passes(jest_report(report) or ())


def vitest(job, files, names):
    report = scratch()
    options = ["--reporter=dot", "--reporter=json", f"--outputFile.json={report}", "--coverage.enabled=false"]
    options += [f"--testTimeout={SLOW_MS}", "--bail=0"] if job.version("vitest") >= (1, 0) else []
    options += narrowing(filters.jest, names)
    job.run(job.program("vitest"), "run", *(os.path.relpath(file, job.folder) for file in files), *job.flags, *options)
    return jest_report(report)


def mocha(job, files, names):
    record, wanted = scratch(), scratch()
    wanted.write_text(json.dumps(names))
    options = ["--reporter", HERE / "mocha.cjs", "--timeout", str(SLOW_MS)]
    options += ["--no-parallel"] if job.version("mocha") >= (8, 0) else []
    variables = {"record": record, "runner": job.package("mocha")[0], "files": json.dumps(files), "names": wanted}
    job.run(job.program("mocha"), *job.flags, *options, *files, **variables)
    found = entries(record)
    results = [recorded(entry.get("file", files[0]), entry) for entry in found if "titles" in entry]
    if {"finished": True} in found:
        return results
    if len(files) > 1:
        return None
    return without_passes(results) if found else [unloaded(files[0], error_in(job.text))]


def node_test(job, file, names):
    record = scratch()
    options = [f"--test-reporter={HERE / 'node-test.cjs'}", f"--test-reporter-destination={record}"]
    options += ["--test-reporter=spec", "--test-reporter-destination=stdout", *narrowing(filters.node_test, names)]
    # Node 21 and later read the name as a glob.
    job.run(*job.flags, "--test", *options, re.sub(r"[][*?{}()]", "?", os.path.relpath(file, job.folder)), file=file)
    return [recorded(file, entry) for entry in entries(record)]


def tape(job, file, _names):
    """The whole file is run, since tape has no hooks and its users set up and tear down in tests."""
    record = scratch()
    job.run(*job.flags, "--require", HERE / "tape.cjs", file, record=record, runner=job.package("tape")[0])
    results, running, seconds = [], [], {}
    for entry in entries(record):
        if entry["outcome"] == "started":
            running.append(entry["titles"])
            continue
        results.append(recorded(file, entry))
        seconds[results[-1].name] = results[-1].seconds
        if entry["outcome"] != "failed" and entry["titles"] in running:
            running.remove(entry["titles"])
    # An assertion is recorded when it fails, and its test may go on for longer.
    results = [result._replace(seconds=seconds[result.name]) for result in results]
    return results + [Result(file, titles, "failed", error_in(job.text)) for titles in running]


def node_tap(job, file, _names):
    """The whole file is run, as with tape."""
    record = scratch()
    job.run(*job.flags, "--require", HERE / "tap.cjs", file, record=record)
    return tap.parse(file, "".join(entry["tap"] for entry in entries(record)))


def ava(job, file, names):
    # With --tap, ava sends whatever the tests print to standard error.
    report = scratch()
    with report.open("w") as stdout:
        options = ["--tap", "--no-fail-fast", "--timeout=2m", *narrowing(filters.ava, names)]
        job.run(job.program("ava"), *job.flags, *options, os.path.relpath(file, job.folder), stdout=stdout)
    text = report.read_text(errors="replace")
    shown = re.sub(r"(?m)^ok .*\n", "", text)
    print(shown, flush=True)
    job.text += shown
    if re.search(r"(?m)^# tests 0$", text):  # An error while loading is listed like a test, under its own message.
        return []
    return [result for result in tap.parse(file, text) if not AVA_FAULT.match(result.titles[0])]


def together(runner):
    """One process for all the files. If that gives no report, each file gets its own."""

    def start(job, wanted):
        everything = None in wanted.values()
        return runner(job, list(wanted), None if everything else sorted(set().union(*wanted.values())))

    def run(job, wanted):
        results = start(job, wanted)
        if results is None and len(wanted) > 1:
            return [result for file, names in wanted.items() for result in start(job, {file: names}) or ()]
        return results or []

    return run


def apart(runner):
    """One process for each file."""

    def run(job, wanted):
        results = []
        for file, names in wanted.items():
            begun = time.monotonic()
            found = runner(job, file, names and sorted(names))
            results += timed(found, time.monotonic() - begun) or [unloaded(file, error_in(job.text))]
        return results

    return run


def checked(runner):
    """A filter can miss a test. So a file is run again whole unless each test that was asked for passed or failed."""

    def run(job, wanted):
        results = runner(job, wanted)
        again = {file: None for file, names in wanted.items() if names and not has_run(file, names, results)}
        return [result for result in results if result.file not in again] + (runner(job, again) if again else [])

    return run


def has_run(file, names, results):
    """A skipped subtest counts against it too, since the filter may have skipped one that would fail its parent."""
    own = [result for result in results if result.file == file]
    parents = tuple(f"{name} > " for name in names)
    if any(result.outcome == "skipped" and result.name.startswith(parents) for result in own):
        return False
    return names <= {result.name for result in own if result.outcome in ("passed", "failed")}


RUNNERS = {
    "jest": checked(together(jest)),
    "vitest": checked(together(vitest)),
    "mocha": checked(together(mocha)),
    "node:test": checked(apart(node_test)),
    "ava": checked(apart(ava)),
    "tape": apart(tape),
    "tap": apart(node_tap),
}
"""Each takes a job, and for each file the set of names to run, or None for all."""
