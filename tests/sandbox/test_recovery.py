"""Containers and services that vanish, and containers that are left behind."""

import asyncio
import os
import tempfile
from contextlib import closing

import psutil
import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.sandbox.monitors import monitors
from swestream_tui.sandbox.podman import connect
from swestream_tui.sandbox.protocol import Command
from swestream_tui.sandbox.service import Service, ulimits
from tests.support.podman import containers, eventually, podman

pytestmark = pytest.mark.sandbox


async def sleeping(run):
    activity = Activity()
    task = asyncio.create_task(run("echo begun; sleep 999", 900, activity))
    await eventually(activity.drain)
    return task, activity


async def test_a_container_that_vanishes_is_trouble(run, workspace):
    task, _ = await sleeping(run)
    podman("rm", "--force", "--time=0", *containers(workspace))
    with pytest.raises(Trouble):
        await task


async def test_a_dead_service_is_trouble_and_is_started_again(run, services):
    task, _ = await sleeping(run)
    services.runtime.sandbox.api.service.process.kill()
    services.runtime.sandbox.api.service.process.wait()  # Its sockets close a moment before it has ended.
    with pytest.raises(Trouble):
        await task
    assert (await run("echo back")).output == "back\n"


async def test_a_service_that_dies_as_it_starts_a_container_leaves_no_process(run, services, workspace):
    sandbox, ours = services.runtime.sandbox, f"swestream-{workspace.key}-"
    await sandbox.settle()
    earlier = monitors(ours).keys()
    task = asyncio.create_task(run("sleep 999", 900))
    while not monitors(ours).keys() - earlier:  # noqa: ASYNC110 - nothing tells of a new process
        await asyncio.sleep(0.001)
    sandbox.api.service.process.kill()
    sandbox.api.service.process.wait()
    with pytest.raises(Trouble):
        await task
    await sandbox.settle()
    await eventually(lambda: not monitors(ours))


async def test_a_missing_image_is_trouble(run):
    with pytest.raises(Trouble, match="no-such"):
        await run("true", image="localhost/swestream/task:no-such")


async def test_cancelling_removes_even_a_frozen_container(run, services, workspace):
    task, activity = await sleeping(run)
    await activity.hold()
    assert containers(workspace, "status=paused")
    task.cancel()
    await asyncio.wait([task])
    await services.runtime.sandbox.settle()
    assert containers(workspace) == []


async def test_a_sweep_takes_only_this_workspaces_orphans(services, base, workspace):
    dead = await asyncio.create_subprocess_exec("true")
    await dead.wait()
    orphan, frozen = (f"swestream-{workspace.key}-{dead.pid}-{end}" for end in "ab")
    others = [f"swestream-{workspace.key}-{os.getpid()}-c", f"swestream-x{workspace.key}-{dead.pid}-d"]
    limits = [f"--ulimit={kind}={value}:{value}" for kind, value in ulimits().items()]
    try:
        for name in (orphan, *others):
            podman("create", "--network=none", f"--name={name}", base)
        podman("run", "--detach", "--network=none", *limits, f"--name={frozen}", base, "sleep", "999")
        podman("pause", frozen)
        assert await services.runtime.sandbox.sweep() == 2
        assert {orphan, frozen, *others} & set(podman("ps", "--all", "--format={{.Names}}").split()) == set(others)
    finally:
        podman("rm", "--force", "--ignore", "--time=0", orphan, frozen, *others)


async def test_container_host_names_the_service_to_use(settings, workspace, base, limits, monkeypatch):
    with closing(Service()) as theirs:
        await theirs.ensure()
        monkeypatch.setenv("CONTAINER_HOST", f"unix://{theirs.socket}")
        async with connect(settings.sandbox, workspace.key) as sandbox:
            assert (await sandbox.run(base, Command("echo there", 120), limits, Activity())).output == "there\n"
            assert sandbox.api.service.process is None
        assert theirs.process.poll() is None
    with pytest.raises(Fatal, match="does not answer"):
        async with connect(settings.sandbox, workspace.key):
            pass
    monkeypatch.delenv("CONTAINER_HOST")


async def test_p17_an_awkward_tmpdir_opens_podman_and_leaves_no_service(
    settings, workspace, base, limits, monkeypatch, tmp_path
):
    folder = tmp_path / ("é temp " * 20).strip()
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr("tempfile.tempdir", None)
    async with connect(settings.sandbox, workspace.key) as sandbox:
        assert (await sandbox.run(base, Command("echo there", 120), limits, Activity())).output == "there\n"
        address = f"unix://{sandbox.api.service.socket}"
    assert not [each for each in psutil.process_iter(["cmdline"]) if address in (each.info["cmdline"] or ())]


def test_the_socket_folder_of_a_killed_process_is_removed_and_a_live_ones_is_not():
    abandoned = tempfile.mkdtemp(prefix="swestream-socket-", dir="/tmp")
    with closing(Service()) as live:
        for folder in (abandoned, os.path.dirname(live.socket)):
            os.utime(folder, (0, 0))
        Service().close()
        assert (os.path.exists(abandoned), os.path.exists(os.path.dirname(live.socket))) == (False, True)
