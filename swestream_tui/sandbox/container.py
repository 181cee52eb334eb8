"""One running container: its commands, its usage and its pause."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Collection, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from swestream_tui.activity import Activity
from swestream_tui.domain.archive import archive
from swestream_tui.domain.errors import Fatal, OutOfMemory, OutOfStorage, Trouble
from swestream_tui.domain.resources import Limits, Usage
from swestream_tui.domain.text import size
from swestream_tui.sandbox import network, starvation, wire
from swestream_tui.sandbox.api import Api
from swestream_tui.sandbox.fence.process import Fence, open_fence
from swestream_tui.sandbox.protocol import Command, Result

SAMPLE_SECONDS = 2.0
GRACE_SECONDS = 20
"""How long a stopped command may take to die."""
OVERTIME_SECONDS = 5
"""How much longer a starved command runs before it is looked at again."""
FASTEST_WRITING = 2**31
"""Bytes a second. Podman walks a whole image to measure a container, so that waits until the limit could be near."""


class Container:
    def __init__(
        self,
        api: Api,
        name: str,
        streams: tuple[asyncio.StreamReader, asyncio.StreamWriter],
        limits: Limits,
        activity: Activity,
        online: bool,
    ) -> None:
        self.name = name
        self._api, self._streams, self._limits, self._activity, self._online = api, streams, limits, activity, online
        self._stored, self._rest_until = 0, 0.0
        self._could_fill_at = time.monotonic() + limits.storage / FASTEST_WRITING
        self._fence: Fence | None = None

    @asynccontextmanager
    async def fenced(self, named: Collection[tuple[str, int]]) -> AsyncIterator[None]:
        """Lets a container with no network reach the Internet and the `named` hosts, for the block."""
        found = await self.run(Command('readlink /proc/self/ns/net >"$OUTPUT"', 120))
        async with AsyncExitStack() as stack:
            fence = open_fence(await self._pid(), found.collected.decode().strip(), named)
            try:
                self._fence = await stack.enter_async_context(fence)
            except Fatal:
                await self.run(Command("true", 120))  # If the container has just died, that is the cause.
                raise
            yield

    async def run(self, command: Command, beside: Mapping[str, bytes] | None = None) -> Result:
        """Runs one command. The files of `beside` go next to the `$INPUT` folder."""
        await self._activity.checkpoint()
        exchange = wire.Exchange(*self._streams, lambda text: self._activity.log(self._redacted(text)))
        started = time.monotonic()
        reply = asyncio.create_task(exchange.run(self._request(command, beside or {})))
        watcher = asyncio.create_task(self._watch(exchange))
        try:
            ending = await self._wait(reply, exchange, command.seconds)
        finally:
            reply.cancel()
            watcher.cancel()
        self._raise_if_full()
        if ending and ending.oom_kills:
            raise OutOfMemory(f"out of memory at {size(self._limits.memory)}")
        output, seconds = self._redacted(exchange.output), time.monotonic() - started
        if self._fence and (refusals := self._fence.refusals()):
            self._activity.log(refusals)
            output += refusals
        if ending is None or exchange.stopped:
            self._activity.log("\n[stopped at its limit of time or output]\n")
            return Result(None, output, seconds=seconds)
        return Result(ending.exit_code, output, ending.collected, seconds)

    @property
    def reached(self) -> Collection[str]:
        """The hosts that have taken a connection from it, as far as its fence has seen."""
        return self._fence.reached if self._fence else ()

    async def check_storage(self) -> None:
        """Raises `OutOfStorage` if the limit has been passed, which the samples during a command may have missed."""
        if time.monotonic() >= self._could_fill_at:
            await self._measure()
        self._raise_if_full()

    async def freeze(self) -> bool:
        """Pauses the container. Returns False where Podman cannot, as without root on cgroup v1."""
        try:
            await self._api.call("post", f"/containers/{self.name}/pause")
        except Trouble:
            return False
        return True

    async def thaw(self) -> None:
        with suppress(Trouble):  # If it is gone, its command reports that.
            await self._api.call("post", f"/containers/{self.name}/unpause")

    def _request(self, command: Command, beside: Mapping[str, bytes]) -> bytes:
        variables = {"CPUS": str(math.ceil(self._limits.cpus)), **(network.host_variables() if self._online else {})}
        script = wire.exports({**variables, **command.env}) + command.script
        files = {f"input/{name}": content for name, content in command.files.items()}
        bundle = {"ca.pem": network.host_bundle()} if self._online else {}
        return archive({"script": script.encode(errors="replace"), **files, **bundle, **beside}, ["input"])

    def _redacted(self, text: str) -> str:
        return network.without_credentials(text) if self._online else text

    async def _wait(
        self, reply: asyncio.Task[wire.CommandEnd], exchange: wire.Exchange, seconds: float
    ) -> wire.CommandEnd | None:
        """Waits for the command, and stops it at its deadline. Returns None if it will not stop."""
        allowed, stopping = seconds, False
        while True:
            try:
                async with self._activity.deadline(allowed):
                    return await asyncio.shield(reply)
            except TimeoutError:
                if stopping:
                    break
                if await self._is_starved(seconds):
                    allowed = OVERTIME_SECONDS
                    self._activity.extend_deadlines(allowed)
                else:
                    allowed, stopping = GRACE_SECONDS, True
                    exchange.stop()
            except (asyncio.IncompleteReadError, OSError) as error:
                state = (await self._api.call("get", f"/containers/{self.name}/json"))["State"]
                if state["OOMKilled"]:
                    raise OutOfMemory(f"out of memory at {size(self._limits.memory)}") from error
                raise Trouble("the sandbox vanished in the middle of a command") from error
        self._streams[1].close()
        return None

    def _raise_if_full(self) -> None:
        if self._stored >= self._limits.storage:
            raise OutOfStorage(f"the sandbox wrote more than its {size(self._limits.storage)} of storage")

    async def _measure(self) -> None:
        started = time.monotonic()
        with suppress(Trouble):
            self._stored = (await self._api.call("get", f"/containers/{self.name}/json", size=True)).get("SizeRw", 0)
        self._could_fill_at = started + (self._limits.storage - self._stored) / FASTEST_WRITING
        self._rest_until = started + 50 * (time.monotonic() - started)

    async def _pid(self) -> int:
        return int((await self._api.call("get", f"/containers/{self.name}/json"))["State"]["Pid"])

    async def _is_starved(self, time_limit: float) -> bool:
        pid = await self._pid()
        return bool(pid) and await asyncio.to_thread(starvation.is_starved, pid, time_limit)

    async def _watch(self, exchange: wire.Exchange) -> None:
        """Samples usage, and enforces the storage limit, which Podman cannot do on ext4."""
        then, used = time.monotonic(), None
        while self._stored < self._limits.storage:
            await asyncio.sleep(SAMPLE_SECONDS if used is not None else SAMPLE_SECONDS / 2)
            if self._activity.parked:
                continue
            if time.monotonic() >= max(self._could_fill_at, self._rest_until):
                await self._measure()
            cpu, memory = await self._stats()
            now = time.monotonic()
            usage = Usage(0 if used is None else (cpu - used) / (now - then), memory, self._stored)
            then, used = now, cpu
            self._activity.usage = usage
            if self._activity.on_usage:
                self._activity.on_usage(usage, self._limits)
        exchange.stop()

    async def _stats(self) -> tuple[float, int]:
        """CPU seconds so far and memory now, or zeros where Podman has no cgroup to read."""
        try:
            stats = (await self._api.call("get", "/containers/stats", containers=self.name, stream=False))["Stats"][0]
        except (Trouble, LookupError, TypeError):
            return 0, 0
        return stats["CPUNano"] / 1e9, stats["MemUsage"]
