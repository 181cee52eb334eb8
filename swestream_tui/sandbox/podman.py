"""The `Sandbox` on Podman: making containers, and leaving none behind."""

import asyncio
import json
import os
import re
import secrets
import time
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import asynccontextmanager, nullcontext, suppress
from datetime import datetime
from typing import Any

import psutil

from swestream_tui import shipped
from swestream_tui.activity import Activity
from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.domain.resources import Limits
from swestream_tui.sandbox.api import Api, Refused
from swestream_tui.sandbox.container import Container
from swestream_tui.sandbox.monitors import kill_monitor, monitors
from swestream_tui.sandbox.network import named_endpoints
from swestream_tui.sandbox.protocol import Command, Result
from swestream_tui.sandbox.service import Service, ulimits
from swestream_tui.settings.machine import SandboxSettings

_NETWORK_MODES = {"private": "none", "open": "private", "host": "host"}
"""Podman's network for each value of `sandbox.build_network`."""
_NO_CONTROLLER = r"(?i)cgroup|controller|\b(?:cpu|memory|pids)\.\w"


class Podman:
    def __init__(self, api: Api, settings: SandboxSettings, owner: str) -> None:
        self.api = api
        self._settings = settings
        # The name marks a container as ours. A label would pass to the images, and on to other people's containers.
        self._prefix = f"swestream-{owner}-"
        self._removals: set[asyncio.Task[None]] = set()
        self._unremoved: set[str] = set()
        self._controllers: Collection[str] | None = None
        """The kinds of limit that containers can start with. None until one has started."""
        self._first_start = asyncio.Lock()

    async def info(self) -> Any:
        """What `podman info` says. It costs the service half a second, so only those who need it ask."""
        return await self.api.call("get", "/info")

    async def run(self, image: str, command: Command, limits: Limits, activity: Activity) -> Result:
        async with self.open(image, limits, activity) as container:
            return await container.run(command)

    @asynccontextmanager
    async def open(
        self,
        image: str,
        limits: Limits,
        activity: Activity,
        network: bool = False,
        env: Mapping[str, str] | None = None,
    ) -> AsyncIterator[Container]:
        """Starts a container for the block. `env` is set on the container itself, so a commit keeps it."""
        await activity.checkpoint()
        name = f"{self._prefix}{os.getpid()}-{secrets.token_hex(4)}"
        starting = asyncio.create_task(self._start(name, self._spec(name, image, limits, network, env or {})))
        try:
            container = Container(self.api, name, await asyncio.shield(starting), limits, activity, network)
            fenced = network and self._settings.build_network == "private"
            with activity.running(container):
                async with container.fenced(named_endpoints(self._settings.build_hosts)) if fenced else nullcontext():
                    yield container
        finally:
            removal = asyncio.create_task(self._discard(name, starting))
            self._removals.add(removal)
            removal.add_done_callback(self._removals.discard)

    async def sweep(self) -> int:
        """Removes this workspace's containers whose process is dead, and ours that could not be removed in time.

        A service that is killed as it starts a container has not recorded the processes, so they are looked for too.
        """
        lost, watching = set(self._unremoved), await asyncio.to_thread(monitors, self._prefix)
        filters = json.dumps({"name": [f"^{self._prefix}"]})
        rows = await self.api.call("get", "/containers/json", all=True, filters=filters)
        names = {row["Names"][0]: datetime.fromisoformat(row["Created"]).timestamp() for row in rows}
        stale = [name for name, made in names.items() if name in self._unremoved or not _creator_lives(name, made)]
        for name in stale:
            await self._remove(name)
        for name in watching.keys() - (names.keys() - stale):
            # A container that is not listed may lie in another user's store.
            if name in stale or name in lost or not _creator_lives(name, time.time()):
                kill_monitor(watching[name])
        self._unremoved.intersection_update(names)
        return len(stale)

    @property
    def untidy(self) -> bool:
        """Whether a container could not be removed, so that a `sweep` is due."""
        return bool(self._unremoved)

    async def settle(self) -> None:
        """Waits until the containers that are no longer used have been removed."""
        await asyncio.gather(*self._removals)
        if self.untidy:
            with suppress(Trouble):
                await self.sweep()

    async def _start(self, name: str, spec: dict[str, Any]) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        async with self._first_start:
            if self._controllers is None:
                try:
                    streams = await self._launch(name, spec, spec["resource_limits"])
                except Refused as refusal:
                    if not re.search(_NO_CONTROLLER, str(refusal)):
                        raise
                    await self._remove(name)
                    self._controllers = await self._usable_controllers(name, spec)
                else:
                    self._controllers = list(spec["resource_limits"])
                    return streams
        return await self._launch(name, spec, self._controllers)

    async def _usable_controllers(self, name: str, spec: dict[str, Any]) -> list[str]:
        """Tries each limit alone. `podman info` lists the controllers of our cgroup, and not of a container's."""
        usable = []
        for kind in spec["resource_limits"]:
            try:
                await self._try(name, spec, [kind])
                usable.append(kind)
            except Refused as refusal:
                if not re.search(_NO_CONTROLLER, str(refusal)):
                    raise
        if not usable:  # If a container cannot start with no limit either, the limits are not at fault.
            await self._try(name, spec, [])
        return usable

    async def _try(self, name: str, spec: dict[str, Any], controllers: Collection[str]) -> None:
        """Starts a container and removes it. Its stdin stays open till then: removing one that is ending can fail."""
        starting = asyncio.create_task(self._launch(name, spec, controllers))
        await self._discard(name, starting)
        starting.result()

    async def _launch(
        self, name: str, spec: dict[str, Any], controllers: Collection[str]
    ) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        self._unremoved.discard(name)  # A trial of the limits may have had the name.
        limits = {kind: limit for kind, limit in spec["resource_limits"].items() if kind in controllers}
        await self.api.call("post", "/containers/create", spec | {"resource_limits": limits})
        try:
            streams = await self.api.attach(name)
        except (OSError, asyncio.IncompleteReadError) as error:
            raise Trouble("Podman's service went away while a sandbox was starting.") from error
        try:
            await self.api.call("post", f"/containers/{name}/start")
        except Trouble:
            streams[1].close()
            raise
        return streams

    async def _discard(self, name: str, starting: asyncio.Task[tuple[Any, asyncio.StreamWriter]]) -> None:
        await asyncio.wait([starting])
        await self._remove(name)
        if starting.exception() is None:
            starting.result()[1].close()
        else:
            self._unremoved.add(name)  # It may have left processes that only a sweep finds.

    async def _remove(self, name: str) -> None:
        self._unremoved.add(name)
        with suppress(Trouble):
            try:
                await self.api.call("delete", f"/containers/{name}", force=True, timeout=0, v=True)
            except Refused as refusal:
                if refusal.status != 404:
                    raise
            self._unremoved.discard(name)

    def _spec(self, name: str, image: str, limits: Limits, network: bool, env: Mapping[str, str]) -> dict[str, Any]:
        wanted: dict[str, dict[str, object]] = {
            "memory": {"limit": limits.memory, "swap": limits.memory},
            "cpu": {"quota": int(limits.cpus * 100_000), "period": 100_000},
            "pids": {"limit": limits.processes},
        }
        cores = sorted(os.sched_getaffinity(0))
        if cores != list(range(os.cpu_count() or 0)) and os.geteuid() == 0:  # Only root's containers join a cpuset.
            wanted["cpu"]["cpus"] = ",".join(map(str, cores))  # Joining one would undo the affinity they inherit.
        return {
            "name": name,
            "image": image,
            "entrypoint": ["/bin/bash", "-c", shipped.read("sandboxes/runtime/serve.sh")],
            "command": ["serve"],
            "env": dict(env),
            "stdin": True,
            "httpproxy": False,
            "no_new_privileges": True,
            "netns": {"nsmode": _NETWORK_MODES[self._settings.build_network] if network else "none"},
            "log_configuration": {"driver": "none"},
            "mounts": [{"destination": "/run/swestream", "type": "tmpfs", "source": "tmpfs", "options": ["exec"]}],
            "resource_limits": wanted,
            "r_limits": [
                {"type": kind, "hard": value, "soft": value}
                for kind, value in {**ulimits(), "fsize": limits.storage, "core": 0}.items()
            ],
        }


def _creator_lives(container: str, made_at: float) -> bool:
    """Whether the process that made the container still runs. A younger one has only been given its id again."""
    try:
        process = psutil.Process(int(container.split("-")[-2]))
        return process.status() != psutil.STATUS_ZOMBIE and process.create_time() < made_at + 5
    except psutil.Error:
        return False


@asynccontextmanager
async def connect(settings: SandboxSettings, owner: str) -> AsyncIterator[Podman]:
    """Connects to Podman. `owner` is the workspace's key, which marks its containers."""
    api = Api(Service())
    try:
        try:
            await api.call("get", "/containers/json", limit=1)
        except Trouble as error:
            raise Fatal(f"{error} `swestream doctor` says more.") from error
        podman = Podman(api, settings, owner)
        try:
            yield podman
        finally:
            await podman.settle()
    finally:
        api.close()
