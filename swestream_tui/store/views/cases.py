"""All that is known about one candidate."""

from dataclasses import dataclass

from swestream_tui.domain.assurance import Assurance
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.outcome import Trial
from swestream_tui.domain.recipe import PERSON, RULES
from swestream_tui.domain.rollout import Rollout, basis_of
from swestream_tui.domain.task import Dossier, Task
from swestream_tui.store import attempts, candidates, decisions, results, rollouts, spending
from swestream_tui.store.attempts import Attempt
from swestream_tui.store.database import Reader
from swestream_tui.store.decisions import Decision
from swestream_tui.store.spending import ModelUse


@dataclass(frozen=True)
class Case:
    candidate: Candidate
    updated_at: float
    dossier: Dossier
    attempts: list[Attempt]
    decision: Decision | None
    uses: list[ModelUse]
    rollouts: list[Rollout]
    runs: Trial | None
    """The last runs of its tests: validation's, or until then the trial's."""

    @property
    def task(self) -> Task | None:
        return Task.of(self.candidate, self.dossier)

    @property
    def assurance(self) -> Assurance | None:
        task, review = self.task, self.dossier.review
        if task is None:
            return None
        reviewer = PERSON if self.decision or task.statement.by_person else review.author if review else RULES
        resolved = {each.basis for each in self.rollouts if each.resolved}
        return Assurance.of(task.statement.behaviours is not None, reviewer, basis_of(task.spec) in resolved)


async def case(db: Reader, candidate_id: str, earlier: Case | None = None) -> Case:
    """The dossier may be large, so an `earlier` reading's is used again if the candidate has not moved since."""
    candidate = await candidates.get(db, candidate_id)
    updated_at = await db.value("SELECT updated_at FROM candidates WHERE id = ?", (candidate_id,))
    if earlier and (earlier.candidate, earlier.updated_at) == (candidate, updated_at):
        dossier, runs = earlier.dossier, earlier.runs
    else:
        dossier = await candidates.dossier(db, candidate_id)
        ids = dossier.validation.last if dossier.validation else dossier.trial
        runs = await results.load(db, ids) if ids else None
    history, decision = await attempts.history(db, candidate_id), await decisions.standing(db, candidate_id)
    uses, solving = await spending.uses(db, candidate_id), await rollouts.of_candidate(db, candidate_id)
    return Case(candidate, updated_at, dossier, history, decision, uses, solving, runs)


async def opening(db: Reader, candidate_id: str, characters: int) -> str:
    """The start of its statement, if it has one."""
    sql = "SELECT substr(json_extract(value, '$.text'), 1, ?) FROM parts WHERE candidate_id = ? AND name = 'statement'"
    return str(await db.value(sql, (characters, candidate_id)) or "")
