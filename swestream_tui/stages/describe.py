"""Stage 5: make the statement from what people wrote about the change, and have the writer improve on it."""

import asyncio
from dataclasses import replace

from swestream_tui.agents import writer
from swestream_tui.checks.reading import parse_change, read_evidence
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import ValidatedChange
from swestream_tui.domain.verdict import Advance, Hold, Verdict
from swestream_tui.stages.step import Step
from swestream_tui.statements.compose import compose
from swestream_tui.store import results


async def run(step: Step) -> Verdict:
    dossier, mirror = step.dossier, step.bench.mirror
    assert dossier.change and dossier.environment and dossier.suite and dossier.validation
    earlier = dossier.statement and replace(dossier.statement, basis=dossier.validation.basis)
    if earlier and earlier.by_person:
        return Advance(replace(dossier, statement=earlier), "kept the statement that a person wrote")

    step.bench.activity.say("making the statement from the history")
    validated = ValidatedChange(step.candidate, dossier.change, dossier.environment, dossier.suite, dossier.validation)
    before = await results.load_run(step.db, dossier.validation.last.before)
    evidence = await asyncio.to_thread(lambda: read_evidence(parse_change(mirror, validated), validated, before))
    draft = await asyncio.to_thread(compose, validated, evidence)
    if not step.agents:
        return Advance(replace(dossier, statement=draft), f"from {draft.origin}")

    if earlier and dossier.feedback:  # The writer revises the text that the feedback is about.
        draft = earlier
    written = await writer.write(step.agents, mirror, validated, draft, evidence, before)
    dossier = replace(dossier, statement=written.statement)
    if not written.sufficient:
        return Hold(dossier, Reason.THIN_STATEMENT, written.summary)
    return Advance(dossier, written.summary)
