"""Looks ahead at the recipes of the candidates that are next, so that the forecast knows which shared layers will come.

Those are most of a run's disk, and rates cannot foretell them: an older change may bring a whole new toolchain.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from statistics import fmean

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.errors import DiskFull, Trouble
from swestream_tui.domain.forecast import TYPICAL_LAYER
from swestream_tui.domain.recipe import Recipe
from swestream_tui.sandbox.images import Images
from swestream_tui.store import queue, resources
from swestream_tui.store.database import Database

MOST_CANDIDATES = 300
ROUND_SECONDS = 5
"""It works for at most so long at a time, and then rests for three times as long."""


class Survey:
    def __init__(
        self, db: Database, images: Images, recipe_of: Callable[[Candidate], Awaitable[Recipe | None]]
    ) -> None:
        self._db, self._images, self._recipe_of = db, images, recipe_of
        self._needs: dict[str, dict[str, str]] = {}
        """For each candidate, the name of each shared layer by the name of its image."""
        self._built: dict[str, bool] = {}
        self._sizes: dict[tuple[str, str], tuple[int, ...]] = {}
        """The bytes of the latest layers that were built, by repository or language, and by the layer's name."""
        self._told: dict[str, list[int]] | None = None
        self._upcoming: Sequence[Candidate] = ()

    async def run(self) -> None:
        while True:
            with suppress(Trouble, DiskFull):  # The stages report these.
                await self.look()
            await asyncio.sleep(3 * ROUND_SECONDS)

    async def look(self) -> None:
        """Surveys some more candidates, and stores what all those that it has surveyed will add."""
        if not (base := await self._images.ready_base()):
            return
        upcoming, end = await queue.before_their_builds(self._db, MOST_CANDIDATES), time.monotonic() + ROUND_SECONDS
        for candidate in upcoming:
            if candidate.id not in self._needs and time.monotonic() < end:
                self._needs[candidate.id] = await self._layers_of(candidate, base)
        await self._note_sizes([*self._upcoming, *upcoming])
        self._keep_only(upcoming)
        if (ahead := self._ahead()) != self._told:
            await resources.set_ahead(self._db, ahead)
            self._told = ahead

    async def _layers_of(self, candidate: Candidate, base: str) -> dict[str, str]:
        try:
            recipe = await self._recipe_of(candidate)
            return self._images.shared_names(recipe, base) if recipe else {}
        except Exception:  # Whatever is wrong with it, its own stage will say.
            return {}

    async def _note_sizes(self, candidates: Sequence[Candidate]) -> None:
        """Podman is asked about an image once. If it is built later, the store says so."""
        recorded = await resources.image_sizes(self._db, [name for name, built in self._built.items() if not built])
        for candidate in candidates:
            for image, layer in self._needs.get(candidate.id, {}).items():
                size = recorded.pop(image, None) if image in self._built else await self._images.added_by(image)
                self._built[image] = self._built.get(image, False) or size is not None
                if size is not None:
                    for key in ((candidate.repo, layer), (candidate.language, layer)):
                        self._sizes[key] = (*self._sizes.get(key, ())[-2:], size)

    def _keep_only(self, upcoming: Sequence[Candidate]) -> None:
        self._upcoming = [each for each in upcoming if each.id in self._needs]
        self._needs = {each.id: self._needs[each.id] for each in self._upcoming}
        self._built = {image: self._built[image] for needs in self._needs.values() for image in needs}
        repos = {each.repo for each in upcoming}
        self._sizes = {key: sizes for key, sizes in self._sizes.items() if key[0] in repos or "/" not in key[0]}

    def _ahead(self) -> dict[str, list[int]]:
        """By repository, the bytes that each candidate adds. A layer is charged to the first that needs it."""
        ahead: dict[str, list[int]] = {}
        unbuilt = {image for image, built in self._built.items() if not built}
        for candidate in self._upcoming:
            needs = self._needs[candidate.id]
            disk = sum(self._likely_size(candidate, layer) for image, layer in needs.items() if image in unbuilt)
            unbuilt -= needs.keys()
            ahead.setdefault(candidate.repo, []).append(round(disk))
        return ahead

    def _likely_size(self, candidate: Candidate, layer: str) -> float:
        sizes = self._sizes.get((candidate.repo, layer)) or self._sizes.get((candidate.language, layer))
        return fmean(sizes) if sizes else TYPICAL_LAYER
