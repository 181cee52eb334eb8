"""Making a job use its node's own disk, and only the cores that it was given."""

import os
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
import tomli_w

from swestream_tui.domain.errors import Fatal
from swestream_tui.sandbox.service import podman_command
from swestream_tui.workspace import NETWORK_FILE_SYSTEMS, file_system

_NOT_A_LOCAL_DISK = (*NETWORK_FILE_SYSTEMS, "beegfs", "ceph", "gpfs", "lustre", "panfs", "tmpfs", "wekafs")


def keep_to_cores(cpus: int, shard: int) -> None:
    """For a Slurm that binds no job to its cores. Shards that share a node then take different ones, while any last."""
    allowed = sorted(os.sched_getaffinity(0))
    os.sched_setaffinity(0, {allowed[((shard - 1) * cpus + step) % len(allowed)] for step in range(cpus)})


@contextmanager
def local_folder(scratch: str, name: str) -> Iterator[Path]:
    """A folder on the node's disk. This process's Podman keeps its images there, and all of it goes afterwards.

    Its path is the same for each job of a shard, so the next one on this node clears up after one that was killed.
    """
    podman, name = podman_command(), f"{name}-{os.getuid()}"
    parent = Path(os.path.expandvars(scratch) or tempfile.gettempdir()).expanduser().resolve()
    if not parent.is_dir():
        raise Fatal(f"This node has no folder {parent}. Set cluster.scratch to one on each node's own disk.")
    if (kind := file_system(parent)) in _NOT_A_LOCAL_DISK:
        raise Fatal(f"{parent} is on {kind}. Set cluster.scratch to a folder on each node's own disk.")
    # Podman's sockets are in the second, and a socket's path must be short.
    folder, runtime = _private(parent / name), _private(Path("/tmp", f"{name}.run"))
    (folder / "storage.conf").write_text(tomli_w.dumps(storage_configuration(folder / "images", runtime / "run")))
    (folder / "tmp").mkdir(exist_ok=True)
    os.environ.pop("CONTAINER_HOST", None)
    os.environ |= {
        "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "TMPDIR": str(folder / "tmp"),
    }
    if not os.access(os.environ.get("XDG_RUNTIME_DIR", ""), os.W_OK):  # It was the login node's.
        os.environ["XDG_RUNTIME_DIR"] = str(runtime)
        os.environ.pop("DBUS_SESSION_BUS_ADDRESS", None)
    try:
        yield folder
    finally:
        if os.getuid():  # The images' files belong to the users of Podman's own namespace.
            subprocess.run([*podman, "unshare", "rm", "-rf", "--", folder / "images"])
        for path in (folder, runtime):
            shutil.rmtree(path, ignore_errors=True)


def storage_configuration(images: Path, runtime: Path) -> dict[str, Any]:
    """The user's or the site's own storage.conf, with other folders. A site may need its driver and its options."""
    places: list[str | Path] = [
        *filter(None, [os.environ.get("CONTAINERS_STORAGE_CONF")]),
        platformdirs.user_config_path("containers") / "storage.conf",
        "/etc/containers/storage.conf",
        "/usr/share/containers/storage.conf",
    ]
    given = next((Path(place) for place in places if Path(place).is_file()), None)
    try:
        storage = tomllib.loads(given.read_text(encoding="utf-8") if given else "").get("storage", {})
    except (OSError, ValueError) as error:
        raise Fatal(f"Cannot read {given}: {error}") from None
    storage.pop("imagestore", None)
    storage["driver"] = storage.get("driver") or "overlay"
    # Otherwise the store is a mount point, and cannot be removed.
    storage.setdefault("options", {}).setdefault("overlay", {})["skip_mount_home"] = "true"
    folders = {"graphroot": str(images), "rootless_storage_path": str(images), "runroot": str(runtime)}
    return {"storage": storage | folders}


def _private(path: Path) -> Path:
    try:
        path.mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise Fatal(f"Cannot make {path}: {error.strerror}. Check cluster.scratch.") from error
    if path.is_symlink() or path.stat().st_uid != os.getuid():
        raise Fatal(f"{path} is not this user's own folder.")
    return path
