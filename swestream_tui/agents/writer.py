"""The statement writer. It polishes an issue without seeing the fix, or writes from the validated behaviour."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field

from swestream_tui.agents.excerpts import fix_in_context, listed, passages, readable
from swestream_tui.agents.runner import AgentRunner, ShortText
from swestream_tui.checks import sufficiency
from swestream_tui.checks.fairness import gives
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.task import Statement, ValidatedChange
from swestream_tui.domain.text import plain
from swestream_tui.settings.model import AgentRole
from swestream_tui.sources.mirror import Mirror
from swestream_tui.statements.compose import with_interface


class Draft(BaseModel):
    reason: ShortText = Field(
        description="One sentence on why you keep, rewrite or give up. The solver does not see it."
    )
    action: Literal["keep", "rewrite", "insufficient"]
    statement: str = Field("", description="With rewrite: the whole statement.")


@dataclass(frozen=True)
class Written:
    """What the writer made of a draft."""

    statement: Statement
    summary: str
    sufficient: bool = True


async def write(
    agents: AgentRunner, mirror: Mirror, validated: ValidatedChange, draft: Statement, known: Evidence, before: TestRun
) -> Written:
    """Has the writer keep, polish or replace a draft. `before` is a run of the tests before the fix."""
    change, feedback = validated.change, agents.complaint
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
        "fix": await fix_in_context(mirror, validated),
        "tests": readable(validated.test_patch),
        "f2p": listed(validated.validation.lists.f2p),
        "output": before.output,
        "may_keep": enough and not feedback,
        "required": "\n".join(need.line for need in known.needs if need.public),
        "feedback": feedback,
    }
    answer, _ = await agents.ask(AgentRole.WRITER, values, Draft, check)
    model = agents.model(AgentRole.WRITER)
    if answer.action == "insufficient":
        return Written(draft, f"the writer found too little evidence: {answer.reason}", sufficient=False)
    if answer.action == "keep":
        return Written(draft, f"from {draft.origin}, kept by {model}")
    text = plain(answer.statement).strip()
    text = with_interface(text, [need for need in known.needs if not gives(text, need)])
    statement = replace(draft, text=text, author=model)
    if polish:
        return Written(statement, f"from the issue, polished by {model}")
    statement = replace(statement, origin="written", original=False)
    return Written(statement, f"written by {model}")
