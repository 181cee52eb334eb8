"""The judge: whether a repository and a change make a task, and whether the split by path is right."""

import asyncio
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, Field

from swestream_tui.agents.excerpts import file_tree, passages, readable
from swestream_tui.agents.runner import AgentRunner, ShortText
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import Change, ChangedFile, Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.task import Dossier
from swestream_tui.domain.verdict import Advance, Reject
from swestream_tui.ecosystems.roles import language_of
from swestream_tui.llm.prompts import load_prompt
from swestream_tui.settings.model import AgentRole
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import lessons

_README = 6000


class Suitability(BaseModel):
    reason: ShortText = Field(description="One or two sentences.")
    suitable: bool


class Judgement(Suitability):
    category: Literal[
        "crash", "wrong_result", "edge_case", "error_handling", "compatibility", "security", "feature", "other"
    ]
    difficulty: Literal["easy", "medium", "hard"]
    move_to_tests: list[str] = Field([], description="Paths in the fix that hold nothing but tests or their data.")
    move_to_fix: list[str] = Field([], description="Paths among the tests with a hunk of product code.")


async def judge(agents: AgentRunner, mirror: Mirror, dossier: Dossier, change: Change) -> Advance | Reject:
    """Judges the repository, once for all its candidates, and then the change."""
    suitable, reason = await _judge_repository(agents, mirror)
    if not suitable:
        return Reject(dossier, Reason.UNSUITABLE, f"the repository is unsuitable: {reason}")

    async def check(answer: Judgement) -> str:
        return _objection(change, answer) if answer.suitable else ""

    values = {
        "title": agents.candidate.title,
        "passages": passages(change),
        "fix": readable(change.fix),
        "tests": readable(change.test_patch),
        "feedback": agents.complaint,
    }
    answer, _ = await agents.ask(AgentRole.JUDGE, values, Judgement, check)
    labels = {"category": answer.category, "difficulty": answer.difficulty, "judge": agents.model(AgentRole.JUDGE)}
    dossier = replace(dossier, change=change, labels=dossier.labels | labels)
    if not answer.suitable:
        return Reject(dossier, Reason.UNSUITABLE, answer.reason)
    return Advance(replace(dossier, change=_moved(change, answer)), answer.reason)


async def _judge_repository(agents: AgentRunner, mirror: Mirror) -> tuple[bool, str]:
    db, repo = agents.db, agents.candidate.repo
    model = f"{agents.model(AgentRole.JUDGE)} {load_prompt('repository', agents.prompt_folder).hash}"
    async with agents.alone("the verdict on its repository"):
        if known := await lessons.repo_verdict(db, repo, model):
            return known
        values = await asyncio.to_thread(_about_repository, mirror, agents.candidate)
        answer, _ = await agents.ask(AgentRole.JUDGE, values, Suitability, prompt_name="repository")
        await lessons.save_repo_verdict(db, repo, model, answer.suitable, answer.reason)
    return answer.suitable, answer.reason


def _about_repository(mirror: Mirror, candidate: Candidate) -> dict[str, str]:
    tree = mirror.snapshot(candidate.merge_commit)
    readme = next((path for path in tree.paths if path.lower().startswith("readme")), "")
    return {"repo": candidate.repo, "readme": tree.read(readme)[:_README], "files": file_tree(tree.paths)}


def _objection(change: Change, answer: Judgement) -> str:
    sides = ((answer.move_to_tests, change.fix, "the fix"), (answer.move_to_fix, change.test_patch, "the tests"))
    for paths, patch, side in sides:
        if strange := set(paths) - {file.path for file in files_of(patch)}:
            return f"{min(strange)!r} is not a file of {side}."
    if answer.move_to_tests and not any(file.role is Role.SOURCE for file in _moved(change, answer).files):
        return "That leaves no source file in the fix. A change with only tests is unsuitable."
    return ""


def _moved(change: Change, answer: Judgement) -> Change:
    """The change with the judge's moves. A moved file goes to one side whole; the others keep their split."""

    def placed(file: ChangedFile) -> ChangedFile:
        if file.path in answer.move_to_fix:
            return replace(file, role=Role.SOURCE if language_of(file.path) else Role.OTHER, holds_tests=False)
        return replace(file, role=Role.TEST, holds_tests=False) if file.path in answer.move_to_tests else file

    # Where a file is in both patches its tests apply first, and the sort keeps that order.
    sections = [(section, section.path not in answer.move_to_fix) for section in files_of(change.test_patch)]
    sections += [(section, section.path in answer.move_to_tests) for section in files_of(change.fix)]
    sections.sort(key=lambda each: each[0].path)
    fix = "".join(section.text for section, is_test in sections if not is_test)
    tests = "".join(section.text for section, is_test in sections if is_test)
    return replace(change, files=tuple(map(placed, change.files)), fix=fix, test_patch=tests)
