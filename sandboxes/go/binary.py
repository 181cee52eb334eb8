"""Runs the test binary of one package, and gives each test's name, outcome, message and seconds."""

import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import console
import messages
import subset
from reporting import Tampered

MOST_CRASHES = 20
FAILS_FAST = os.environ.pop("FAIL_FAST", None)
SKIP_SECONDS = 10
"""How long the run that only asks for the reasons of skips may take."""
_END = b"end of the record\n"


@dataclass
class Session:
    """One process of the binary."""

    results: list | None
    """None if the process did not run to its end."""
    suspects: list
    """The top-level tests that it died in."""
    crash: str = ""
    seconds: float = 0


def pattern(names):
    """Matches just these names. Go splits a pattern at each `|` and `/`, and matches a name level by level.

    It compiles each part again for every test, so the top-level names share one.
    """

    def escaped(part):
        return "".join(f"\\{char}" if char in r"\.+*?()|[]{}^$" else char for char in part)

    paths = [list(map(escaped, name.split("/"))) for name in sorted(names)]
    tops = "|".join(path[0] for path in paths if len(path) == 1)
    nested = ["/".join(f"^{part}$" for part in path) for path in paths if len(path) > 1]
    return "|".join([f"^({tops})$", *nested] if tops else nested)


def top(name):
    return name.partition("/")[0]


def outermost(names):
    """Leaves out the subtests that run anyway, with a test that holds them."""
    return {name for name in names if not any(name[:at] in names for at, char in enumerate(name) if char == "/")}


def timed_lines(record):
    """The words of each line of the record, with the time at which it arrived."""
    lines = (line.decode(errors="replace").rstrip("\n") for line in iter(record.readline, _END))
    return [(line.split(" "), time.monotonic()) for line in lines if line]


class Binary:
    def __init__(self, path, folder, seal, can_skip):
        self.path, self.folder, self.seal, self.can_skip = path, folder, seal, can_skip
        self.env = {**os.environ, "PWD": os.path.abspath(folder)}

    def results(self, left_out, names):
        """Runs the tests with these names, or all."""
        choices = (outermost(names), set(map(top, names))) if names else ()
        chosen = next((choice for choice in choices if subset.fits([pattern(choice)])), set())
        # Where tests that were not asked for run too, the first failure may be one of those.
        decisive = names if FAILS_FAST and names and chosen == choices[0] else ()
        results = self._around_crashes(chosen, list(left_out), decisive)
        reasons = self._skip_reasons([name for name, outcome, _, _ in results if outcome == "skipped"])
        return [
            (name, outcome, reasons.get(name, "") if outcome == "skipped" else message, seconds)
            for name, outcome, message, seconds in results
        ]

    def _around_crashes(self, chosen, left_out, decisive):
        """A panic ends the whole process. So each suspect is run alone, and then the others without it.

        Once a test in `decisive` has failed, no more are needed.
        """
        results = []
        for _ in range(MOST_CRASHES):
            session = self._session(*self._filters(chosen, left_out), *(["-test.failfast"] if decisive else []))
            if session.results is not None:
                return results + session.results
            if set(session.suspects) <= set(left_out):
                break
            for name in session.suspects:
                alone = self._session(f"-test.run={pattern([one for one in chosen if top(one) == name] or [name])}")
                results += [(name, "failed", alone.crash, alone.seconds)] if alone.results is None else alone.results
            if any(name in decisive and outcome == "failed" for name, outcome, _, _ in results):
                break
            left_out += session.suspects
        return results or [("", "unloaded", session.crash, 0)]

    def _filters(self, chosen, left_out):
        """Before Go 1.20 a test can be left out only by naming all the others."""
        if left_out and not self.can_skip:
            names = chosen or console.run([self.path, "-test.list=."], cwd=self.folder, env=self.env)[1].split()
            return [f"-test.run={pattern(name for name in names if top(name) not in left_out) or '^$'}"]
        return [f"-test.{flag}={pattern(names)}" for flag, names in (("run", chosen), ("skip", left_out)) if names]

    def _events(self, lines):
        """The recorder's events: what happened, to which test, and when."""
        if any(words[0] != self.seal or len(words) != 3 for words, _ in lines):
            raise Tampered("something other than Go's testing package wrote to the record of results")
        if any(words[1] == "disarmed" for words, _ in lines):
            raise Tampered("a canary test that must fail did not")
        return [(event, bytes.fromhex(name).decode(errors="replace"), at) for (_, event, name), at in lines]

    def _session(self, *options):
        pipe = Path(tempfile.mkdtemp(), "record")
        os.mkfifo(pipe)
        begun = time.monotonic()
        # Opened for writing too, so that opening does not wait for the binary, which may never get that far.
        with open(os.open(pipe, os.O_RDWR), "rb") as record, ThreadPoolExecutor(1) as pool:
            listening = pool.submit(timed_lines, record)
            try:
                command, env = [self.path, "-test.paniconexit0", *options], self.env | {"SWESTREAM_RECORD": str(pipe)}
                status, text = console.run(command, cwd=self.folder, env=env)
            finally:
                os.write(record.fileno(), b"\n" + _END)
        events = self._events(listening.result())
        starts = {name: at for event, name, at in events if event == "started" and name}
        ends = [(name, event, at) for event, name, at in events if name and event != "started"]
        finished = any(event == "finished" for event, _, _ in events)
        if finished and status > 0 and not any(end == "failed" for _, end, _ in ends):
            # TestMain failed the package after its tests had run, as a check for leaks does.
            return Session([("", "unloaded", messages.crash(text, status), 0)], [])
        if finished and status in (0, 1):
            logged = messages.failures(text)
            return Session([(name, end, logged.get(name, ""), at - starts.get(name, at)) for name, end, at in ends], [])
        started = [name for event, name, _ in events if event == "started" and name and "/" not in name]
        ended = {name for name, _, _ in ends}
        suspects = [name for name in started if name not in ended] or started[-1:]
        return Session(None, suspects, messages.crash(text, status), time.monotonic() - begun)

    def _skip_reasons(self, names):
        """Only a verbose run prints them. Tests can tell that a run is verbose, so its outcomes are not used."""
        if not names or not subset.fits([pattern(names)]):
            return {}
        command = ["timeout", "-sKILL", str(SKIP_SECONDS), self.path, "-test.v", f"-test.run={pattern(names)}"]
        with tempfile.TemporaryFile("w+", errors="replace") as output:
            subprocess.run(command, cwd=self.folder, env=self.env, stdout=output, stderr=subprocess.DEVNULL)
            output.seek(0)
            return messages.skips(console.plain(output.read(console.MOST_BYTES)))
