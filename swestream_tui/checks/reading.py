"""The evidence that comes from reading a change, with no sandbox."""

from dataclasses import replace

from swestream_tui.analysis.needs import find_needs
from swestream_tui.analysis.parsed_change import ParsedChange
from swestream_tui.checks.leaks import find_secrets
from swestream_tui.checks.sufficiency import find_subjects
from swestream_tui.domain.evidence import Evidence
from swestream_tui.domain.outcome import TestRun
from swestream_tui.domain.task import ValidatedChange
from swestream_tui.sources.mirror import Mirror


def parse_change(mirror: Mirror, validated: ValidatedChange) -> ParsedChange:
    """Reads and parses the changed files. It blocks, like `read_evidence`."""
    base, merge = validated.candidate.base_commit, validated.candidate.merge_commit
    return ParsedChange(mirror, base, merge, validated.change, validated.suite.generated_patch)


def read_evidence(
    parsed: ParsedChange, validated: ValidatedChange, before: TestRun, earlier: Evidence | None = None
) -> Evidence:
    """What a statement must give, must not give, and should be about. `before` is a run before the fix.

    Whatever `earlier` holds that was measured by running is kept.
    """
    lists = validated.validation.lists
    needs = tuple(find_needs(parsed, lists, before, validated.environment.new_dependencies))
    secrets, subjects = find_secrets(parsed, lists, needs), find_subjects(parsed, lists)
    return replace(earlier or Evidence(), needs=needs, secrets=secrets, subjects=subjects)
