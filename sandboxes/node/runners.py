"""Starts each test runner, and turns what our reporter recorded into results.

A runner returns its results and the record's entries. An entry may say which file the runner is `at`, give a file's
`report` or a test's `titles` and outcome, name a `fault` outside the tests or say that they were `tampered` with, or
say that the run has `finished`.
"""

import json
import os
import re
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import filters
import subset
import tap
from job import CANARY
from record import Record
from results import Result, error_in, outcome_of, said_about, timed, unloaded
from strategies import apart, checked, together

HERE = Path(__file__).parent
CPUS = os.environ.get("CPUS", "1")
SLOW_MS = 30_000
"""Runners allow a test two to five seconds, which a busy machine can exceed."""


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


def jest_report(files):
    """The results in the `testResults` of jest's JSON report. Our reporters for jest and vitest write that form."""
    results = []
    for file in files:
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


def reported(entries):
    return jest_report(entry["report"] for entry in entries if "report" in entry), entries


def name_pattern(wanted):
    """The option that keeps jest or vitest to the wanted tests and the canaries."""
    return [] if None in wanted.values() else narrowing(filters.jest, sorted({CANARY}.union(*wanted.values())))


def jest(job, wanted):
    reporter = HERE / "jest.cjs"
    options = ["--ci", "--runInBand", "--forceExit", "--no-coverage", "--no-bail", "--no-watchman"]
    options += [f"--reporters={reporter}", "--reporters=default", *name_pattern(wanted)]
    options += [f"--testTimeout={SLOW_MS}"] if job.version("jest") >= (24, 9) else []
    patterns = [re.sub(r"[^\w/-]", ".", file) + "$" for file in wanted]
    return reported(job.run("--require", reporter, job.program("jest"), *patterns, *job.flags, *options))


def vitest(job, wanted):
    options = [f"--reporter={HERE / 'vitest.mjs'}", "--reporter=dot", "--coverage.enabled=false", *name_pattern(wanted)]
    options += [f"--testTimeout={SLOW_MS}", "--bail=0"] if job.version("vitest") >= (1, 0) else []
    # It would start a worker for each of the host's cores.
    limits = {"MIN_THREADS": "1", "MIN_FORKS": "1"} | dict.fromkeys(("MAX_THREADS", "MAX_FORKS", "MAX_WORKERS"), CPUS)
    job.env |= {f"VITEST_{name}": value for name, value in limits.items()}
    files = (os.path.relpath(file, job.folder) for file in wanted)
    return reported(job.run(job.program("vitest"), "run", *files, *job.flags, *options, browser="1" * job.in_browser))


@contextmanager
def listed(wanted):
    """The path of a file that has the wanted tests as JSON."""
    with tempfile.NamedTemporaryFile("w") as file:
        print(json.dumps(wanted, default=sorted), file=file, flush=True)
        yield file.name


def mocha(job, wanted):
    reporter = HERE / "mocha.cjs"
    options = ["--reporter", reporter, "--timeout", str(SLOW_MS)]
    options += ["--no-parallel"] if job.version("mocha") >= (8, 0) else []
    with listed(wanted) as files:
        variables = {"runner": job.package("mocha")[0], "files": files}
        entries = job.run(job.program("mocha"), "--require", reporter, *job.flags, *options, *wanted, **variables)
    return [recorded(entry.get("file", next(iter(wanted))), entry) for entry in entries if "titles" in entry], entries


def karma(job, wanted):
    with listed(wanted) as files:
        variables = {"runner": job.package("karma")[0], "files": files, "settings": job.folder / job.flags[0]}
        entries = job.run(job.program("karma"), "start", HERE / "karma.cjs", timeout=SLOW_MS, **variables)
    results = [recorded(entry["file"], entry) for entry in entries if "titles" in entry and "file" in entry]
    # Some bundlers send a file that they refuse as an empty one.
    silent = wanted.keys() - {entry.get("file") for entry in entries}
    return results + [unloaded(file, said_about(file, job.text)) for file in silent if not wanted[file]], entries


def jasmine(job, file, _names):
    files = (re.sub(r"[][*?{}()!+@]", "?", os.path.relpath(file, job.folder)), HERE / "jasmine-last.cjs")
    arguments = ["--require", HERE / "jasmine.cjs", job.program("jasmine"), *job.flags, "--random=false", *files]
    entries = job.run(*arguments, file=file, timeout=SLOW_MS)
    return [recorded(file, entry) for entry in entries if "titles" in entry], entries


def watched(job, library, file, *arguments, **variables):
    """Runs one test file under watch.cjs, and returns the entries of both records."""
    watch = Record()
    entries = job.run("--require", HERE / "watch.cjs", *arguments, watch=watch, library=library, file=file, **variables)
    return entries + watch.entries()


def node_test(name_filter, job, file, names):
    options = [f"--test-reporter={HERE / 'node-test.cjs'}", "--test-reporter-destination=stderr"]
    options += ["--test-reporter=spec", "--test-reporter-destination=stdout", *narrowing(name_filter, names)]
    # Node 21 and later read the name as a glob.
    pattern = re.sub(r"[][*?{}()]", "?", os.path.relpath(file, job.folder))
    entries = watched(job, "node:test", file, *job.flags, "--test", *options, pattern)
    return [recorded(file, entry) for entry in entries if "titles" in entry], entries


def tape(job, file, _names):
    """The whole file is run, since tape has no hooks and its users set up and tear down in tests."""
    entries = watched(
        job, "tape", file, "--require", HERE / "tape.cjs", *job.flags, file, runner=job.package("tape")[0]
    )
    results, running, seconds = [], [], {}
    for entry in (entry for entry in entries if "titles" in entry):
        if entry["outcome"] == "started":
            running.append(entry["titles"])
            continue
        results.append(recorded(file, entry))
        seconds[results[-1].name] = results[-1].seconds
        if entry["outcome"] != "failed" and entry["titles"] in running:
            running.remove(entry["titles"])
    # An assertion is recorded when it fails, and its test may go on for longer.
    results = [result._replace(seconds=seconds[result.name]) for result in results]
    # The test that was started last ended the process. tape tells that its earlier siblings ended only after it.
    crashed = [titles for titles in running if titles == running[-1][: len(titles)]]
    return results + [Result(file, titles, "failed", error_in(job.text)) for titles in crashed], entries


def node_tap(job, file, _names):
    """The whole file is run, as with tape."""
    entries = watched(job, "tap", file, "--require", HERE / "tap.cjs", *job.flags, file)
    return tap.parse(file, "".join(entry.get("tap", "") for entry in entries)), entries


def ava(job, file, names):
    # With --tap, ava sends whatever the tests print to standard error.
    options = ["--tap", "--no-fail-fast", "--timeout=2m", *narrowing(filters.ava, names)]
    path = os.path.relpath(file, job.folder)
    entries = job.run("--require", HERE / "tap.cjs", job.program("ava"), *job.flags, *options, path)
    text = "".join(entry.get("tap", "") for entry in entries)
    return tap.parse(file, text), [*entries, {"finished": bool(re.search(r"(?m)^# tests \d+$", text))}]


RUNNERS = {
    "jest": checked(together(jest)),
    "vitest": checked(together(vitest)),
    "mocha": checked(together(mocha)),
    "karma": checked(together(karma)),
    "jasmine": apart(jasmine),
    "node:test": checked(
        apart(partial(node_test, filters.node_test)),
        wider=checked(apart(partial(node_test, filters.node_test_parents))),
    ),
    "ava": checked(apart(ava)),
    "tape": apart(tape),
    "tap": apart(node_tap),
}
"""Each takes a job, and for each file the set of names to run, or None for all."""
