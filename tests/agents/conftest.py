from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.task import Dossier
from swestream_tui.llm.gateway import Gateway
from swestream_tui.services import Services
from swestream_tui.settings import load_settings
from swestream_tui.sources.mirror import Mirror
from swestream_tui.stages import run_stage
from swestream_tui.stages.step import Step
from tests.support.model import ModelServer


@dataclass(frozen=True)
class StepMaker:
    """The makings of a step, which a test can vary with `replace`."""

    services: Services
    candidate: Candidate
    dossier: Dossier

    @property
    def made(self):
        return Step.of(self.services, self.candidate, self.dossier, Activity(), Limits(1, 2**30, 2**30))

    async def run(self):
        return await run_stage(self.made)


@pytest.fixture
async def step_for(history, workspace, db):
    """Makes a step for the history's last commit, with no sandbox, and the server that its script drives."""

    async def make(script=None, *flags, language="python"):
        server = stack.enter_context(ModelServer(script or ()))
        settings = load_settings(workspace.settings_file, [*(server.flags[1::2] if script else ()), *flags])
        gateway = await stack.enter_async_context(aclosing(Gateway(settings.model)))
        services = Services(settings, workspace, db, None, gateway)
        if not workspace.mirror("local/project").exists():
            history.git("clone", "-q", "--bare", ".", str(workspace.mirror("local/project")))
        merge, base = history.git("rev-parse", "HEAD", "HEAD~").split()
        candidate = Candidate("project-1", "local/project", merge, base, "A fix", 1712707200, language=language)
        dossier = Dossier(change=Mirror(workspace.mirror(candidate.repo)).change(candidate))
        return StepMaker(services, candidate, dossier), server

    async with AsyncExitStack() as stack:
        yield make
