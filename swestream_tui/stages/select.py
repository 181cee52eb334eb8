"""Stage 1: split the change into fix and tests, and apply the selection rules."""

import asyncio
from dataclasses import replace

from swestream_tui.agents.judge import judge
from swestream_tui.domain.change import Role
from swestream_tui.domain.text import count
from swestream_tui.domain.verdict import Advance, Reject, Verdict
from swestream_tui.sources.rules import refusal
from swestream_tui.stages.step import Step
from swestream_tui.workers import compute


async def run(step: Step) -> Verdict:
    mirror, candidate, dossier = step.bench.mirror, step.candidate, step.dossier
    step.bench.activity.say("splitting the fix from the tests")
    change = await compute(mirror.change, candidate)
    if refused := await compute(refusal, mirror, candidate, change, step.settings):
        return Reject(dossier, *refused)
    change = replace(change, passages=dossier.discussion + change.passages)
    # Whoever lists a published row has judged it already.
    if step.agents and await asyncio.to_thread(mirror.given_tests, candidate) is None:
        return await judge(step.agents, mirror, dossier, change)
    sources = len(change.paths(Role.SOURCE))
    tests = sum(file.role is Role.TEST or file.holds_tests for file in change.files)
    return Advance(replace(dossier, change=change), f"{count(sources, 'source file')}, {count(tests, 'test file')}")
