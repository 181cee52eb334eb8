"""Following a piece of advice: the edit to the settings, a trial on one candidate, and then the rest."""

import asyncio
import shutil
import tempfile
from functools import partial
from pathlib import Path

from swestream_tui.domain import mending
from swestream_tui.domain.advice import MODEL, RECIPE
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count, digest
from swestream_tui.settings import Settings, load_settings
from swestream_tui.store import advice_trials, attempts, candidates, drafts
from swestream_tui.store.drafts import Draft
from swestream_tui.store.views import advice
from swestream_tui.store.views.advice import Advice
from swestream_tui.ui.documents.base import DocumentLine, Page
from swestream_tui.ui.documents.log import log_line
from swestream_tui.ui.lines import BLANK, Line, line
from swestream_tui.ui.screens.editor import Editable, Editor
from swestream_tui.ui.session import Session

LOG_LINES = 60


async def editor_for(session: Session, chosen: Advice) -> Editor:
    file, ids = session.workspace.settings_file, await advice.candidates_of(session.slow, chosen)
    if not (ids and chosen.setting):
        raise InputError(f"No setting mends that: {chosen.action}." if ids else "Those have been retried already.")
    try:
        stored = file.read_text(encoding="utf-8-sig") if file.exists() else ""
    except (OSError, UnicodeDecodeError) as error:
        raise InputError(f"Cannot read {file}: {error}.") from error
    name = f"{chosen.repo} {chosen.cause} {digest(stored)}"  # A draft of an older file would undo later edits.
    text, at_line = _proposed(stored, chosen, session.settings)

    async def save(new: str) -> None:
        await asyncio.to_thread(_write, file, new)
        await _try(session, chosen, ids[0])

    keep = partial(drafts.keep, session.db, Draft.SETTINGS, name)
    subject = Editable(file.name, file.name, stored, "save and try on one", _checked, keep, save)
    draft = await drafts.get(session.db, Draft.SETTINGS, name)
    return Editor(subject, draft or text, at_line, await _evidence(session, chosen, ids[0]))


async def _try(session: Session, chosen: Advice, candidate_id: str) -> None:
    """An engine takes up a recipe as it runs, and any other setting only as it starts."""
    if session.alive and chosen.setting != RECIPE:
        if not session.engine.running:
            session.say(f"Saved. Restart the run in process {session.pulse.status.pid} to use it; t then retries.")
            return
        await asyncio.to_thread(session.engine.stop)
    await advice_trials.begin(session.db, candidate_id, chosen)
    session.start_engine()
    session.say(f"Saved. Trying it on {candidate_id}; if that works, the rest are retried.")


def _proposed(stored: str, chosen: Advice, settings: Settings) -> tuple[str, int]:
    if chosen.setting == RECIPE:
        return mending.with_recipe(stored, chosen.repo, chosen.cause)
    section, _, name = chosen.setting.partition(".")
    if section == MODEL:
        model = {"name": settings.model.name or "", "base_url": settings.model.base_url or ""}
        return mending.with_settings(stored, section, model)
    now = settings.model_dump(by_alias=True)[section][name]
    doubled = f"{2 * now / 2**30:g}GiB" if section == "sandbox" else 2 * now
    return mending.with_settings(stored, section, {name: doubled})


async def _evidence(session: Session, chosen: Advice, candidate_id: str) -> Page:
    db, candidate = session.db, await candidates.get(session.db, candidate_id)
    rows: list[DocumentLine | Line] = [
        DocumentLine(
            line((f"{count(chosen.total, 'candidate')} of {chosen.repo}: {chosen.cause}", "bold")), fill="band"
        ),
        line((f"To win them back, {chosen.action}.", "teal")),
        BLANK,
        line((candidate.id, "bold"), "  ", candidate.reason),
    ]
    logged = [(each, await attempts.log_length(db, each.id)) for each in await attempts.history(db, candidate_id)]
    for attempt, length in [pair for pair in logged if pair[1]][::-1][:2]:
        rows += [BLANK, DocumentLine(line((f"The end of its log at {attempt.stage}", "bold")), fill="band")]
        rows += map(log_line, await attempts.log_lines(db, attempt.id, max(length - LOG_LINES, 0), LOG_LINES))
    return Page(rows)


def _checked(text: str) -> list[Line]:
    try:
        _validate(text)
    except InputError as error:
        return [line(("✗ ", "bad"), str(error))]
    return [line(("✓ these settings can be read", "ok"))]


def _validate(text: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "swestream.toml")
        file.write_text(text, encoding="utf-8")
        try:
            load_settings(file, environ={})
        except InputError as error:
            raise InputError(str(error).replace(f"{folder}/", "")) from None


def _write(file: Path, text: str) -> None:
    """A running engine never sees half of it, nor settings that cannot be read."""
    _validate(text)
    file = file.resolve()
    partly = file.with_name(f".{file.name}.new")
    try:
        partly.write_text(text, encoding="utf-8")
        if file.exists():
            shutil.copymode(file, partly)
        partly.replace(file)
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}.") from error
