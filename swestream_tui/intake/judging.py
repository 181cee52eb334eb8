"""Applying the selection rules so that one unreadable change does not stop the others."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

from swestream_tui.domain.errors import Fatal, Trouble
from swestream_tui.domain.found import Found
from swestream_tui.sources.history import Landing
from swestream_tui.sources.selection import Selector

_LATEST = datetime(9000, 1, 1, tzinfo=UTC).timestamp()
"""Dates end with the year 9999, and the stages look ahead from a change's date."""


def judge_each(selector: Selector, landings: Sequence[Landing]) -> tuple[list[Found], dict[str, str], Selector]:
    """The judged changes, the cause for each commit that had to be left out, and the selector to go on with.

    In a worker process, that is a copy of the given one.
    """
    unreadable = {
        landing.head.sha: f"its date ({landing.head.committed_at} seconds since 1970) is out of range"
        for landing in landings
        if landing.head.committed_at > _LATEST
    }
    dated = [landing for landing in landings if landing.head.sha not in unreadable]
    undone = dict(selector.undone)
    with suppress(Exception):
        return selector.judge(dated), unreadable, selector
    selector.undone = undone
    judged: list[Found] = []
    errors: list[Exception] = []
    for landing in dated:
        try:
            judged += selector.judge([landing])
        except (Fatal, OSError):
            raise
        except Exception as error:
            errors.append(error)
            unreadable[landing.head.sha] = f"reading it failed ({type(error).__name__}: {error})"
    if not judged and errors and isinstance(errors[0], Trouble):  # Git fails on all of them, so the fault is ours.
        raise errors[0]
    return judged, unreadable, selector
