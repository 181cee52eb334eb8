"""What a stage is given. Only the stages see a whole `Step`: the code below them takes the parts that it needs."""

from dataclasses import dataclass, replace

from swestream_tui.activity import Activity
from swestream_tui.agents.runner import AgentRunner
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.resources import Limits
from swestream_tui.domain.task import Dossier
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.services import Services
from swestream_tui.settings import Settings
from swestream_tui.store.database import Database


@dataclass(frozen=True)
class Step:
    """One attempt of one stage at one candidate."""

    candidate: Candidate
    dossier: Dossier
    settings: Settings
    db: Database
    bench: Workbench
    agents: AgentRunner | None
    """None if no model is set."""

    @classmethod
    def of(
        cls, services: Services, candidate: Candidate, dossier: Dossier, activity: Activity, limits: Limits
    ) -> "Step":
        settings, db, agents = services.settings, services.db, None
        if settings.model.name:
            folder, feedback = services.workspace.path, dossier.feedback
            agents = AgentRunner(services.gateway, db, settings, folder, services.locks, candidate, feedback, activity)
        bench = services.workbench(candidate, limits, settings.tests.run_minutes * 60, activity)
        return cls(candidate, dossier, settings, db, replace(bench, caches=services.compile_caches), agents)
