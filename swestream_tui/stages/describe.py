"""Makes the statement from what people wrote about the change, and has the writer improve on it."""

from dataclasses import replace

from swestream_tui.agents import is_aided, writer
from swestream_tui.domain.verdict import Advance, Verdict
from swestream_tui.stages.step import Step
from swestream_tui.statements.compose import compose


async def run(step: Step) -> Verdict:
    step.activity.say("making the statement from the history")
    statement = await compose(step)
    if is_aided(step):
        return await writer.write(step, statement)
    return Advance(replace(step.dossier, statement=statement), f"from {statement.origin}")
