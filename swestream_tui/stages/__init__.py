"""The pipeline: six stages, one file each. A stage takes a `Step` and returns a verdict.

Trouble of our own is an exception, never a verdict. What a verdict makes of the candidate is up to `domain.lifecycle`,
and `domain.derivation` lists what each stage makes. The engine takes the stages that are furthest along first.
"""

from collections.abc import Awaitable, Callable

from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.recipe import PERSON
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.verdict import Advance, Hold, Reject, Verdict
from swestream_tui.llm.protocol import ModelStopped
from swestream_tui.sources.mirror import Incomplete
from swestream_tui.stages import describe, environment, review, select, tests, validate
from swestream_tui.stages.step import Step

STAGES: dict[StageName, Callable[[Step], Awaitable[Verdict]]] = {
    StageName.SELECT: select.run,
    StageName.ENVIRONMENT: environment.run,
    StageName.TESTS: tests.run,
    StageName.VALIDATE: validate.run,
    StageName.DESCRIBE: describe.run,
    StageName.REVIEW: review.run,
}
_REVISABLE: dict[StageName, Callable[[Dossier], object]] = {
    StageName.SELECT: lambda dossier: dossier.change,
    StageName.ENVIRONMENT: lambda dossier: dossier.environment and dossier.environment.image,
    StageName.TESTS: lambda dossier: dossier.suite,
    StageName.DESCRIBE: lambda dossier: dossier.statement,
}
"""What a person wants changed when they send a candidate back to a stage."""


async def run_stage(step: Step) -> Verdict:
    """Runs the stage that the candidate is at."""
    try:
        verdict = await STAGES[step.candidate.stage](step)
    except Incomplete as error:
        return Reject(step.dossier, Reason.INCOMPLETE_TREE, str(error))
    except ModelStopped as stopped:
        return Hold(step.dossier, Reason.AWAITS_MODEL, str(stopped))
    if isinstance(verdict, Advance) and (note := _ignored_note(step, verdict.dossier)):
        message = f"rules cannot act on the note {note!r}: set model.name, or retry to go on without it"
        return Hold(verdict.dossier, Reason.AWAITS_MODEL, message)
    return verdict


def _ignored_note(step: Step, made: Dossier) -> str:
    """A person's note, if there is no model to read it and the rules have made just what the person sent back."""
    feedback, part = step.dossier.feedback, _REVISABLE.get(step.candidate.stage)
    if step.agents or not (feedback and feedback.author == PERSON and feedback.is_specific):
        return ""
    return feedback.message if part and part(made) == part(step.dossier) else ""
