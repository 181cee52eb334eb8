"""The six stages. Each takes a `Step` and returns a verdict; trouble of our own is an exception."""

from collections.abc import Callable

from swestream_tui.agents import is_aided
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.recipe import PERSON
from swestream_tui.domain.task import NO_NOTE, Dossier
from swestream_tui.domain.verdict import Advance, Hold, Reason, Reject, Verdict
from swestream_tui.llm.protocol import ModelStopped
from swestream_tui.settings import Settings
from swestream_tui.sources.mirror import Incomplete
from swestream_tui.stages import describe, environment, review, select, tests, validate
from swestream_tui.stages.step import Stage, Step
from swestream_tui.store import queue, runs, unaided
from swestream_tui.store.database import Transaction

STAGES: dict[StageName, Stage] = {
    StageName.SELECT: select.run,
    StageName.ENVIRONMENT: environment.run,
    StageName.TESTS: tests.run,
    StageName.VALIDATE: validate.run,
    StageName.DESCRIBE: describe.run,
    StageName.REVIEW: review.run,
}
_REVISED: dict[StageName, Callable[[Dossier], object]] = {
    StageName.SELECT: lambda dossier: dossier.change,
    StageName.ENVIRONMENT: lambda dossier: dossier.environment and dossier.environment.image,
    StageName.TESTS: lambda dossier: dossier.suite,
    StageName.DESCRIBE: lambda dossier: dossier.statement,
}


async def run_stage(step: Step) -> Verdict:
    try:
        verdict = await STAGES[step.candidate.stage](step)
    except Incomplete as error:
        return Reject(step.dossier, Reason.INCOMPLETE_TREE, str(error))
    except ModelStopped as stopped:
        return Hold(step.dossier, Reason.AWAITS_MODEL, str(stopped))
    if isinstance(verdict, Advance) and (note := _unheeded(step, verdict.dossier)):
        message = f"rules cannot act on the note {note!r}: set model.name, or retry to go on without it"
        return Hold(verdict.dossier, Reason.AWAITS_MODEL, message)
    return verdict


async def revive(tx: Transaction, settings: Settings) -> int:
    """Requeues the candidates that were set aside for want of something that these settings may give."""
    await (unaided.end if settings.model.name else unaided.begin)(tx)
    codes = [Reason.CAP_REACHED, Reason.AWAITS_MODEL]
    if await runs.has_changed(tx, "exclude", settings.exclude.model_dump_json()):
        codes.append(Reason.EXCLUDED)
    return await queue.revive(tx, codes, settings.select.max_per_repo)


def _unheeded(step: Step, made: Dossier) -> str:
    """A person's note, if the stage has made just what they sent back."""
    feedback, stage = step.dossier.feedback, step.candidate.stage
    if is_aided(step) or not feedback or feedback.author != PERSON or feedback.message == NO_NOTE:
        return ""
    part = _REVISED.get(stage)
    return feedback.message if part and part(made) == part(step.dossier) else ""
