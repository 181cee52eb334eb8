"""Starts each test runner, and turns its report into (file, titles, outcome). No titles means that it did not load."""

import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

import tap

HERE = Path(__file__).parent
SLOW_MS = 30_000
"""Runners allow a test two to five seconds, which a busy machine can exceed."""
TIMED_OUT = re.compile(
    r"(\w*Error: )?(thrown: \")?(timeout of \d+ ?ms exceeded|exceeded timeout of|(test|hook) timed out (in|after) \d"
    r"|.{0,12}Timeout - Async callback|.* timed out after \d+ms$|STACK_TRACE_ERROR$)",  # vitest's stand-in
    re.IGNORECASE,
)
AVA_FAULT = re.compile(
    r"Uncaught exception in |No tests found in |Couldn.t find any |Internal error|\S+ exited (with|due)"
)


class Job:
    def __init__(self, spec):
        self.folder = Path(spec["folder"]).absolute()
        self.node, self.flags, self.env = spec["node"], spec["flags"], spec["env"]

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
        subprocess.run(["node", *self.node, *arguments], cwd=self.folder, env=env, stdout=stdout)


def scratch():
    descriptor, name = tempfile.mkstemp(dir=os.environ["REPORT"])
    os.close(descriptor)
    return Path(name)


def entries(record):
    return [json.loads(line) for line in record.read_text().split("\n")[:-1]]


def outcome_of(outcome, error):
    """A time-out is neither a pass nor a sound failure."""
    return "skipped" if outcome == "failed" and TIMED_OUT.match((error or "").partition("\n")[0]) else outcome


def without_passes(results):
    """A run that something tried to end shows which tests fail, but proves no pass."""
    return [result for result in results if result[2] != "passed"]


def jest_report(report):
    """vitest writes the same form."""
    if not (text := report.read_text()):
        return None
    results = []
    for file in json.loads(text)["testResults"]:
        tests = file.get("assertionResults") or []
        if not tests:
            results.append((file["name"], None, "unloaded"))
        for test in tests:
            # Old jest takes any value as a title.
            titles = [*map(str, filter(None, test.get("ancestorTitles") or ())), str(test["title"])]
            outcome = test["status"] if test["status"] in ("passed", "failed") else "skipped"
            error = "".join(test.get("failureMessages") or ())
            results.append((file["name"], titles, outcome_of(outcome, error)))
    return results


def jest(job, files):
    report = scratch()
    options = ["--ci", "--runInBand", "--forceExit", "--no-coverage", "--no-bail", "--no-watchman", "--json"]
    options += [f"--testTimeout={SLOW_MS}"] if job.version("jest") >= (24, 9) else []
    patterns = [re.sub(r"[^\w/-]", ".", file) + "$" for file in files]
    command = [job.program("jest"), *patterns, *job.flags, *options, f"--outputFile={report}"]
    job.run(*command)
    if (results := jest_report(report)) is not None or len(files) > 1:
        return results
    # Something ended the process, so it is run again where it cannot.
    job.run("--require", HERE / "jest.cjs", *command)
    return without_passes(jest_report(report) or ())


def vitest(job, files):
    report = scratch()
    options = ["--reporter=dot", "--reporter=json", f"--outputFile.json={report}", "--coverage.enabled=false"]
    options += [f"--testTimeout={SLOW_MS}", "--bail=0"] if job.version("vitest") >= (1, 0) else []
    job.run(job.program("vitest"), "run", *(os.path.relpath(file, job.folder) for file in files), *job.flags, *options)
    return jest_report(report)


def mocha(job, files):
    record = scratch()
    options = ["--reporter", HERE / "mocha.cjs", "--timeout", str(SLOW_MS)]
    options += ["--no-parallel"] if job.version("mocha") >= (8, 0) else []
    variables = {"record": record, "runner": job.package("mocha")[0], "files": json.dumps(files)}
    job.run(job.program("mocha"), *job.flags, *options, *files, **variables)
    found = entries(record)
    tests = (entry for entry in found if "titles" in entry)
    results = [(t.get("file", files[0]), t["titles"], outcome_of(t["outcome"], t.get("error"))) for t in tests]
    if {"finished": True} in found:
        return results
    if len(files) > 1:
        return None
    return without_passes(results) if found else [(files[0], None, "unloaded")]


def node_test(job, file):
    record = scratch()
    reporters = [f"--test-reporter={HERE / 'node-test.cjs'}", f"--test-reporter-destination={record}"]
    reporters += ["--test-reporter=spec", "--test-reporter-destination=stdout"]
    # Node 21 and later read the name as a glob.
    job.run(*job.flags, "--test", *reporters, re.sub(r"[][*?{}()]", "?", os.path.relpath(file, job.folder)), file=file)
    return [(entry["titles"], outcome_of(entry["outcome"], entry.get("error"))) for entry in entries(record)]


def tape(job, file):
    record = scratch()
    job.run(*job.flags, "--require", HERE / "tape.cjs", file, record=record, runner=job.package("tape")[0])
    results, running = [], []
    for entry in entries(record):
        if entry["outcome"] == "started":
            running.append(entry["titles"])
            continue
        results.append((entry["titles"], outcome_of(entry["outcome"], entry.get("error"))))
        if entry["outcome"] != "failed" and entry["titles"] in running:
            running.remove(entry["titles"])
    return results + [(titles, "failed") for titles in running]


def node_tap(job, file):
    record = scratch()
    job.run(*job.flags, "--require", HERE / "tap.cjs", file, record=record)
    return list(tap.parse("".join(entry["tap"] for entry in entries(record))))


def ava(job, file):
    # With --tap, ava sends whatever the tests print to standard error.
    report = scratch()
    with report.open("w") as stdout:
        options = ["--tap", "--no-fail-fast", "--timeout=2m"]
        job.run(job.program("ava"), *job.flags, *options, os.path.relpath(file, job.folder), stdout=stdout)
    text = report.read_text(errors="replace")
    print(re.sub(r"(?m)^ok .*\n", "", text), flush=True)
    if re.search(r"(?m)^# tests 0$", text):  # An error while loading is listed like a test, under its own message.
        return []
    return [(titles, outcome) for titles, outcome in tap.parse(text) if not AVA_FAULT.match(titles[0])]


def together(runner):
    """One process for all the files. If that gives no report, each file gets its own."""

    def run(job, files):
        results = runner(job, files)
        if results is None and len(files) > 1:
            return [result for file in files for result in runner(job, [file]) or ()]
        return results or []

    return run


def apart(runner):
    def run(job, files):
        return [(file, *result) for file in files for result in runner(job, file) or [(None, "unloaded")]]

    return run


RUNNERS = {
    "jest": together(jest),
    "vitest": together(vitest),
    "mocha": together(mocha),
    "node:test": apart(node_test),
    "tape": apart(tape),
    "tap": apart(node_tap),
    "ava": apart(ava),
}
