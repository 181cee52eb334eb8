"""The engine beside the app. It is a process of its own, so neither waits for the other, and it can outlive the app."""

import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress

from swestream_tui.domain.errors import InputError
from swestream_tui.settings import Settings, load_settings
from swestream_tui.workspace import Workspace


class EngineProcess:
    """A tethered headless run. It stops when its stdin ends, as when the app is killed, unless a line came first."""

    def __init__(self, workspace: Workspace, flags: Sequence[str]) -> None:
        """`flags` are the values of `--set`."""
        self._workspace, self._flags = workspace, flags
        self._process: subprocess.Popen[bytes] | None = None
        self._failure = ""
        self.released = False
        self.pids: list[int] = []
        """Of each one that the app has started."""

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    @property
    def failure(self) -> str:
        """Why the engine stopped by itself."""
        process = self._process
        if process and process.stdin and not (self._failure or self.running or process.stdin.closed):
            self._failure = self._last_words() or f"its process ended with status {process.returncode}"
        return self._failure

    def read_settings(self) -> Settings:
        return load_settings(self._workspace.settings_file, self._flags)

    def start(self) -> bool:
        """False if an engine already runs, be it the app's or another."""
        if self.running:
            return False
        with self._workspace.lock() as is_free:
            if not is_free:
                return False
        self.cancel()
        options = [f"--workspace={self._workspace.path}", *(f"--set={flag}" for flag in self._flags)]
        command = [sys.executable, "-Pm", "swestream_tui", "run", "--headless", "--tethered", *options]
        try:
            with self._workspace.engine_log.open("w") as log:
                self._process = subprocess.Popen(
                    command, bufsize=0, stdin=subprocess.PIPE, stdout=log, stderr=log, start_new_session=True
                )
        except OSError as error:
            raise InputError(f"Cannot start the engine: {error}.") from error
        self._failure = ""
        self.pids.append(self._process.pid)
        return True

    def release(self) -> None:
        """Lets it go on without the app, until it has nothing left to do."""
        if self._process and self._process.stdin and not self._process.stdin.closed:
            with suppress(BrokenPipeError):
                self._process.stdin.write(b"\n")
            self.released = True
        self.cancel()

    def cancel(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def stop(self) -> None:
        """Returns once the engine has removed its containers."""
        self.cancel()
        if self._process:
            self._process.wait()

    def _last_words(self) -> str:
        with suppress(OSError):
            log = self._workspace.engine_log.read_text(errors="replace")
            _, refusal, reason = f"\n{log}".rpartition("\nswestream: ")
            if refusal:
                return reason.strip()
            if "\nTraceback " in f"\n{log}":
                return f"internal error: {log.splitlines()[-1]}; {self._workspace.engine_log} has more"
        return ""
