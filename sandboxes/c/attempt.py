"""Starting one test once."""

import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import console
import lines

_MESSAGE = 1500


class Killed(Exception):
    """It ran out of memory, which says nothing of any test."""


@dataclass
class Attempt:
    status: int
    output: str
    seconds: float
    is_skipped: bool
    prints_right: bool
    """Whether its output is as the build system demands."""
    notes: dict[str, dict[str, float]] = field(default_factory=dict)
    """From the harness: for each kind of event, the time of each by its detail."""

    def noted(self, event):
        return self.notes.get(event, {})

    @property
    def succeeded(self):
        return self.status == 0 and self.prints_right and not any(line.outcome == "failed" for line in self.lines)

    @property
    def lines(self):
        return lines.read(self.output)

    @property
    def ending(self):
        """The end of what it printed, and how it ended."""
        # A shell reports a child's signal as a status above 128.
        number = -self.status if self.status < 0 else self.status - 128
        is_signal = number in set(signal.Signals) and number < signal.SIGTERM
        how = f"crashed with {signal.Signals(number).name}" if is_signal else f"exited with status {self.status}"
        return f"{self.output[-_MESSAGE:].strip()}\nIt {how}."

    def show(self):
        print(self.output.rstrip("\n"), flush=True)


def attempt(entry, orders=None):
    """Runs an entry. `orders` are for the harness in a test program: the cases to run, and perhaps `canary`."""
    notes, seal = Path(tempfile.mkdtemp(), "notes"), secrets.token_hex(16)
    env = {**os.environ, **entry.env}
    if orders is not None:
        notes.write_text("\n".join([seal, *orders, ""]))
        env["SWESTREAM_NOTES"] = str(notes)
    begun = time.monotonic()
    status, output = _run(entry.command, entry.folder, env)
    if status == -signal.SIGKILL:
        raise Killed
    prints_right = not entry.must_print or any(re.search(pattern, output) for pattern in entry.must_print)
    prints_right &= not any(re.search(pattern, output) for pattern in entry.must_not_print)
    done = Attempt(status, output, time.monotonic() - begun, status == entry.skip_status, prints_right)
    text = notes.read_text(errors="replace") if notes.exists() else ""
    for event, moment, detail in re.findall(rf"(?m)^{seal} (\w+) ([\d.]+) (.*)", text):
        done.notes.setdefault(event, {})[detail] = float(moment)
    return done


def _run(command, folder, env):
    """The output goes to a file, since a server that a test leaves behind would hold a pipe open."""
    with tempfile.TemporaryFile() as file:
        try:
            status = subprocess.run(command, cwd=folder, env=env, stdout=file, stderr=file).returncode
        except OSError as error:
            print(error, file=sys.stderr)
            return 127, str(error)
        file.seek(max(0, file.seek(0, os.SEEK_END) - 4 * console.MOST_BYTES))
        return status, console.plain(file.read().decode(errors="replace"))
