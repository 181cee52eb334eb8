"""Which processes count as other programs. Real ones are started, and all the rest of the machine is hidden."""

import subprocess
import sys

import psutil
import pytest

from swestream_tui.engine.host import Host

SPEND = "import time\nwhile time.process_time() < 0.2: pass\nprint(flush=True)\ninput()"
PARENT = f"""
import os, subprocess, sys
if sys.argv[1] == "stranger" and os.fork():
    os._exit(0)
child = subprocess.Popen([sys.executable, "-c", {SPEND!r}], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
child.stdout.readline()
print(os.getpid(), flush=True)
input()
child.communicate(b"\\n")
print(flush=True)
input()
"""


@pytest.mark.parametrize("kind", ["stranger", "ours"])
def test_only_strangers_count_and_their_time_outlasts_them(kind, monkeypatch):
    host = Host([], 1, "swestream-none")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([sys.executable, "-c", PARENT, kind], **pipes) as started:
        parent = psutil.Process(int(started.stdout.readline()))
        if kind == "stranger":
            started.wait()
        monkeypatch.setattr(psutil, "process_iter", lambda: [parent, *parent.children()])
        living = host._others()
        started.stdin.write("\n")
        started.stdout.readline()
        ended = host._others()
        started.stdin.write("\n")
    assert ended >= living > 0.1 if kind == "stranger" else (living, ended) == (0, 0)
