"""A person's own solution, put to a task's grader."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from swestream_tui.domain.errors import InputError, SwestreamError
from swestream_tui.domain.text import digest, size
from swestream_tui.ui.session import Session

if TYPE_CHECKING:
    from swestream_tui.grading.grade import Grade

MOST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class TriedPatch:
    patch: bytes
    summary: str = "it is being graded…"
    grade: "Grade | None" = None


def kept_at(session: Session, candidate_id: str) -> Path:
    """Where the patch that was last written in a shell is kept."""
    name = candidate_id if Path(candidate_id).name == candidate_id else digest(candidate_id)
    return session.workspace.path / "patches" / f"{name}.diff"


def read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            patch = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    if len(patch) > MOST_BYTES:
        raise InputError(f"{path} is larger than a patch may be, which is {size(MOST_BYTES)}.")
    return patch


async def graded(session: Session, candidate_id: str, patch: bytes) -> TriedPatch:
    from swestream_tui.activity import Activity
    from swestream_tui.catalogue.images import ready_task
    from swestream_tui.services import open_services

    try:
        async with open_services(session.workspace, session.settings, session.db) as services:
            grade = await services.runtime.grade(await ready_task(services, candidate_id, Activity()), patch)
    except SwestreamError as error:
        return TriedPatch(patch, f"not graded: {error}")
    return TriedPatch(patch, grade.summary, grade)
