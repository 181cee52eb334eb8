"""Writing an export so that its readers see all of it or none of it, and so that it replaces nothing else."""

import fcntl
import json
import os
import re
import shutil
import socket
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import digest
from swestream_tui.workspace import Workspace

MANIFEST = ".swestream-export"
"""Lists the files that an export put in its folder."""
_SCRATCH = ".swestream-"
_OLD_EXPORT = re.compile(
    r"[^/]+/(instruction\.md|task\.toml|environment/(Dockerfile|testbed\.tar|layers/\d+/.+)"
    r"|solution/(solve\.sh|fix\.patch)|tests/(test|grade)\.sh|[^/]+-\d+\.traj\.json)"
)
"""What the first release wrote in a task's folder. Its manifest names only the top of the export."""


def target_of(path: Path, workspace: Workspace, folder: bool = False) -> Path:
    """The absolute path, if an export may be put there."""
    target = path.expanduser().resolve()
    own = workspace.path.glob("swestream.*")
    if target in (*own, workspace.path / "engine.lock") or target.is_relative_to(workspace.path / "repos"):
        raise InputError(f"{target} belongs to the workspace. Choose another place.")
    with _explained(target):
        if target.exists() and not (target.is_dir() if folder else target.is_file()):
            raise InputError(f"{path} is not a {'folder' if folder else 'file'}, and this export is one.")
        if folder and target.exists():
            _require_replaceable(target)
    return target


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path beside `target`, which takes its place if the block ends well."""
    with _explained(target), _scratch(target) as scratch:
        yield (draft := scratch / "new")
        if draft.is_dir():
            _write_manifest(draft)
            if target.exists():
                _require_replaceable(target)
                (scratch / "old").mkdir()
                target.rename(scratch / "old" / target.name)
        else:
            with draft.open("rb") as file:
                os.fsync(file.fileno())
        draft.replace(target)


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()):  # A recipe may come from a model.
            raise InputError(f"{name!r} would be written outside {folder.name}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        if path.suffix == ".sh":
            path.chmod(0o755)


@contextmanager
def _scratch(target: Path) -> Iterator[Path]:
    """A hidden folder that is locked while it is in use. Those that killed exports have left are cleared first.

    On some cluster file systems a lock shows only on its own host. So another host's folder is cleared only if it was
    for the same target.
    """
    parent, host, name = target.parent, digest(socket.gethostname())[:8], digest(target.name)[:8]
    parent.mkdir(parents=True, exist_ok=True)
    for lock in {*parent.glob(f"{_SCRATCH}{host}-*/lock"), *parent.glob(f"{_SCRATCH}*-{name}-*/lock")}:
        with suppress(OSError), lock.open("r+") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _discard(lock.parent)
    scratch = Path(tempfile.mkdtemp(prefix=f"{_SCRATCH}{host}-{name}-", dir=parent))
    try:
        with (scratch / "locking").open("w") as file:
            with suppress(OSError):  # Some cluster file systems have no locks. Nothing is cleared on those.
                fcntl.flock(file, fcntl.LOCK_EX)
            (scratch / "locking").rename(scratch / "lock")
            yield scratch
    finally:
        _discard(scratch)


def _discard(scratch: Path) -> None:
    """An earlier export that was moved aside, and never replaced, goes back."""
    for old in scratch.glob("old/*"):
        if (scratch / "new").exists() and not (target := scratch.parent / old.name).exists():
            old.rename(target)
    for part in ("old", "new", ""):  # The lock goes last, so that a kill here leaves the rest to the next export.
        shutil.rmtree(scratch / part, ignore_errors=True)


def _write_manifest(folder: Path) -> None:
    """A JSON list that is written name by name, since there may be very many."""
    with (folder / MANIFEST).open("w") as file:
        file.write(f"[{json.dumps(MANIFEST)}")
        file.writelines(f",\n{json.dumps(name)}" for name in _files_in(folder) if name != MANIFEST)
        file.write("]\n")


def _require_replaceable(folder: Path) -> None:
    written = _written_in(folder)
    if other := next((name for name in _files_in(folder) if name not in written), None):
        raise InputError(f"An export replaces its folder, and {folder} holds {other}, which no export wrote.")
    if Path.cwd().is_relative_to(folder):
        raise InputError(f"An export replaces its folder, so it cannot be made from inside {folder}.")


def _written_in(folder: Path) -> set[str]:
    if not (folder / MANIFEST).is_file():
        return set()
    text = (folder / MANIFEST).read_text(encoding="utf-8", errors="replace")
    with suppress(ValueError):
        return {MANIFEST, *json.loads(text)}
    tops = {MANIFEST, *text.split("\n")}
    return tops | {name for name in _files_in(folder) if name.partition("/")[0] in tops and _OLD_EXPORT.fullmatch(name)}


def _files_in(folder: Path, prefix: str = "") -> Iterator[str]:
    """Everything but the folders themselves, at any depth, in order."""
    for name in sorted(os.listdir(folder)):
        if os.path.isdir(path := f"{folder}/{name}") and not os.path.islink(path):
            yield from _files_in(Path(path), f"{prefix}{name}/")
        else:
            yield prefix + name


@contextmanager
def _explained(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {target}: {error.strerror}.") from error
