"""Stage 5: make the statement from people's words and examples that were run, and have the writer improve on it."""

from dataclasses import replace

from swestream_tui.agents import writer
from swestream_tui.domain.behaviour import NOT_TOLD
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Dossier, Task, ValidatedChange, Validation
from swestream_tui.domain.verdict import Advance, Hold, Verdict
from swestream_tui.stages.step import Step
from swestream_tui.statements.compose import compose, with_statement
from swestream_tui.statements.gathering import gather
from swestream_tui.store import results


async def run(step: Step) -> Verdict:
    dossier, earlier = step.dossier, step.dossier.statement
    assert dossier.change and dossier.environment and dossier.suite and dossier.validation
    is_persons = earlier is not None and earlier.by_person
    validation = dossier.validation if is_persons else _with_untold_tests(dossier.validation)
    validated = ValidatedChange(step.candidate, dossier.change, dossier.environment, dossier.suite, validation)
    step.bench.activity.say("making the statement")
    before = await results.load_run(step.db, validation.last.before)
    material = await gather(step.bench, validated, before)
    if earlier and is_persons:
        return Advance(_into(dossier, with_statement(material, earlier)), "kept the statement that a person wrote")

    task = compose(material)
    if not step.agents:
        return Advance(_into(dossier, task), f"from {task.statement.origin}")

    if earlier and dossier.feedback:  # The writer revises the text that the feedback is about.
        task = with_statement(material, earlier)
    written = await writer.write(step.agents, step.bench.mirror, material, task, before)
    dossier = _into(dossier, with_statement(material, written.statement))
    if not written.sufficient:
        return Hold(dossier, Reason.THIN_STATEMENT, written.summary)
    return Advance(dossier, written.summary)


def _with_untold_tests(validation: Validation) -> Validation:
    """Lists again the tests that an earlier statement could not tell of, since the next one may."""
    lists = validation.lists
    dropped = {test: cause for test, cause in lists.dropped.items() if not cause.startswith(NOT_TOLD)}
    f2p = tuple(sorted({*lists.f2p, *(lists.dropped.keys() - dropped.keys())}))
    return (
        replace(validation, lists=replace(lists, f2p=f2p, dropped=dropped)) if dropped != lists.dropped else validation
    )


def _into(dossier: Dossier, task: Task) -> Dossier:
    return replace(dossier, validation=task.validation, statement=task.statement)
