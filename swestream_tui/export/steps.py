"""An export's steps in order: check what is asked, ship the images, then write from one snapshot."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from swestream_tui.bundle.layout import SavedImages
from swestream_tui.catalogue.changes import ChangedTasks
from swestream_tui.catalogue.tasks import Catalogue, LeftOut
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count
from swestream_tui.export import images
from swestream_tui.export.files import staged, target_of
from swestream_tui.export.releases import Ledger, copy_rows, earlier_release
from swestream_tui.export.request import ExportRequest, Format, Summary, some
from swestream_tui.export.writer import Writer
from swestream_tui.settings import Settings
from swestream_tui.store import rollouts
from swestream_tui.store.database import Database, open_database
from swestream_tui.store.releases import Release
from swestream_tui.workspace import Workspace

Say = Callable[[str], None]


async def run_export(workspace: Workspace, settings: Settings, request: ExportRequest, say: Say) -> Summary:
    output = target_of(request.output, workspace, request.format.is_folder)
    archive = request.archive and target_of(request.archive, workspace)
    if archive and archive.is_relative_to(output):
        raise InputError(f"The archive cannot be at {archive}, which the export replaces. Put it beside {output.name}.")
    async with open_database(workspace.database) as db:
        earlier = await earlier_release(db, request)
        if earlier and request.is_kept_whole:
            return await _write_again(db, request, earlier, output)
        catalogue = Catalogue(db, workspace, settings, request.filters)
        if request.changed_since:
            catalogue = ChangedTasks(db, workspace, settings, request.filters, release=request.changed_since)
        await catalogue.check()
        if request.model and request.model not in (solvers := await rollouts.solvers(db)):
            raise InputError(f"No rollout is by {request.model!r}. The solvers are: {', '.join(solvers) or 'none'}.")
        summary = Summary(output, "task" if request.format.holds_tasks else "rollout", left_out=catalogue.left_out)
        with staged(output) as draft:
            if request.format.is_folder:
                draft.mkdir()
            names = await _image_names(catalogue, request, archive or draft, say)
            catalogue.left_out.clear()
            await _write(catalogue, request, summary, names, draft, earlier)
    summary.notes += _notes(request, summary, names)
    return summary


async def _write(
    catalogue: Catalogue,
    request: ExportRequest,
    summary: Summary,
    names: images.ImageNames,
    draft: Path,
    earlier: Release | None,
) -> None:
    with tempfile.TemporaryFile("w+", dir=draft.parent) as notes:
        ledger = Ledger(catalogue, request, notes)
        writer = Writer(catalogue, request, summary, names, ledger.note)
        await catalogue.db.rows("BEGIN")  # From here all reads see one instant, whatever an engine commits meanwhile.
        await writer.write(written := _first_form(request, draft))
        changes = await ledger.changes()
        await catalogue.db.rows("COMMIT")
        card = writer.card.text(summary)
        if earlier:
            await ledger.require_same(earlier)
            card, changes = earlier.card, earlier.changes
        elif request.release:
            await ledger.record(written, card, changes)
    await asyncio.to_thread(_convert, request, written, draft)
    _write_beside(request, draft, summary.output, card, changes)
    if request.changed_since:
        tally = ", ".join(f"{ledger.tally[change]:,} {change}" for change in ("new", "changed", "withdrawn"))
        listed = _beside(request, summary.output, summary.output)[1]
        summary.notes.append(f"Since {request.changed_since}: {tally}. {listed} lists them.")


async def _write_again(db: Database, request: ExportRequest, release: Release, output: Path) -> Summary:
    with staged(output) as draft:
        written = await copy_rows(db, release, lines := _first_form(request, draft))
        await asyncio.to_thread(_convert, request, lines, draft)
        _write_beside(request, draft, output, release.card, release.changes)
    note = f"That is the release {release.name} as it was first written. For the tasks of today, choose another name."
    return Summary(output, written=written, notes=[note])


def _first_form(request: ExportRequest, draft: Path) -> Path:
    """Where an export is written at first. Parquet is made from JSON lines, which go with the draft's folder."""
    return draft.with_name("rows.jsonl") if request.is_parquet else draft


def _convert(request: ExportRequest, lines: Path, draft: Path) -> None:
    if request.is_parquet:
        from swestream_tui.export import parquet  # It needs an extra.

        (parquet.write_hub if request.format is Format.HUB else parquet.write_file)(lines, draft)


def _write_beside(request: ExportRequest, draft: Path, output: Path, card: str, changes: str) -> None:
    card_path, changes_path = _beside(request, draft, output)
    with staged(card_path) as file:
        file.write_text(card, encoding="utf-8")
    if request.changed_since:
        with staged(changes_path) as file:
            file.write_text(changes, encoding="utf-8")


def _beside(request: ExportRequest, folder: Path, file: Path) -> tuple[Path, Path]:
    """Where the card and the list of changes go: inside an export that is a folder, and beside one that is a file."""
    if request.format.is_folder:
        return folder / "README.md", folder / "changes.jsonl"
    stem = file.name.removesuffix(".jsonl")  # A Parquet file keeps its suffix, so both can be side by side.
    return file.with_name(f"{stem}.card.md"), file.with_name(f"{stem}.changes.jsonl")


async def _image_names(catalogue: Catalogue, request: ExportRequest, place: Path, say: Say) -> images.ImageNames:
    """`place` is the archive or the bundle that takes the images, if one does."""
    if request.push:
        return await images.push(catalogue, request.push, say)
    if request.archive:
        return await images.save(catalogue, place, say)
    if request.format is Format.BUNDLE and not request.no_images:
        if request.saved_images:
            return await images.link_in_bundle(catalogue, SavedImages(request.saved_images), place, say)
        return await images.save_in_bundle(catalogue, place, say)
    return await images.keep_local(catalogue, say) if request.format.holds_tasks else images.ImageNames()


def _notes(request: ExportRequest, summary: Summary, names: images.ImageNames) -> Iterator[str]:
    if gone := names.gone:
        yield (
            f"Podman no longer has the image of {count(len(gone), 'task')}: {some(gone)}."
            " `swestream verify`, --push and --save-images build it again."
        )
    if request.format is Format.HARBOR and not (request.push or request.archive):
        yield "The tasks name images on this machine. For another, export with --push or --save-images."
    if not summary.written and not request.format.holds_tasks:
        yield "`swestream rollout` makes trajectories, and sft takes only the resolved ones without --include-failed."
    if LeftOut.HELD in summary.left_out and request.format.holds_tasks:
        yield "--include-held adds the held tasks."
