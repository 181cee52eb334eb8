"""Explaining a rejection where the fix edits a protected file, so that the grader undoes part of it."""

import re

from swestream_tui.domain.change import Change, Role
from swestream_tui.domain.recipe import TestPlan


def restored_note(change: Change, plan: TestPlan) -> str:
    """What to add to the reason why a fix's own tests do not pass. Empty if the grader leaves the whole fix alone."""
    fixed = (file.path for file in change.files if file.role not in (Role.TEST, Role.DOCS))
    if restored := [path for path in fixed if any(re.search(pattern, path) for pattern in plan.protected)]:
        return f"; the fix changes {restored[0]}, which the grader puts back because it can steer the test runner"
    return ""
