"""Runs a program that uses Rust's test harness, and gives each test's outcome, message and seconds."""

import json
import os
import re
import subprocess
import sys
import threading
from dataclasses import dataclass, field

import canary
import console
import messages
from reporting import Tampered

MOST_CRASHES = 20
OPTIONS = ("-Zunstable-options", "--format=json", "--report-time")
ALLOW_OPTIONS = {"RUSTC_BOOTSTRAP": "swestream"}
"""Any value makes the harness accept `OPTIONS`. This one names no crate, so that the compiler stays stable."""
_EVENT = re.compile(rb'\{ "type": "(test|suite)", .*\}\s*$')
_OUTCOMES = {"ok": "passed", "failed": "failed", "ignored": "skipped"}


@dataclass
class Session:
    """One process."""

    results: dict = field(default_factory=dict)
    running: str = ""
    """The test that has started and not ended."""
    is_finished: bool = False
    repeated: str = ""
    """A test that ended twice."""
    output: bytes = b""
    """The end of what was printed, other than events."""
    status: int = 0

    @property
    def text(self):
        return console.plain(self.output.decode(errors="replace"))

    def note(self, event):
        name, what = event.get("name", ""), event.get("event")
        if event["type"] == "suite":
            self.is_finished = what != "started"
        elif what == "started":
            self.running, self.output = name, b""
        elif what in _OUTCOMES:
            self.repeated = name if name in self.results else self.repeated
            text = messages.failure(event.get("stdout", ""), event.get("message", ""))
            self.results[name], self.running = (_OUTCOMES[what], text, event.get("exec_time", 0)), ""
            if what == "failed" and canary.NAME not in name:
                _show(f"test {name} failed: {text}\n".encode(errors="replace"))


def session(command, folder, env):
    reading, writing = os.pipe()
    process, found = subprocess.Popen(command, cwd=folder, env=env, stdout=writing, stderr=writing), Session()
    os.close(writing)
    listening = threading.Thread(target=_listen, args=(reading, found), daemon=True)
    listening.start()
    found.status = process.wait()
    # A process that a test left behind may hold the pipe open.
    for _ in range(100):
        listening.join(0.1)
        if found.is_finished or not listening.is_alive():
            break
    listening.join(0.2)
    if found.repeated:
        raise Tampered(f"something other than the test harness reported on {found.repeated}")
    return found


def _listen(descriptor, found):
    with open(descriptor, "rb") as lines:
        for line in lines:
            start, event = _event(line)
            found.output = (found.output + line[:start])[-20_000:]
            _show(line[:start])
            if event:
                found.note(event)


def _event(line):
    """Where a line's event starts, and the event. What a test prints may stand before it."""
    if found := _EVENT.search(line):
        try:
            return found.start(), json.loads(found[0].decode(errors="replace"), strict=False)
        except ValueError:
            pass
    return len(line), None


def _show(text):
    sys.stdout.buffer.write(text)
    sys.stdout.buffer.flush()


def listed(binary):
    """The names of a binary's tests. Raises `ChildProcessError` if it cannot list them."""
    command = [binary.path, "--list", "--format=terse"]
    done = subprocess.run(command, cwd=binary.folder, env=binary.env, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ChildProcessError(messages.crash(done.stderr, done.returncode))
    return re.findall(r"(?m)^(\S+): test$", done.stdout)


def results(binary, names, everything):
    """The results of these tests by name. `everything` holds all of the binary's. Raises `ChildProcessError`.

    Tests run one at a time, so that their order is fixed. Passes count only from a process that ran to its end, so
    after a test has ended the process, the others are run again without it.
    """
    crashed = {}
    for _ in range(MOST_CRASHES):
        wanted = set(names) - crashed.keys()
        if not wanted:
            return crashed
        others = [f"--skip={name}" for name in everything if name not in wanted]
        filters = others if len(others) < len(wanted) else sorted(wanted)
        command = [binary.path, *OPTIONS, "--test-threads=1", "--exact", *filters]
        found = session(command, binary.folder, binary.env | ALLOW_OPTIONS)
        if found.is_finished and found.status in (0, 101) and found.results.keys() >= wanted:
            return {name: found.results[name] for name in wanted} | crashed
        if found.running not in wanted:
            break
        crashed[found.running] = ("failed", messages.crash(found.text, found.status), 0)
    raise ChildProcessError(messages.crash(found.text, found.status))
