"""Podman's API service: our own on a private socket, or the one that CONTAINER_HOST names."""

import asyncio
import fcntl
import os
import resource
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import platformdirs

from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.domain.text import tail

IDLE_SECONDS = 30
"""The service ends by itself after this long without a client, so a killed engine leaves none behind."""
_FOLDER_PREFIX = "swestream-socket-"
CRUN_PROFILE = Path("/etc/apparmor.d/crun")
HYBRID_CGROUPS = Path("/sys/fs/cgroup/unified")


def podman_command() -> list[str]:
    program = shutil.which("podman")
    if program is None:
        raise Fatal(
            "Podman is not installed. Install it (on Debian or Ubuntu: apt install podman), or use scripts/run."
        )
    if os.environ.get("CONTAINER_HOST"):
        return [program]
    return [program, "--runtime", "runc"] if _needs_runc() else [program]


def ulimits() -> dict[str, int]:
    """Limits on files and processes that this host allows. Podman's defaults may be higher, and then nothing starts."""
    hard = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}
    values = {name: resource.getrlimit(kind)[1] for name, kind in hard.items()}
    most = {"nofile": 65536, "nproc": int(Path("/proc/sys/kernel/pid_max").read_text())}
    return {name: min(value, most[name]) if value > 0 else most[name] for name, value in values.items()}


def environment_for_others() -> dict[str, str]:
    """Environment variables that give other programs the Podman settings that this host needs."""
    file = platformdirs.user_cache_path("swestream", ensure_exists=True) / "containers.conf"
    limits = [f"{name}={value}:{value}" for name, value in ulimits().items()]
    runtime = '[engine]\nruntime = "runc"\n' if _needs_runc() else ""
    file.write_text(f"[containers]\ndefault_ulimits = {limits}\n{runtime}", encoding="utf-8")
    return {"CONTAINERS_CONF": os.environ.get("CONTAINERS_CONF", str(file))}


def _needs_runc() -> bool:
    """crun refuses hybrid cgroups. As root under AppArmor 4, its containers may not signal their own processes."""
    confined = os.geteuid() == 0 and CRUN_PROFILE.exists()
    return (confined or HYBRID_CGROUPS.is_dir()) and shutil.which("runc") is not None


def _remove_abandoned_folders() -> None:
    """Removes the socket folders of processes that were killed. A live one holds a lock on its folder."""
    for folder in Path("/tmp").glob(f"{_FOLDER_PREFIX}*"):
        with suppress(OSError):
            claim = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                about = os.fstat(claim)
                if about.st_uid == os.geteuid() and about.st_mtime < time.time() - 2 * IDLE_SECONDS:
                    fcntl.flock(claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(folder)
            finally:
                os.close(claim)


class Service:
    def __init__(self, variables: Mapping[str, str] | None = None, idle_seconds: int = IDLE_SECONDS) -> None:
        self._variables, self._idle = {**os.environ, **(variables or {})}, f"--time={idle_seconds}"
        self._given = os.environ.get("CONTAINER_HOST", "")
        if self._given and not self._given.startswith("unix://"):
            raise Fatal(f"CONTAINER_HOST is {self._given}, but only a unix:// socket on this machine can be used.")
        self._command = [] if self._given else podman_command()
        # Not under TMPDIR: a socket's path may have 107 bytes, and Podman reads it as a URL.
        self._folder = Path(tempfile.mkdtemp(prefix=_FOLDER_PREFIX, dir="/tmp"))
        self._claim: int | None = os.open(self._folder, os.O_RDONLY)
        fcntl.flock(self._claim, fcntl.LOCK_EX)
        _remove_abandoned_folders()
        self.socket = self._given.removeprefix("unix://") or str(self._folder / "podman.sock")
        self.process: subprocess.Popen[bytes] | None = None
        self._starting = asyncio.Lock()

    async def ensure(self) -> None:
        """Starts the service if it is ours and is not running."""
        if self._given:
            return
        async with self._starting:
            if self.process is not None and self.process.poll() is None:
                return
            self.process = self._start()
            for _ in range(3000):
                if self._answers():
                    return
                if self.process.poll() is not None:
                    break
                await asyncio.sleep(0.02)
            self._kill()
            log = (self._folder / "log").read_text(errors="replace")
            raise Trouble(f"Podman's service did not start: {tail(log, 1)}")

    def close(self) -> None:
        self._kill()
        shutil.rmtree(self._folder, ignore_errors=True)
        if self._claim is not None:
            os.close(self._claim)
            self._claim = None

    def _kill(self) -> None:
        """Kills the process group, because without root Podman serves from a child process."""
        if self.process is not None and self.process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def _start(self) -> subprocess.Popen[bytes]:
        Path(self.socket).unlink(missing_ok=True)
        serve = ["--events-backend", "none", "system", "service", self._idle, f"unix://{self.socket}"]
        with (self._folder / "log").open("wb") as log:
            # In a session of its own, it is spared the terminal's Ctrl-C and can still remove our containers.
            return subprocess.Popen(
                [*self._command, *serve],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd=self._folder,  # conmon leaves a file named `oom` where it runs.
                env=self._variables,
                start_new_session=True,
            )

    def _answers(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(self.socket) == 0
