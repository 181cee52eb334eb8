from contextlib import AsyncExitStack, aclosing

import pytest

from swestream_tui.activity import Activity
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.task import Dossier
from swestream_tui.llm.gateway import Gateway
from swestream_tui.settings import load_settings
from swestream_tui.stages.services import Services
from swestream_tui.stages.step import Step
from tests.support.model import ModelServer


@pytest.fixture
async def step_for(history, workspace, db):
    """Makes a step for the history's last commit, with no sandbox, and the server that its script drives."""

    async def make(script=None, *flags, language="python"):
        server = stack.enter_context(ModelServer(script or ()))
        settings = load_settings(workspace.settings_file, [*(server.flags[1::2] if script else ()), *flags])
        gateway = await stack.enter_async_context(aclosing(Gateway(settings.model)))
        services = Services(settings, workspace, db, None, None, gateway)
        if not workspace.mirror("local/project").exists():
            history.git("clone", "-q", "--bare", ".", str(workspace.mirror("local/project")))
        merge, base = history.git("rev-parse", "HEAD", "HEAD~").split()
        candidate = Candidate("project-1", "local/project", merge, base, "A fix", 1712707200, language=language)
        dossier = Dossier(change=services.mirror(candidate.repo).change(candidate))
        return Step(services, candidate, dossier, Activity(), Limits(1, 2**30, 2**30)), server

    async with AsyncExitStack() as stack:
        yield make
