"""The statement writer. It polishes an issue without seeing the fix, or writes from the validated behaviour."""

import re
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from swestream_tui.agents import Said, complaint, consult, model_of
from swestream_tui.agents.excerpts import fix_in_context, listed, passages, readable
from swestream_tui.checks import sufficiency
from swestream_tui.checks.fairness import gives
from swestream_tui.checks.reading import read
from swestream_tui.domain.task import Statement
from swestream_tui.domain.text import plain
from swestream_tui.domain.verdict import Advance, Hold, Reason
from swestream_tui.settings.model import AgentRole
from swestream_tui.stages.step import Step
from swestream_tui.statements.compose import with_interface


class Draft(BaseModel):
    reason: Said = Field(description="One sentence on why you keep, rewrite or give up. The solver does not see it.")
    action: Literal["keep", "rewrite", "insufficient"]
    statement: str = Field("", description="With rewrite: the whole statement.")


async def write(step: Step, by_rule: Statement) -> Advance | Hold:
    dossier, feedback = step.dossier, complaint(step)
    change, suite, validation = dossier.change, dossier.suite, dossier.validation
    assert change and suite and validation
    draft = replace(dossier.statement, basis=by_rule.basis) if feedback and dossier.statement else by_rule
    _, known = await read(step)
    enough = sufficiency.judge(draft.text, known.subjects, change).passed
    polish = enough and not feedback and draft.origin == "issue"

    async def check(answer: Draft) -> str:
        if answer.action == "keep" and (feedback or not enough):
            return "The draft cannot stay as it is. Answer rewrite or insufficient."
        if answer.action == "rewrite" and not answer.statement.strip():
            return "Give the whole statement in `statement`."
        if stray := re.search(r"</?(think(ing)?|tool_call|data-[0-9a-f]{8})\b", answer.statement):
            return f"The statement holds {stray[0]!r}. Give only what the solver should read."
        return ""

    values = {
        "polish": polish,
        "draft": draft.text if enough or feedback else "",
        "passages": passages(change),
        "fix": await fix_in_context(step),
        "tests": readable(change.test_patch + suite.generated_patch),
        "f2p": listed(validation.lists.f2p),
        "output": validation.last.before.output,
        "may_keep": enough and not feedback,
        "required": "\n".join(need.line for need in known.needs if need.public),
        "feedback": feedback,
    }
    answer, _ = await consult(step, AgentRole.WRITER, values, Draft, check)
    model = model_of(step, AgentRole.WRITER)
    if answer.action == "insufficient":
        message = f"the writer found too little evidence: {answer.reason}"
        return Hold(replace(dossier, statement=draft), Reason.THIN_STATEMENT, message)
    if answer.action == "keep":
        return Advance(replace(dossier, statement=draft), f"from {draft.origin}, kept by {model}")
    text = plain(answer.statement).strip()
    text = with_interface(text, [need for need in known.needs if not gives(text, need)])
    statement = replace(draft, text=text, author=model)
    if polish:
        return Advance(replace(dossier, statement=statement), f"from the issue, polished by {model}")
    statement = replace(statement, origin="written", original=False)
    return Advance(replace(dossier, statement=statement), f"written by {model}")
