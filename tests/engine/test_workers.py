"""Parsing in worker processes."""

import asyncio
import os
import time

import psutil
import pytest

from swestream_tui import ecosystems
from swestream_tui.domain.errors import InputError, Trouble
from swestream_tui.sandbox.wire import exports
from swestream_tui.workers import compute, open_workers


async def test_work_runs_elsewhere_and_a_lost_worker_is_our_trouble():
    assert await compute(os.getpid) == os.getpid()
    async with open_workers(1):
        first = await compute(os.getpid)
        with pytest.raises(InputError, match="environment variable"):
            await compute(exports, {"a b": ""})
        assert await compute(os.getpid) == first != os.getpid()
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(compute(time.sleep, 999), 0.1)
        with pytest.raises(Trouble, match="status 3"):
            await compute(os._exit, 3)
        last = await compute(os.getpid)
    assert not any(map(psutil.pid_exists, (first, last)))


async def test_every_ecosystem_reaches_a_worker_and_comes_back_as_itself():
    sent = [part for each in ecosystems.every() for part in (each, each.regions)]
    async with open_workers(1):
        assert all(one is other for one, other in zip(await compute(list, sent), sent, strict=True))
