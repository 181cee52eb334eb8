"""The engine's side of one container's relay."""

import asyncio
import sys
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress

from swestream_tui.domain.errors import Fatal, Trouble

REFUSAL = "builds may not reach "
"""Begins a line of a command's output that names what the fence refused."""


class Fence:
    def __init__(self, relay: asyncio.subprocess.Process) -> None:
        self._relay = relay
        self._refused: list[str] = []
        self.reached: list[str] = []
        """The hosts that have taken a connection."""

    def refusals(self) -> str:
        """A line for each destination that was refused since the last call."""
        if self._relay.returncode is not None:
            raise Trouble("the relay that gives a build its network has ended")
        refused, self._refused = self._refused, []
        return "".join(f"\n{REFUSAL}{each} unless sandbox.build_hosts names it\n" for each in refused)

    async def listen(self) -> None:
        assert self._relay.stdout
        async for line in self._relay.stdout:
            event, _, destination = line.decode().strip().partition(" ")
            (self.reached if event == "reached" else self._refused).append(destination)


@asynccontextmanager
async def open_fence(pid: int, identity: str, named: Collection[tuple[str, int]]) -> AsyncIterator[Fence]:
    """Gives a container that has no network a fenced one. `identity` names its network namespace."""
    pipes = asyncio.subprocess
    relay = await asyncio.create_subprocess_exec(
        *(sys.executable, "-Pm", "swestream_tui.sandbox.fence.relay", str(pid), identity),
        *(f"{host}:{port}" for host, port in named),
        stdin=pipes.PIPE,
        stdout=pipes.PIPE,
        stderr=pipes.DEVNULL,
        start_new_session=True,
    )
    assert relay.stdout
    fence, listening = Fence(relay), None
    try:
        greeting = (await relay.stdout.readline()).decode().strip()
        if not greeting:
            raise Trouble("the relay that gives a build its network did not start")
        if greeting != "ready":
            raise Fatal(
                f"Builds cannot be kept from this machine's own network: {greeting}. Run SWE-Stream as the user"
                " that runs Podman, or set sandbox.build_network to open."
            )
        listening = asyncio.create_task(fence.listen())
        yield fence
    finally:
        if listening:
            listening.cancel()
        with suppress(ProcessLookupError):
            relay.kill()
        await relay.wait()
