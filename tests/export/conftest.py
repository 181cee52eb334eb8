import fcntl
import json
import os
import shutil
import socket
import subprocess

import httpx
import pytest

from swestream_tui.catalogue.filters import TaskFilters
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.settings import load_settings
from swestream_tui.workspace import Workspace
from tests.support.cli import Cli

CAPITALS = "sample__timespans-34c175e57c"


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The sample, run once for all test processes. Two accepted tasks and a held one are all that the tests need."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with (shared / "export-sample.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (shared / "export-done").exists():
            swestream = Cli(shared / "export-sample")
            swestream("run", "--sample", "--headless")
            swestream("discard", CAPITALS)
            (shared / "export-done").touch()
    return shared / "export-sample"


@pytest.fixture
def workspace(sample, tmp_path):
    shutil.copytree(sample, tmp_path / "workspace")
    return Workspace.at(tmp_path / "workspace")


@pytest.fixture
def select(db, workspace):
    def selection(*flags, **filters):
        settings = load_settings(workspace.settings_file, ["sandbox.base_image=bootstrap", *flags])
        return Catalogue(db, workspace, settings, TaskFilters(**filters))

    return selection


@pytest.fixture
def without_podman(workspace, monkeypatch, tmp_path):
    """Rows are exported and imported without Podman too, and starting it would be most of such a test's time."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "git").symlink_to(shutil.which("git"))
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.delenv("CONTAINER_HOST", raising=False)


@pytest.fixture
def registry(tmp_path):
    """The address of a real registry on loopback. It needs Debian's `docker-registry` on PATH."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    storage = {"filesystem": {"rootdirectory": str(tmp_path / "registry")}}
    (config := tmp_path / "registry.yml").write_text(
        json.dumps({"version": 0.1, "http": {"addr": address}, "storage": storage})
    )
    with subprocess.Popen(["docker-registry", "serve", config], stderr=subprocess.DEVNULL) as process:
        try:
            with httpx.Client(transport=httpx.HTTPTransport(retries=8), trust_env=False) as client:
                client.get(f"http://{address}/v2/")
            yield address
        finally:
            process.terminate()
    shutil.rmtree(tmp_path / "registry", ignore_errors=True)


@pytest.fixture
def empty_store(tmp_path):
    """The environment of a machine whose Podman has no image. It removes that store afterwards."""
    storage = (
        f'[storage]\ndriver = "overlay"\ngraphroot = "{tmp_path}/graph"\nrunroot = "/run/swestream-{os.getpid()}"\n'
    )
    (tmp_path / "storage.conf").write_text(f'{storage}[storage.options.overlay]\nskip_mount_home = "true"\n')
    variables = {"CONTAINERS_STORAGE_CONF": str(tmp_path / "storage.conf")}
    yield variables
    for folder in (tmp_path / "graph", f"/run/swestream-{os.getpid()}"):
        shutil.rmtree(folder, ignore_errors=True)
