"""Runs a program and keeps its console text. That text only explains outcomes, and never decides one."""

import os
import re
import subprocess
import threading

MOST_BYTES = 4 * 2**20
_COLOUR = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def plain(text):
    """The text without colour codes."""
    return _COLOUR.sub("", text)


def run(command, stdout=None, **options):
    """Passes the program's output on as it comes, and returns its exit status and the end of that output."""
    reading, writing = os.pipe()
    process = subprocess.Popen(command, stdout=stdout or writing, stderr=writing, **options)
    os.close(writing)
    kept = bytearray()
    relaying = threading.Thread(target=_relay, args=(reading, kept), daemon=True)
    relaying.start()
    status = process.wait()
    relaying.join(1)  # A process that a test left behind may hold the pipe open.
    return status, plain(bytes(kept).decode(errors="replace"))


def _relay(descriptor, kept):
    while chunk := os.read(descriptor, 65536):
        kept += chunk
        del kept[:-MOST_BYTES]
        while chunk:
            chunk = chunk[os.write(1, chunk) :]
    os.close(descriptor)
