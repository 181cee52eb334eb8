"""`swestream grade`: one solution against one task."""

import json
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from swestream_tui.activity import Activity
from swestream_tui.cli.app import WorkspaceOption, app
from swestream_tui.cli.invocation import Invocation
from swestream_tui.domain.errors import InputError, SwestreamError
from swestream_tui.domain.text import first_few, one_line, size
from swestream_tui.grading import NotApplied
from swestream_tui.grading.grade import Grade
from swestream_tui.store import records
from swestream_tui.store.database import Database

MOST_BYTES = 64 * 2**20
SHOWN_TESTS = 20


class NotGradedCause(StrEnum):
    """The `error` of `grade --json`."""

    PATCH = "bad_patch"
    """The patch is no diff, or does not apply."""
    INPUT = "bad_input"
    """The id, the file or a setting is wrong."""
    SANDBOX = "sandbox"
    """The fault is ours, and grading again may work."""


@app.command(rich_help_panel="Use the tasks")
def grade(
    context: typer.Context,
    candidate_id: Annotated[str, typer.Argument(metavar="ID")],
    patch: Annotated[Path, typer.Option(metavar="FILE", help="A diff against the task's base. `-` reads stdin.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    log: Annotated[bool, typer.Option("--log", help="Print the end of the tests' output too.")] = False,
    workspace: WorkspaceOption = None,
) -> None:
    """Grade a solution in a fresh offline sandbox. Exits 0 if resolved, 1 if not, and 2 if it could not grade."""
    try:
        call, solution = Invocation.of(context, workspace), _read(patch)
        graded = call.with_database(lambda db: _grade(call, db, candidate_id, solution))
    except SwestreamError as error:
        if as_json:
            print(json.dumps({"id": candidate_id, "resolved": None, "error": _cause(error), "message": str(error)}))
        raise InputError(f"Could not grade {candidate_id}: {error}") from error
    if as_json:
        print(json.dumps({"id": candidate_id, "resolved": graded.resolved, **vars(graded)}))
    else:
        if log:
            print(graded.output)
        print("\n".join(_page(graded)))
    raise typer.Exit(0 if graded.resolved else 1)


def _cause(error: SwestreamError) -> NotGradedCause:
    if isinstance(error, NotApplied):
        return NotGradedCause.PATCH
    return NotGradedCause.INPUT if isinstance(error, InputError) else NotGradedCause.SANDBOX


def _read(patch: Path) -> bytes:
    try:
        with sys.stdin.buffer if str(patch) == "-" else patch.expanduser().open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {patch}: {error.strerror}.") from error
    if len(content) > MOST_BYTES:
        raise InputError(f"{patch} is larger than a patch may be, which is {size(MOST_BYTES)}.")
    return content


async def _grade(call: Invocation, db: Database, candidate_id: str, solution: bytes) -> Grade:
    from swestream_tui.catalogue.images import ready_task
    from swestream_tui.services import open_services

    await records.task(db, candidate_id)  # A wrong id needs no Podman to be told so.
    async with open_services(call.workspace, call.settings, db) as services:
        return await services.runtime.grade(await ready_task(services, candidate_id, Activity()), solution)


def _page(graded: Grade) -> list[str]:
    unmet = [f"{outcome:<8} {one_line(test)}" for test, outcome in graded.unmet.items()]
    return [graded.summary, *(f"  {line}" for line in first_few(unmet, SHOWN_TESTS))]
