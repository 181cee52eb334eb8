"""Freeing disk: only images that this workspace built, and only ones that it can build again."""

import math
from dataclasses import dataclass

from swestream_tui.services import Services
from swestream_tui.store import resources

SETTLED_SECONDS = 60
"""A younger image may be about to be recorded by the stage that built it."""


@dataclass
class Freed:
    images: int = 0
    bytes: int = 0


async def evict(
    services: Services, wanted: float = math.inf, tasks: bool = True, newer_than: float = math.inf
) -> Freed:
    """Removes spare images, those that no task uses first, until `wanted` bytes are free.

    Images built after `newer_than` stay.
    """
    freed, kept = Freed(), set()
    while freed.bytes < wanted:
        spare = [
            (image, used)
            for image, used in await resources.spare_images(services.db)
            if image.name not in kept and image.used_at <= newer_than and (tasks or not used)
        ]
        if not spare:
            break
        # A removal can leave its parent spare, and that goes before any task's image.
        for image, _ in [entry for entry in spare if not entry[1]] or spare:
            if freed.bytes >= wanted:
                break
            if await services.runtime.images.remove(image.name):
                await resources.drop_image(services.db, image.name)
                freed.images += 1
                freed.bytes += image.size
            else:
                kept.add(image.name)
    return freed
