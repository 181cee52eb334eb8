"""Podman for other programs, with the settings under which containers start on this host."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, closing
from dataclasses import dataclass

from swestream_tui.domain.errors import InputError
from swestream_tui.sandbox.service import Service, environment_for_others


@dataclass(frozen=True)
class ExternalPodman:
    """The environment variables through which another program, such as a test harness, reaches our Podman."""

    variables: dict[str, str]

    async def run(self, command: Sequence[str]) -> int:
        try:
            process = await asyncio.create_subprocess_exec(*command, env=os.environ | self.variables)
        except OSError as error:
            raise InputError(f"Cannot run {command[0]}: {error.strerror}.") from error
        try:
            return await process.wait()
        finally:
            if process.returncode is None:
                process.terminate()
                await process.wait()


@asynccontextmanager
async def serve_external() -> AsyncIterator[ExternalPodman]:
    """Runs a Podman service for as long as the block lasts."""
    variables = environment_for_others()
    with closing(Service(variables, idle_seconds=0)) as service:
        await service.ensure()
        yield ExternalPodman({"DOCKER_HOST": f"unix://{service.socket}", **variables})
