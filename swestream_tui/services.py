"""The connections that one process shares between all its candidates."""

import os
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from functools import partial

from swestream_tui.activity import Activity
from swestream_tui.agents.locks import RepoLocks
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.resources import Limits
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.grading.compile_cache import CompileCaches
from swestream_tui.llm.gateway import Gateway
from swestream_tui.llm.prompts import load_prompts
from swestream_tui.runtime import Runtime, open_runtime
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
    runtime: Runtime
    gateway: Gateway
    locks: RepoLocks = field(default_factory=RepoLocks)
    compile_caches: CompileCaches = field(default_factory=lambda: CompileCaches(4 + 2 * len(os.sched_getaffinity(0))))
    """Enough for the candidates that are between their first trial and their verdict."""

    def workbench(self, candidate: Candidate, limits: Limits, time_limit: float, activity: Activity) -> Workbench:
        """Where this candidate's images are built and its tests are run."""
        mirror = Mirror(self.workspace.mirror(candidate.repo))
        memory, hang_seconds = self.settings.sandbox.memory, self.settings.tests.hang_seconds
        return Workbench(self.runtime, mirror, candidate, limits, time_limit, activity, memory, hang_seconds)


@asynccontextmanager
async def open_services(workspace: Workspace, settings: Settings, db: Database) -> AsyncIterator[Services]:
    if settings.model.name:
        load_prompts(workspace.path)  # A mistake in one should stop the run now, not each candidate later.
    async with (
        open_runtime(settings.sandbox, workspace.key, partial(resources.add_image, db)) as runtime,
        aclosing(Gateway(settings.model)) as gateway,
    ):
        yield Services(settings, workspace, db, runtime, gateway)
