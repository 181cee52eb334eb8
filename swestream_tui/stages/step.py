"""What a stage is given."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TypeVar

from swestream_tui import ecosystems
from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.snapshot import ChangeInRepo
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.verdict import Verdict
from swestream_tui.ecosystems.protocol import Ecosystem
from swestream_tui.settings import Settings
from swestream_tui.stages.services import Services

T = TypeVar("T")


@dataclass(frozen=True)
class Step:
    services: Services
    candidate: Candidate
    dossier: Dossier
    activity: Activity
    limits: Limits

    @property
    def settings(self) -> Settings:
        return self.services.settings

    @property
    def ecosystem(self) -> Ecosystem:
        return ecosystems.for_language(self.candidate.language)

    async def study(self, work: Callable[[ChangeInRepo], T]) -> T:
        """Calls `work` in a thread, with the repository before and after the change."""
        candidate, change = self.candidate, self.dossier.change
        assert change

        def studied() -> T:
            mirror = self.services.mirror(candidate.repo)
            base, merged = mirror.snapshot(candidate.base_commit), mirror.snapshot(candidate.merge_commit)
            date = datetime.fromtimestamp(candidate.merged_at, UTC)
            return work(ChangeInRepo(base, merged, change, date, candidate.language))

        return await asyncio.to_thread(studied)


Stage = Callable[[Step], Awaitable[Verdict]]
