"""Splits the change into fix and tests, and applies the selection rules."""

import asyncio
from dataclasses import replace

from swestream_tui.agents import is_aided, judge
from swestream_tui.domain.change import Role
from swestream_tui.domain.text import count
from swestream_tui.domain.verdict import Advance, Reject, Verdict
from swestream_tui.sources.rules import refusal
from swestream_tui.stages.step import Step


async def run(step: Step) -> Verdict:
    step.activity.say("splitting the fix from the tests")
    mirror = step.services.mirror(step.candidate.repo)
    change = await asyncio.to_thread(mirror.change, step.candidate)
    if refused := await asyncio.to_thread(refusal, mirror, step.candidate, change, step.settings):
        return Reject(step.dossier, *refused)
    change = replace(change, passages=step.dossier.discussion + change.passages)
    # Whoever lists a published row has judged it already.
    if is_aided(step) and await asyncio.to_thread(mirror.given_tests, step.candidate) is None:
        return await judge.judge(step, change)
    sources, tests = len(change.paths(Role.SOURCE)), len(change.paths(Role.TEST))
    return Advance(
        replace(step.dossier, change=change), f"{count(sources, 'source file')}, {count(tests, 'test file')}"
    )
