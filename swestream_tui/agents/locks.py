"""Letting one candidate of a repository ask an agent at a time, so that the others can use what it learns."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from swestream_tui.activity import Activity

_POLL_SECONDS = 0.1


class RepoLocks:
    """One lock for each repository and purpose. A holder that is paused keeps nobody waiting."""

    def __init__(self) -> None:
        self._holders: dict[tuple[str, str], list[Activity]] = defaultdict(list)

    @asynccontextmanager
    async def hold(self, repo: str, purpose: str, activity: Activity) -> AsyncIterator[None]:
        """Waits for the lock without using a slot. `purpose` is what the dashboard says that the step waits for."""
        holders = self._holders[repo, purpose]

        def taken() -> bool:
            return any(not holder.pause_wanted for holder in holders)

        while taken():  # Another waiter may have taken it while this one waited to get a slot back.
            async with activity.waiting(purpose):
                while taken():  # noqa: ASYNC110 - a pause sets no event
                    await asyncio.sleep(_POLL_SECONDS)
        holders.append(activity)
        try:
            yield
        finally:
            holders.remove(activity)
