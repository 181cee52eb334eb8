"""The dialogs that add sources and export tasks."""

import asyncio
import os
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from swestream_tui.domain.assurance import Assurance
from swestream_tui.domain.candidate import State
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.recipe import PERSON
from swestream_tui.domain.text import count
from swestream_tui.export import ExportRequest, Format, TaskFilters, export
from swestream_tui.store import requests, runs
from swestream_tui.store.views import listing
from swestream_tui.store.views.listing import Query
from swestream_tui.ui.screens.forms import Form, Pick, Text
from swestream_tui.ui.session import Session

MOST_NEWEST = 10**9
ALL, ANY = "all", "any"
BY_YOU = "reviewed by you"
_ASSURANCES = {
    ANY: (),
    BY_YOU: (),
    "reviewed or solved": (Assurance.REVIEWED, Assurance.SOLVED),
    "solved": (Assurance.SOLVED,),
}


def add_sources(session: Session) -> Form:
    async def submit(values: dict[str, str]) -> None:
        limit, warnings = values["limit"].replace(",", ""), list[str]()
        if limit and not (limit.isdecimal() and 0 < int(limit) <= MOST_NEWEST):
            raise InputError(f"The limit must be a whole number from 1 up, or empty, not {values['limit']!r}.")
        specs = await asyncio.to_thread(_specs, session, values["source"], warnings.append)
        await requests.add(session.db, specs, int(limit) if limit else None)
        async with session.db.transaction() as tx:
            for warning in warnings:
                await runs.record(tx, "error", warning)
        session.start_engine()
        skipped = f" Skipped {count(len(warnings), 'bad line')}: see Events." if warnings else ""
        session.say(f"Added {count(len(specs), 'source')}.{skipped}")

    about = "A clone, a git URL, owner/name, a pull request's URL, or a file that lists these or holds SWE-bench rows."
    fields = [Text("source", hint="pallets/click"), Text("limit", hint="the newest N changes; empty for all")]
    return Form("Add sources", about, fields, "add", submit, slow=True)


async def add_sample(session: Session) -> None:
    from swestream_tui.sources.sample import build_sample

    folder = await asyncio.to_thread(build_sample, session.workspace.path / "sample")
    await requests.add(session.db, [str(folder)], None)
    session.start_engine()
    session.say("Added the sample.")


def _specs(session: Session, typed: str, warn: Callable[[str], None]) -> list[str]:
    """Several may be given as in a shell. One path needs no quotes."""
    from swestream_tui.sources.arguments import specs_of

    try:
        arguments = [typed] if os.path.exists(os.path.expanduser(typed)) else shlex.split(typed)
    except ValueError as error:
        raise InputError(f"Cannot read the sources: {str(error).lower()}.") from None
    if not arguments:
        raise InputError("Name a source.")
    return specs_of(arguments, session.settings.github, warn)


def roll_out(session: Session, ids: Sequence[str]) -> Form:
    async def submit(_values: dict[str, str]) -> None:
        from swestream_tui.catalogue.tasks import Catalogue
        from swestream_tui.rollout.orders import enqueue

        queued = await enqueue(Catalogue(session.db, session.workspace, session.settings, TaskFilters(ids=tuple(ids))))
        session.say(f"Queued {count(queued, 'rollout')}." if queued else "No accepted task here has an attempt left.")

    attempts = count(session.settings.rollout.attempts, "attempt")
    about = f"The model tries to solve {count(len(ids), 'task')}, with up to {attempts} at each. That spends tokens."
    return Form("Queue rollouts", about, [], "queue", submit, slow=True)


async def export_tasks(
    session: Session, marked: Sequence[str], listed: Query | None, report: Callable[[str], None]
) -> Form:
    async def submit(values: dict[str, str]) -> None:
        chosen = Format(values["format"])
        output = Path(os.path.expanduser(values["output"] or f"{chosen}{'' if chosen.is_folder else '.jsonl'}"))
        if os.path.lexists(output) and output not in confirmed:
            confirmed.add(output)
            raise InputError(f"{output.absolute()} exists. Press enter again to replace it.")
        ids = scopes[values.get("tasks", ALL)]
        if ids is not None and not ids:
            raise InputError("None of those is a finished task.")
        filters = TaskFilters(
            ids=tuple(ids or ()),
            languages=() if values["language"] == ANY else (values["language"],),
            assurance=_ASSURANCES[values["assurance"]],
            reviewers=(PERSON,) if values["assurance"] == BY_YOU else (),
            include_held=values["held tasks"] == "include",
        )
        summary = await export(session.workspace, session.settings, ExportRequest(chosen, output, filters), form.tell)
        report("\n".join(summary.lines()))

    confirmed: set[Path] = set()
    scopes: dict[str, Sequence[str] | None] = {f"the {len(marked):,} marked": marked} if marked else {}
    if listed:
        found = await listing.ids(session.slow, listed, only_tasks=True)
        scopes[f"the {len(found):,} that the search lists"] = found
    scopes[ALL] = None
    fields: list[Text | Pick] = [
        Pick("format", [each.value for each in Format]),
        Text("output", hint="empty for ./FORMAT.jsonl, or the folder ./FORMAT"),
        Pick("held tasks", ["leave out", "include"]),
        *([Pick("tasks", list(scopes))] if len(scopes) > 1 else []),
        Pick("language", [ANY, *await listing.task_languages(session.slow)]),
        Pick("assurance", list(_ASSURANCES)),
    ]
    about = (
        f"{count(session.pulse.total(State.ACCEPTED), 'task')} accepted, {session.pulse.total(State.HELD):,} held."
        " A task is reviewed once you accept it or write its statement, or a model reads it."
    )
    form = Form("Export", about, fields, "export", submit, slow=True)
    return form
