"""What works on this machine. Each thing is tried, because Podman accepts some limits that it then ignores."""

import asyncio
import shutil
import socket
import sqlite3
import tempfile
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import OutOfMemory, OutOfStorage, SwestreamError
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.text import size, tail
from swestream_tui.llm.probe import probe_models
from swestream_tui.sandbox.images import CANARY, Images
from swestream_tui.sandbox.podman import Podman, connect
from swestream_tui.sandbox.protocol import Command
from swestream_tui.settings import Settings
from swestream_tui.settings.machine import SandboxSettings
from swestream_tui.sources.git import Git, clean_environment
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace

_ROOMY = Limits(cpus=1, memory=2**30, storage=2**30)
_DELEGATE = "Use cgroup v2 with the cpu, memory and pids controllers delegated to your user, or run as root."
_START_BUS = "Podman has no systemd session of yours. Install dbus-user-session and log in again, not through su."
_FILL_MEMORY = Command("python3 -c 'kept = b\"x\" * 2**28'", 60)
_FILL_DISK = Command("head -c 17M /dev/zero >/filler; status=$?; rm /filler; exit $status", 60)
_SPAWN = Command('python3 -c \'import subprocess; [subprocess.Popen(["sleep", "9"]) for _ in range(64)]\'', 60)
# A busy machine also gives a loop less than it asks for, so this asks the kernel for the container's quota.
_QUOTA = Command("cat /sys/fs/cgroup/{cpu.max,cpu/cpu.cfs_quota_us} | grep -q '^50000'", 60)
_INTERFACES = Command("! tail -n +2 /proc/net/route | grep -q .", 60)
_SIGNAL = Command("sleep 1 & kill $!", 5)


class Health(StrEnum):
    SOUND = "ok"
    WEAK = "warn"
    BROKEN = "FAIL"
    NOTE = "note"


@dataclass(frozen=True)
class Diagnosis:
    health: Health
    subject: str
    message: str


async def examine(workspace: Workspace, settings: Settings) -> AsyncIterator[Diagnosis]:
    yield await asyncio.to_thread(_git)
    yield await _workspace(workspace, settings.engine.min_free_disk)
    try:
        async for check in _sandboxes(workspace, settings.sandbox):
            yield check
    except SwestreamError as error:
        yield Diagnosis(Health.BROKEN, "sandbox", str(error).removesuffix(" `swestream doctor` says more."))
    for probe in await probe_models(settings.model, workspace.path):
        yield Diagnosis(Health.SOUND if probe.passed else Health.BROKEN, probe.subject, probe.message)
    if not settings.model.name:
        yield Diagnosis(
            Health.NOTE, "model", "none is set, so tasks are made by rule alone. Set model.name to add agents."
        )


def _check(subject: str, sound: bool, good: str, bad: str, otherwise: Health = Health.WEAK) -> Diagnosis:
    return Diagnosis(Health.SOUND, subject, good) if sound else Diagnosis(otherwise, subject, bad)


def _git() -> Diagnosis:
    try:
        with tempfile.TemporaryDirectory(prefix="swestream-") as folder:
            git = Git(Path(folder), clean_environment())
            git.run("init", "--bare")
            git.run("write-tree")
            return Diagnosis(Health.SOUND, "git", git.text("version").removeprefix("git version "))
    except (SwestreamError, OSError) as error:
        return Diagnosis(Health.BROKEN, "git", str(error))


async def _workspace(workspace: Workspace, least: int) -> Diagnosis:
    """Makes a database beside the real one, which is left as it is."""
    try:
        workspace.create()
        with tempfile.TemporaryDirectory(prefix="doctor-", dir=workspace.path) as folder:
            async with open_database(Path(folder, "trial.db")):
                free = shutil.disk_usage(workspace.path).free
    except SwestreamError as error:
        return Diagnosis(Health.BROKEN, "workspace", str(error))
    except OSError as error:
        return Diagnosis(Health.BROKEN, "workspace", f"cannot write in {workspace.path}: {error.strerror}")
    where = f"{workspace.path}, SQLite {sqlite3.sqlite_version}, {size(free)} free"
    return _check("workspace", free >= least, where, f"{where}: intake stops below {size(least)}. Try `swestream gc`.")


async def _sandboxes(workspace: Workspace, settings: SandboxSettings) -> AsyncIterator[Diagnosis]:
    async with connect(settings, workspace.key) as podman:
        info = await podman.info()
        host = info["host"]
        mode = "rootless" if host["security"]["rootless"] else "rootful"
        cgroups = f"cgroup {host['cgroupVersion']} by {host['cgroupManager']}"
        facts = [info["version"]["Version"], mode, cgroups, host["ociRuntime"]["name"]]
        yield Diagnosis(Health.SOUND, "podman", ", ".join([*facts, info["store"]["graphDriverName"]]))
        images = Images(podman, settings.base_image)
        if not await images.ready_base():
            yield Diagnosis(Health.NOTE, "base image", "building it now, which takes a few minutes, once")
        image = await images.base(_ROOMY, Activity())
        yield Diagnosis(Health.SOUND, "base image", image)
        lacks_bus = mode == "rootless" and (host["cgroupVersion"], host["cgroupManager"]) == ("v2", "cgroupfs")
        async for check in _limits(podman, image, _START_BUS if lacks_bus else _DELEGATE):
            yield check
    async for check in _build_network(workspace, settings, image):
        yield check


async def _limits(podman: Podman, image: str, for_cgroups: str) -> AsyncIterator[Diagnosis]:
    """`for_cgroups` says what to do about a limit that the kernel does not keep."""

    async def succeeds(command: Command, limits: Limits = _ROOMY) -> bool:
        return (await podman.run(image, command, limits, Activity())).exit_code == 0

    async with podman.open(image, _ROOMY, Activity()) as container:
        cure = "a sandbox may not signal its own processes, as under crun and AppArmor 4. Install runc."
        signals = (await container.run(_SIGNAL)).exit_code == 0
        stopped = signals and (await container.run(Command("sleep 999", 0.1))).exit_code is None
        yield _check("time limit", stopped, "enforced", cure, Health.BROKEN)
        if not stopped:  # No command can end properly, so nothing else can be tried.
            return
        offline = (await container.run(_INTERFACES)).exit_code == 0
        yield _check("isolation", offline, "tests run with no network", "a test sandbox has a route out", Health.BROKEN)
        frozen = await container.freeze()
        await container.thaw()
        yield _check("pause", frozen, "freezes a sandbox at once", f"waits for the running command. {for_cgroups}")
    try:
        capped = not await succeeds(_FILL_MEMORY, replace(_ROOMY, memory=2**26))
        cause = "enforced, but an OOM kill cannot be confirmed, so it is not retried" if capped else "ignored"
        yield Diagnosis(Health.WEAK, "memory limit", f"{cause}. {for_cgroups}")
    except OutOfMemory:
        yield Diagnosis(Health.SOUND, "memory limit", "enforced, and OOM kills are confirmed")
    ignored = f"ignored. {for_cgroups}"
    yield _check("CPU limit", await succeeds(_QUOTA, replace(_ROOMY, cpus=0.5)), "enforced", ignored)
    yield _check("process limit", not await succeeds(_SPAWN, replace(_ROOMY, processes=32)), "enforced", ignored)
    filled = False
    with suppress(OutOfStorage):
        filled = await succeeds(_FILL_DISK, replace(_ROOMY, storage=2**24))
    yield _check("storage limit", not filled, "enforced", "a file can outgrow it until the total is next measured")


async def _build_network(workspace: Workspace, settings: SandboxSettings, image: str) -> AsyncIterator[Diagnosis]:
    """Tries the fence on two listeners of our own, of which the sandbox is allowed one."""
    with socket.create_server(("127.0.0.1", 0)) as allowed:
        port = allowed.getsockname()[1]
        with socket.create_server(("127.0.0.2", port)) as forbidden:
            trial = settings.model_copy(update={"build_hosts": (*settings.build_hosts, f"127.0.0.1:{port}")})
            knock = f"for n in 2 1; do (exec 3<>/dev/tcp/127.0.0.$n/{port} && read -t 1 <&3); done"
            async with (
                connect(trial, workspace.key) as podman,
                podman.open(image, _ROOMY, Activity(), network=True) as container,
            ):
                await container.run(Command(knock, 60))
                reached = await container.run(CANARY)
            fenced = _was_visited(allowed) and not _was_visited(forbidden)
    cure = "Check the proxy and index variables, and sandbox.build_hosts."
    fault = f"the package index does not answer: {tail(reached.output, 4)} {cure}"
    yield _check("build network", reached.exit_code == 0, "the package index answers", fault, Health.BROKEN)
    if settings.build_network == "private":
        good = "builds reach no service of this machine but those that you name"
        yield _check("build fence", fenced, good, "it let the wrong listener be reached, or none", Health.BROKEN)
    else:
        off = f"none, so builds can reach your network: sandbox.build_network is {settings.build_network}"
        yield Diagnosis(Health.WEAK, "build fence", off)


def _was_visited(listener: socket.socket) -> bool:
    listener.setblocking(False)
    try:
        listener.accept()[0].close()
    except BlockingIOError:
        return False
    return True
