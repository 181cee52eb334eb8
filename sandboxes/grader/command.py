"""Running a plan's command: as a user with no rights, at the asked date, and leaving no process behind."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, Any

from reports import unprintable

TEST_USER = 61000
"""It has no entry in /etc/passwd, like a user that a host makes up, so a listed test depends on no account."""
START_SERVICES = "/usr/local/bin/start-services"


def run(spec: dict[str, Any], here: Path, script: str, report: Path) -> None:
    """Runs one of the plan's scripts, which may leave the runner's reports in the folder `report`."""
    user = TEST_USER if spec["unprivileged"] and os.geteuid() == 0 else None
    env = environment(spec, here, report)
    if user:
        hand_over(here, [report, Path(env["HOME"])])
    start_services(env)
    process = subprocess.Popen(
        ["/bin/bash", str(here / script)],
        env=env,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        user=user,
        group=user,
        extra_groups=[] if user else None,
    )
    relaying = threading.Thread(target=relay, args=(process.stdout,), daemon=True)
    relaying.start()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    os.killpg(process.pid, signal.SIGKILL)
    if user:
        kill_all(user)
    relaying.join(2)


def start_services(env: dict[str, str]) -> None:
    """Starts the image's servers, on the tests' calendar. If one does not come up, nothing is graded."""
    if os.path.exists(START_SERVICES):
        # A test can read a server's variables, so these must not show where the report lies.
        shown = {name: value for name, value in env.items() if name not in ("REPORT", "HELPERS", "ONLY_TESTS")}
        if subprocess.run([START_SERVICES], env=shown, stdin=subprocess.DEVNULL).returncode:
            sys.exit(2)


def environment(spec: dict[str, Any], here: Path, report: Path) -> dict[str, str]:
    ours = ("INPUT", "OUTPUT", "ONLY_TESTS", "FAIL_FAST", "SWESTREAM_CLOCK_OFFSET", "SWESTREAM_COMPILED")
    env = {name: value for name, value in os.environ.items() if name not in ours}
    env |= {"TZ": "UTC", "LANG": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", "CPUS": str(spec["cpus"])}
    env |= {"REPORT": str(report), "HELPERS": str(here / "helpers"), "SWESTREAM_TURN": str(spec["turn"])}
    if spec["unprivileged"]:
        env |= {"HOME": tempfile.mkdtemp(prefix="home-"), "USER": "tester", "LOGNAME": "tester"}
    if spec["compile_cache"]:
        env["SWESTREAM_COMPILED"] = spec["compile_cache"]
    if spec["only"] is not None:
        # An id may hold what looks like an escape, so both readings are asked for.
        (here / "only.json").write_text(json.dumps(sorted({*spec["only"], *map(unprintable, spec["only"])})))
        env["ONLY_TESTS"] = str(here / "only.json")
        env |= {"FAIL_FAST": "1"} if spec["fail_fast"] else {}
    if offset := spec["clock_offset"]:
        library = str(here / "clock.so")
        compiler = ["/usr/bin/gcc", "-shared", "-fPIC", f"-DOFFSET={offset}L", "-o", library, str(here / "clock.c")]
        subprocess.run(compiler, env={"PATH": "/usr/bin:/bin"}, check=True)
        env["SWESTREAM_CLOCK_OFFSET"], env["LD_PRELOAD"] = str(offset), f"{library} {env.get('LD_PRELOAD', '')}"
        env["ASAN_OPTIONS"] = f"verify_asan_link_order=0:{env.get('ASAN_OPTIONS', '')}"
    return env


def hand_over(here: Path, folders: list[Path]) -> None:
    """Gives the tests' user some folders. Of the grader's files, it can read only those that the command needs."""
    for path in here.iterdir():
        shared = path.name in ("command.sh", "first-step.sh", "helpers", "only.json", "clock.so")
        path.chmod(0o755 if shared else 0o700)
    for path in (here / "helpers").rglob("*"):
        path.chmod(0o755)
    here.chmod(0o711)
    for folder in folders:
        os.chown(folder, TEST_USER, TEST_USER)


def kill_all(user: int) -> None:
    """A process that left its group could otherwise still write a report."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if f"\nUid:\t{user}\t".encode() in (process / "status").read_bytes():
                os.kill(int(process.name), signal.SIGKILL)


def relay(stream: IO[bytes]) -> None:
    """Passes the tests' output on, without the markers that a harness looks for."""
    while line := stream.readline(65536):
        sys.stdout.buffer.write(line.replace(b">>>>>", b">> >>").rstrip(b"\r\n").replace(b"\r", b"\n") + b"\n")
        sys.stdout.buffer.flush()
