"""The statement writer. It polishes an issue without seeing the fix, or writes from the validated behaviour."""

import re
from dataclasses import dataclass, replace
from typing import Literal

from pydantic import BaseModel, Field

from swestream_tui.agents.excerpts import fix_in_context, listed, passages, readable
from swestream_tui.agents.runner import AgentRunner, ShortText
from swestream_tui.checks import sufficiency
from swestream_tui.checks.coverage import untold
from swestream_tui.checks.fairness import gives
from swestream_tui.domain.change import PassageKind
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.task import Statement, Task
from swestream_tui.domain.text import plain, squeezed
from swestream_tui.settings.model import AgentRole
from swestream_tui.sources.mirror import Mirror
from swestream_tui.statements import examples
from swestream_tui.statements.compose import EXAMPLES, Material, with_examples, with_interface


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


async def write(agents: AgentRunner, mirror: Mirror, material: Material, task: Task, before: TestRun) -> Written:
    """Has the writer keep, polish or replace a task's statement. `before` is a run of the tests before the fix.

    The examples that were run stay in the text, whatever it writes.
    """
    draft, known, change, feedback = task.statement, material.evidence, task.change, agents.complaint
    enough = sufficiency.judge(draft.text, known.subjects, change, draft.behaviours).passed and not any(untold(task))
    enough = enough and draft.origin != EXAMPLES  # Examples alone do not say what the general rule is.
    polish = enough and not feedback and draft.origin == "issue"
    groups = () if polish else material.behaviours.groups
    issues = [passage.text for passage in change.passages if passage.kind is PassageKind.ISSUE and passage.original]

    async def check(answer: Draft) -> str:
        if answer.action == "keep" and (feedback or not enough):
            return "The draft cannot stay as it is. Answer rewrite or insufficient."
        if answer.action == "rewrite" and not answer.statement.strip():
            return "Give the whole statement in `statement`."
        if stray := re.search(r"</?(think(ing)?|tool_call|data-[0-9a-f]{8})\b", answer.statement):
            return f"The statement holds {stray[0]!r}. Give only what the solver should read."
        if groups and _unrun_code(answer.statement, [examples.section(groups), *issues]):
            return "The statement holds a block of code that was not run. Leave it out: the examples are added for you."
        return ""

    values = {
        "polish": polish,
        "draft": draft.text if enough or feedback else "",
        "passages": passages(change),
        "fix": await fix_in_context(mirror, task),
        "tests": readable(task.test_patch),
        "f2p": listed(task.validation.lists.f2p),
        "output": before.output,
        "examples": examples.section(groups),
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
    text = with_examples(plain(answer.statement).strip(), groups, draft.text)
    text = with_interface(text, [need for need in known.needs if not gives(text, need)])
    statement = replace(draft, text=text, author=model)
    if polish:
        return Written(statement, f"from the issue, polished by {model}")
    statement = replace(statement, origin="written", original=False)
    return Written(statement, f"written by {model}")


def _unrun_code(statement: str, sources: list[str]) -> bool:
    """Whether the statement has a block of code that none of these texts has."""
    blocks = re.findall(r"(?ms)^(`{3,})[^\n]*\n(.*?)^\1", statement)
    return any(squeezed(block) not in squeezed("".join(sources)) for _, block in blocks)
