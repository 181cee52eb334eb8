from dataclasses import replace

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.resources import Limits
from swestream_tui.sandbox.protocol import Command
from swestream_tui.services import open_services
from tests.support.podman import containers


@pytest.fixture
def limits():
    return Limits(cpus=1, memory=2**30, storage=2**30)


@pytest.fixture
async def services(workspace, settings, db):
    async with open_services(workspace, settings, db) as opened:
        yield opened
    assert containers(workspace) == []


@pytest.fixture
async def base(services, limits):
    return await services.runtime.images.base(limits, Activity())


@pytest.fixture
def run(services, base, limits):
    async def run(script, seconds=120, activity=None, image=base, **changed):
        command = script if isinstance(script, Command) else Command(script, seconds)
        return await services.runtime.sandbox.run(image, command, replace(limits, **changed), activity or Activity())

    return run
