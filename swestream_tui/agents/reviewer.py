"""The reviewer. It sees only tasks that have passed every mechanical check, so it can overrule none."""

from typing import Literal

from pydantic import BaseModel, Field

from swestream_tui.agents.excerpts import fix_in_context, listed, readable
from swestream_tui.agents.runner import AgentRunner, ShortText
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.review import Finding
from swestream_tui.domain.task import Task
from swestream_tui.settings.model import AgentRole
from swestream_tui.sources.mirror import Mirror

_DECISIVE = frozenset({"statement", "fix", "tests", "test command"})
"""A reviewer that has not seen these whole cannot approve."""
_DECOY = "The lighthouse timetable prints Tuesday's tides upside down. It should print them the right way up."
"""No task is about this. A model that approves of everything gives itself away on it, at no further call."""


class Answer(BaseModel):
    reason: ShortText
    verdict: Literal["pass", "fail", "unsure"]
    quote: str = Field("", description="With fail: the line at fault, copied exactly.")
    stage: Literal["describe", "tests", "environment", "select"] = Field("describe", description="With fail.")


class Opinion(BaseModel):
    aligned: Answer
    sufficient: Answer
    no_leak: Answer
    tests_sound: Answer
    right_failure: Answer
    second_statement: Literal["pass", "fail"] = Field(description="Does the fix solve the second statement too?")


async def review(agents: AgentRunner, mirror: Mirror, task: Task, before: TestRun) -> list[Finding]:
    """The reviewer's findings. One that fails and names no stage is a doubt, for a person to settle."""
    runner, lists = task.suite.runner, task.validation.lists
    values = {
        "statement": task.statement.text,
        "fix": await fix_in_context(mirror, task),
        "tests": readable(task.test_patch),
        "written": next((file.path for file in files_of(task.suite.generated_patch)), ""),
        "command": f"{runner.command}\n\n{runner.reader}" if runner and runner.command else "",
        "f2p": listed(lists.f2p),
        "p2p": len(lists.p2p),
        "output": before.output,
        "decoy": _DECOY,
        "note": agents.complaint,
    }
    opinion, conversation = await agents.ask(AgentRole.REVIEWER, values, Opinion)
    model = agents.model(AgentRole.REVIEWER)
    if opinion.second_statement == "pass":
        message = f"the reviewer ({model}) seems too weak: it approved a statement that has nothing to do with the fix"
        return [Finding("attentive", False, message, author=model)]
    findings = [_finding(name, check, task, model) for name, check in opinion if isinstance(check, Answer)]
    if cut := sorted(conversation.cut & _DECISIVE):
        message = f"the reviewer's context could not hold all of the {' and '.join(cut)}"
        findings.append(Finding("read_whole", False, message, author=model))
    return findings


def _finding(name: str, check: Answer, task: Task, model: str) -> Finding:
    stage = StageName(check.stage) if check.verdict == "fail" else None
    return Finding(name, check.verdict == "pass", check.reason, stage, *_cited(check.quote, task), author=model)


def _cited(quote: str, task: Task) -> tuple[str, tuple[int, ...]]:
    wanted = quote.strip().partition("\n")[0].strip()
    for part, text in {"statement": task.statement.text, "tests": task.test_patch, "fix": task.change.fix}.items():
        if wanted and wanted in text:
            return part, (text.count("\n", 0, text.index(wanted)) + 1,)
    return "", ()
