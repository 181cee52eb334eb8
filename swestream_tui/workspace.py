"""The folder that holds one run's state."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import psutil

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import digest

NETWORK_FILE_SYSTEMS = ("nfs", "nfs4", "cifs", "smb3", "fuse.sshfs")


@dataclass(frozen=True)
class Workspace:
    path: Path

    @classmethod
    def at(cls, path: Path | None) -> "Workspace":
        chosen = path or os.environ.get("SWESTREAM_WORKSPACE") or platformdirs.user_data_path("swestream") / "default"
        return cls(Path(chosen).expanduser().resolve())

    @property
    def database(self) -> Path:
        return self.path / "swestream.db"

    @property
    def settings_file(self) -> Path:
        return self.path / "swestream.toml"

    @property
    def engine_log(self) -> Path:
        """What the engine prints that the app last started."""
        return self.path / "engine.log"

    @property
    def key(self) -> str:
        """Marks this workspace's containers."""
        return digest(str(self.path))[:8]

    def mirror(self, repo: str) -> Path:
        return self.path / "repos" / f"{repo.replace('/', '__')}.git"

    def create(self) -> None:
        if not self.database.exists() and (kind := file_system(self.path)) in NETWORK_FILE_SYSTEMS:
            raise InputError(
                f"{self.path} is on {kind}, where SQLite's locks and log are unsafe. Give --workspace a local folder."
            )
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot use {self.path} as a workspace: {error.strerror}.") from error

    def require_run(self) -> None:
        """Raises `InputError` if there is no database. SQLite would take an empty file for a new one."""
        if not self.database.exists():
            raise InputError(f"{self.path} holds no run yet. Start one with `swestream run SOURCE`.")
        if not self.database.stat().st_size:
            raise InputError(f"{self.database} is empty. Restore it from a copy, or delete it to start again.")

    @contextmanager
    def lock(self) -> Iterator[bool]:
        """Whether this process may run the engine. The kernel frees the lock when its holder dies."""
        self.create()
        with (self.path / "engine.lock").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                held = True
            except BlockingIOError:
                held = False
            yield held


def file_system(path: Path) -> str:
    """The type of the file system that holds an absolute path."""
    mounts = {mount.mountpoint: mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((mounts[str(folder)] for folder in (path, *path.parents) if str(folder) in mounts), "")
