"""Starts the image's servers that are not running, and waits for them. Any user may run it, any number of times.

Each server works on a copy of the data that the image came with. It exits 1, saying why, if one does not come up.
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

sys.path.insert(0, "/opt/services")

from servers import HERE, SOCKET_FOLDERS, USER, Server, command, declared, is_ready, name_of

PATIENCE = 30
"""Seconds. A server that is merely slow, because the host is busy, is waited for that much longer."""
LOCKS = ("/tmp", SOCKET_FOLDERS["postgresql"])


def launch(server: Server, folder: Path) -> "subprocess.Popen[bytes]":
    data = folder / name_of(server)
    if not data.exists():
        shutil.copytree(HERE / "data" / data.name, data)
        data.chmod(0o700)
    # A server that was killed leaves its locks, and its process id may since have gone to another process.
    for lock in (data / "postmaster.pid", *(Path(place, f".s.PGSQL.{server['port']}.lock") for place in LOCKS)):
        lock.unlink(missing_ok=True)
    with data.with_suffix(".log").open("wb") as log:
        arguments = command(server, data)
        return subprocess.Popen(
            arguments, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd=data, start_new_session=True
        )


def seconds_starved(process: int) -> float:
    """How long it has been ready to run while others had the CPU."""
    try:
        return int(Path(f"/proc/{process}/schedstat").read_text().split()[1]) / 1e9
    except OSError:
        return 0


def wait(server: Server, process: "subprocess.Popen[bytes]") -> str:
    """What went wrong, or nothing once the server is ready. Time is counted in polls, which a pause does not add to."""
    waited = 0.0
    while True:
        asked = time.monotonic()
        if is_ready(server):
            return ""
        if process.poll() is not None:
            return f"it ended with status {process.returncode}"
        if waited > PATIENCE + seconds_starved(process.pid):
            process.kill()
            return f"it did not answer within {PATIENCE} s"
        time.sleep(0.02)
        waited += min(time.monotonic() - asked, 2)


def last_words(log: Path) -> str:
    lines = [line.strip() for line in log.read_text(errors="replace").splitlines() if line.strip()]
    return " ".join(lines[-3:])[-300:] or "it printed nothing"


def main() -> None:
    down = [server for server in declared() if not is_ready(server)]
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(USER)
        os.setuid(USER)
    folder = Path(f"/tmp/services-{os.geteuid()}")
    folder.mkdir(exist_ok=True)
    for server, process in [(server, launch(server, folder)) for server in down]:
        if fault := wait(server, process):
            said = last_words(folder / f"{name_of(server)}.log")
            sys.exit(f"{server['kind']} did not come up on port {server['port']}: {fault}: {said}")


main()
