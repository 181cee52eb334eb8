"""Running one test program: case by case if it uses a known framework, and else through CTest."""

import contextlib
import io
import json
import os
import re
import secrets
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree.ElementTree import ParseError

import build
import console
import subset
from frameworks import EXCUSED, FRAMEWORKS, Case, parse, seconds_in, with_failed_hooks
from reporting import Tampered

CANARY = "SwestreamCanary"


class NoResults(Exception):
    """A test program ended in a way that leaves all its cases without an outcome."""


def start(program, command, folder, env=(), quiet=False):
    """The finished process, and what the program's main returned. That is None if it did not return."""
    note, seal = Path(tempfile.mkdtemp(), "note"), secrets.token_hex(16)
    note.write_text(seal)
    env = {**os.environ, **dict(env), "SWESTREAM_PROGRAM": str(program.path.resolve()), "SWESTREAM_NOTE": str(note)}
    # The loader cannot take a path with a space, which the project's folder may have.
    watcher = note.with_name("watcher.so")
    watcher.symlink_to(build.WATCHER)
    env["LD_PRELOAD"] = f"{watcher} {env.get('LD_PRELOAD', '')}".strip()
    env["ASAN_OPTIONS"] = "verify_asan_link_order=0:abort_on_error=1"
    if quiet:
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, errors="replace")
    else:
        done = subprocess.CompletedProcess(command, *console.run(command, cwd=folder, env=env))
    noted = re.match(rf"{seal} (-?\d+)\n", note.read_text(errors="replace") if note.exists() else "")
    return done, int(noted[1]) if noted else None


def ending(status):
    return f"crashed with {signal.Signals(-status).name}" if status < 0 else f"exited with status {status}"


def registered():
    """CTest gives a test's command only once its program is built."""
    listing = subprocess.run(["ctest", "--show-only=json-v1"], cwd=build.FOLDER, capture_output=True)
    return json.loads(listing.stdout)["tests"] if listing.returncode == 0 else []


def entries(program):
    """CTest's tests that start the program, with their numbers."""
    numbered = enumerate(registered(), 1)
    return [(number, test) for number, test in numbered if str(program.path) in test.get("command", ())]


class Suite:
    def __init__(self, program, framework):
        self.program, self.framework = program, framework
        # It runs where, and with what, CTest would run it.
        first = next((test for _, test in entries(program)), {})
        properties = {entry["name"]: entry["value"] for entry in first.get("properties", ())}
        self.folder = properties.get("WORKING_DIRECTORY", program.path.parent)
        self.env = dict(entry.partition("=")[::2] for entry in properties.get("ENVIRONMENT", ()))

    def start(self, arguments, quiet):
        return start(self.program, [self.program.path, *arguments], self.folder, self.env, quiet)

    def attempt(self, chosen, quiet=False):
        """The finished process, and the cases if the run came to its proper end."""
        report = Path(tempfile.mkdtemp(), "report.xml")
        done, returned = self.start([*self.framework.reporting(report), *chosen], quiet)
        if done.returncode == -signal.SIGKILL:  # It ran out of memory, which says nothing of any case.
            raise NoResults
        try:
            cases = None if returned is None else list(self.framework.read(report.read_bytes()))
        except (OSError, ParseError):
            return done, None
        cases = cases and list(with_failed_hooks(cases, done.stdout))
        passed = any(case.outcome == "passed" for case in cases or ())
        if passed and (returned or done.returncode) and not any(map(may_have_failed, cases)):
            raise NoResults(f"No case failed, but the test program {ending(returned or done.returncode)}.")
        return done, cases

    def listed(self, names):
        """The program's cases with these names, or all of them."""
        listing, returned = self.start(self.framework.listing, quiet=True)
        listed = [] if returned is None else self.framework.listed(listing.stdout)
        return [case for case in listed if CANARY not in case.name and (names is None or case.name in names)]

    def cases(self, names):
        """Runs at least the cases with these names, or all of them."""
        keys = [case.key for case in self.listed(names)] if names else []
        if not keys or not subset.fits(keys):
            keys, names = [], None
        _, cases = self.attempt(self.framework.choosing(only=keys))
        if cases is not None:
            return cases
        # A case that crashes or exits has failed. The others run together again, as they would have.
        crashed = [crash for case in self.listed(names) if (crash := self.crash_of(case))]
        without = [case.key for case in crashed]
        rest = [key for key in keys if key not in without]
        if not crashed or (keys and not rest):
            return crashed
        others = self.attempt(self.framework.choosing(rest, without))[1] or []
        return [case for case in others if case.key not in without] + crashed

    def crash_of(self, case):
        """Runs a case alone, and returns it as failed if it ends the program."""
        begun, report = time.monotonic(), Path(tempfile.mkdtemp(), "report.xml")
        arguments = [*self.framework.reporting(report), *self.framework.choosing(only=[case.key])]
        done, returned = self.start(arguments, quiet=True)
        if returned is not None or done.returncode == -signal.SIGKILL:
            return None
        print(f"Failure in {case.name}: it ends the test program", flush=True)
        message = f"The test program {ending(done.returncode)}.\n{done.stderr[-1500:]}"
        return case._replace(outcome="failed", message=message, seconds=time.monotonic() - begun)

    def check_canaries(self):
        """They run in a process of their own, so that their failures disturb no other case."""
        with contextlib.suppress(NoResults), contextlib.redirect_stdout(io.StringIO()):
            cases = self.attempt(self.framework.canaries, quiet=True)[1] or []
            outcomes = {case.outcome for case in cases if CANARY in case.name}
            ignored = any(case.outcome == "passed" for case in cases) and not outcomes and not build.JOB["sets_filter"]
            if "passed" in outcomes or ignored:
                raise Tampered("a canary test that must fail did not")


def may_have_failed(case):
    """Whether the case explains a program's failing status. One that was expected to fail may have passed."""
    return case.outcome == "failed" or case.message == EXCUSED


def file_of(case, files):
    """Old releases and listings name no file, so the case is looked for in the chosen ones."""
    if case.file:
        return os.path.normpath(build.FOLDER / case.file)
    words = case.name.partition("[")[0].split(".")
    pattern = r"\(\s*" + r"\s*,\s*".join(map(re.escape, words)) + r"\s*\)|" + re.escape(f'"{case.name}"')
    return next((file for file in files if re.search(pattern, Path(file).read_text(errors="replace"))), "")


def through_ctest(program, file, names):
    for number, test in entries(program):
        if names is not None and test["name"] not in names:
            continue
        report = Path(tempfile.mkdtemp(), "report.xml")
        command = ["ctest", "-I", f"{number},{number}", "--output-on-failure", "--output-junit", report]
        _, returned = start(program, command, build.FOLDER)
        for case in parse(report.read_bytes()).iter("testcase"):
            if case.get("name") == test["name"] and (outcome := ctest_outcome(case, returned)):
                reasons = (note.get("message", "") for note in case if note.tag in ("failure", "skipped"))
                message = "\n".join([*reasons, case.findtext("system-out", "")])
                yield Case(test["name"], test["name"], file, outcome, message, seconds_in(case, "time"))


def ctest_outcome(case, returned):
    if (failure := case.find("failure")) is not None:
        return None if re.search("Timeout|killed", failure.get("message", "")) else "failed"
    if case.get("status") != "run":
        return "skipped"
    return None if returned is None else "passed"


def run(program, files, names):
    """The id, outcome, message and seconds of at least the cases with these names, or of all."""
    if not files:
        return []
    content = program.path.read_bytes()
    if framework := next((known for known in FRAMEWORKS if re.search(known.mark, content)), None):
        suite = Suite(program, framework)
        cases = [case._replace(file=file_of(case, files)) for case in suite.cases(names) if CANARY not in case.name]
        if CANARY.encode() in content and any(case.outcome == "passed" for case in cases):
            suite.check_canaries()
    else:
        cases = through_ctest(program, files[0], names)
    return [
        (f"{case.file.removeprefix('/testbed/')}::{case.name}", case.outcome, case.message, case.seconds)
        for case in cases
        if case.file
    ]
