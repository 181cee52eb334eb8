"""The evidence that comes from reading a change, with no sandbox."""

import asyncio
from dataclasses import replace

from swestream_tui.analysis.needs import find_needs
from swestream_tui.analysis.study import ParsedChange
from swestream_tui.checks.leaks import find_secrets
from swestream_tui.checks.sufficiency import find_subjects
from swestream_tui.domain.evidence import Evidence
from swestream_tui.stages.step import Step


async def read(step: Step) -> tuple[ParsedChange, Evidence]:
    """The dossier's evidence, with its needs, secrets and subjects as they are now."""
    candidate, parts = step.candidate, step.dossier

    def reading() -> tuple[ParsedChange, Evidence]:
        assert parts.change and parts.environment and parts.suite and parts.validation
        mirror, lists = step.services.mirror(candidate.repo), parts.validation.lists
        study = ParsedChange(
            mirror, candidate.base_commit, candidate.merge_commit, parts.change, parts.suite.generated_patch
        )
        needs = tuple(find_needs(study, lists, parts.validation.last.before, parts.environment.new_dependencies))
        secrets, subjects = find_secrets(study, lists, needs), find_subjects(study, lists)
        return study, replace(parts.evidence or Evidence(), needs=needs, secrets=secrets, subjects=subjects)

    return await asyncio.to_thread(reading)
