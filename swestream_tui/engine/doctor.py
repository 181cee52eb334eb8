"""What works on this machine. Each limit is tried, because Podman accepts some that it then ignores."""

import shutil
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from enum import StrEnum

from swestream_tui.activity import Activity
from swestream_tui.domain.errors import OutOfMemory, SwestreamError
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.text import size, tail
from swestream_tui.llm.probe import probe_models
from swestream_tui.sandbox.images import CANARY, Images
from swestream_tui.sandbox.podman import Podman, connect
from swestream_tui.sandbox.protocol import Command
from swestream_tui.settings import Settings
from swestream_tui.workspace import Workspace

_ROOMY = Limits(cpus=1, memory=2**30, storage=2**30)
_DELEGATE = "Use cgroup v2 with the cpu, memory and pids controllers delegated to your user, or run as root."
_FILL_MEMORY = Command("python3 -c 'kept = b\"x\" * 2**28'", 60)
_SPAWN = Command('python3 -c \'import subprocess; [subprocess.Popen(["sleep", "9"]) for _ in range(64)]\'', 60)
# A busy machine also gives a loop less than it asks for, so this asks the kernel for the container's quota.
_QUOTA = Command("cat /sys/fs/cgroup/{cpu.max,cpu/cpu.cfs_quota_us} | grep -q '^50000'", 60)
_INTERFACES = Command("! tail -n +2 /proc/net/route | grep -q .", 60)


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
    yield _check("git", shutil.which("git") is not None, "installed", "not on PATH. Install it.", Health.BROKEN)
    workspace.create()
    free, least = shutil.disk_usage(workspace.path).free, settings.engine.min_free_disk
    where = f"{workspace.path}, {size(free)} free"
    yield _check("workspace", free >= least, where, f"{where}: intake stops below {size(least)}. Try `swestream gc`.")
    try:
        async with connect(settings.sandbox, workspace.key) as podman:
            async for check in _sandboxes(podman, settings):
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


async def _sandboxes(podman: Podman, settings: Settings) -> AsyncIterator[Diagnosis]:
    host, activity = podman.info["host"], Activity()
    mode = "rootless" if host["security"]["rootless"] else "rootful"
    facts = [podman.info["version"]["Version"], mode, f"cgroup {host['cgroupVersion']}", host["ociRuntime"]["name"]]
    yield Diagnosis(Health.SOUND, "podman", ", ".join(facts))
    images = Images(podman, settings.sandbox.base_image)
    if not await images.ready_base():
        yield Diagnosis(Health.NOTE, "base image", "building it now, which takes a few minutes, once")
    image = await images.base(_ROOMY, activity)
    yield Diagnosis(Health.SOUND, "base image", image)

    async def succeeds(command: Command, limits: Limits = _ROOMY) -> bool:
        return (await podman.run(image, command, limits, activity)).exit_code == 0

    offline = await succeeds(_INTERFACES)
    yield _check("isolation", offline, "tests run with no network", "a test sandbox has a route out", Health.BROKEN)
    try:
        capped = not await succeeds(_FILL_MEMORY, replace(_ROOMY, memory=2**26))
        cause = "enforced, but an OOM kill cannot be confirmed, so it is not retried" if capped else "ignored"
        yield Diagnosis(Health.WEAK, "memory limit", f"{cause}. {_DELEGATE}")
    except OutOfMemory:
        yield Diagnosis(Health.SOUND, "memory limit", "enforced, and OOM kills are confirmed")
    ignored = f"ignored. {_DELEGATE}"
    yield _check("CPU limit", await succeeds(_QUOTA, replace(_ROOMY, cpus=0.5)), "enforced", ignored)
    yield _check("process limit", not await succeeds(_SPAWN, replace(_ROOMY, processes=32)), "enforced", ignored)
    async with podman.open(image, _ROOMY, activity, network=True) as container:
        frozen = await container.freeze()
        await container.thaw()
        yield _check("pause", frozen, "freezes a sandbox at once", f"waits for the running command. {_DELEGATE}")
        reached = await container.run(CANARY)
    cure = "Check the proxy and index variables, or set sandbox.build_network to host."
    fault = f"the package index does not answer: {tail(reached.output, 2)} {cure}"
    yield _check("build network", reached.exit_code == 0, "the package index answers", fault, Health.BROKEN)
