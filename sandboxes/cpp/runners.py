"""Running one test program: case by case if it uses a known framework, and else through CTest."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from xml.etree.ElementTree import ParseError

import build
import subset
from frameworks import FRAMEWORKS, Case, parse, seconds_in

CRASHES = {-number for number in (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL)}
"""Not SIGKILL, which is how a process ends that runs out of memory."""


def start(program, command, folder, env=(), **options):
    """The finished process, and whether the program's main returned."""
    note = Path(tempfile.mkdtemp(), "note")
    env = {**os.environ, **dict(env), "SWESTREAM_PROGRAM": str(program.path.resolve()), "SWESTREAM_NOTE": str(note)}
    env |= {"LD_PRELOAD": str(build.WATCHER), "ASAN_OPTIONS": "verify_asan_link_order=0:abort_on_error=1"}
    return subprocess.run(command, cwd=folder, env=env, **options), note.exists()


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

    def start(self, arguments, **options):
        return start(self.program, [self.program.path, *arguments], self.folder, self.env, **options)

    def attempt(self, quiet=False, **chosen):
        """The finished process, and the cases if the run came to its proper end."""
        report = Path(tempfile.mkdtemp(), "report.xml")
        done, returned = self.start(self.framework.arguments(report, **chosen), capture_output=quiet)
        try:
            return done, list(self.framework.read(report.read_bytes())) if returned else None
        except (OSError, ParseError):
            return done, None

    def listed(self, names):
        """The program's cases with these names, or all of them."""
        listing, returned = self.start(self.framework.listing, capture_output=True, errors="replace")
        listed = self.framework.listed(listing.stdout) if returned else []
        return [case for case in listed if names is None or case.name in names]

    def cases(self, names):
        """Runs at least the cases with these names, or all of them."""
        keys = [case.key for case in self.listed(names)] if names else []
        if not keys or not subset.fits(keys):
            keys, names = [], None
        done, cases = self.attempt(only=keys)
        if cases is not None or done.returncode not in CRASHES:
            return cases or []
        # A case that crashes has failed. The others run together again, as they would have.
        crashed = [crash for case in self.listed(names) if (crash := self.crash_of(case))]
        without = [case.key for case in crashed]
        rest = [key for key in keys if key not in without]
        if not crashed or (keys and not rest):
            return crashed
        others = self.attempt(only=rest, without=without)[1] or []
        return [case for case in others if case.key not in without] + crashed

    def crash_of(self, case):
        """Runs a case alone, and returns it as failed if it crashes."""
        begun = time.monotonic()
        done, _ = self.attempt(quiet=True, only=[case.key])
        if done.returncode not in CRASHES:
            return None
        print(f"Failure in {case.name}: it crashes the test program", flush=True)
        said = done.stderr[-1500:].decode(errors="replace")
        message = f"The test program crashed with {signal.Signals(-done.returncode).name}.\n{said}"
        return case._replace(outcome="failed", message=message, seconds=time.monotonic() - begun)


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
    return "passed" if returned else None


def run(program, files, names):
    """The id, outcome, message and seconds of at least the cases with these names, or of all."""
    if not files:
        return []
    content = program.path.read_bytes()
    if framework := next((known for known in FRAMEWORKS if re.search(known.mark, content)), None):
        cases = [case._replace(file=file_of(case, files)) for case in Suite(program, framework).cases(names)]
    else:
        cases = through_ctest(program, files[0], names)
    return [
        (f"{case.file.removeprefix('/testbed/')}::{case.name}", case.outcome, case.message, case.seconds)
        for case in cases
        if case.file
    ]
