"""What the stages of one run share."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from swestream_tui.llm.gateway import Gateway
from swestream_tui.llm.prompts import load_prompts
from swestream_tui.sandbox.images import Images
from swestream_tui.sandbox.podman import Podman, connect
from swestream_tui.settings import Settings
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import resources
from swestream_tui.store.database import Database
from swestream_tui.workspace import Workspace


@dataclass(frozen=True)
class Services:
    settings: Settings
    workspace: Workspace
    db: Database
    sandbox: Podman
    images: Images
    gateway: Gateway
    locks: dict[tuple[str, str], asyncio.Lock] = field(default_factory=dict)
    """By repository and purpose."""

    def mirror(self, repo: str) -> Mirror:
        return Mirror(self.workspace.mirror(repo))


@asynccontextmanager
async def open_services(workspace: Workspace, settings: Settings, db: Database) -> AsyncIterator[Services]:
    if settings.model.name:
        load_prompts(workspace.path)  # A mistake in one should stop the run now, not each candidate later.
    async with connect(settings.sandbox, workspace.key) as podman, aclosing(Gateway(settings.model)) as gateway:
        images = Images(podman, settings.sandbox.base_image, partial(resources.add_image, db))
        yield Services(settings, workspace, db, podman, images, gateway)
