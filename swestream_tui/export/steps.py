"""An export's steps in order: check what is asked, ship the images, then write from one snapshot."""

from collections.abc import Callable
from pathlib import Path

from swestream_tui.catalogue.tasks import Catalogue, LeftOut
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import count
from swestream_tui.export import images
from swestream_tui.export.files import staged, target_of
from swestream_tui.export.request import ExportRequest, Format, Summary, some
from swestream_tui.export.writer import Writer
from swestream_tui.settings import Settings
from swestream_tui.store import rollouts
from swestream_tui.store.database import open_database
from swestream_tui.workspace import Workspace


async def run_export(
    workspace: Workspace, settings: Settings, request: ExportRequest, say: Callable[[str], None]
) -> Summary:
    output = target_of(request.output, workspace, request.format.is_folder)
    archive = request.archive and target_of(request.archive, workspace)
    if archive and archive.is_relative_to(output):
        raise InputError(f"The archive cannot be at {archive}, which the export replaces. Put it beside {output.name}.")
    async with open_database(workspace.database) as db:
        catalogue = Catalogue(db, workspace, settings, request.filters)
        await catalogue.check()
        if request.model and request.model not in (solvers := await rollouts.plans(db)):
            raise InputError(f"No rollout is by {request.model!r}. The solvers are: {', '.join(solvers) or 'none'}.")
        with staged(output) as draft:
            names = await _image_names(catalogue, request, archive, say)
            catalogue.left_out.clear()
            noun = "task" if request.format.holds_tasks else "rollout"
            summary = Summary(output, noun, left_out=catalogue.left_out)
            writer = Writer(catalogue, request, summary, names)
            await db.rows("BEGIN")  # From here all reads see one instant, whatever an engine commits meanwhile.
            await writer.write(draft)
            await db.rows("COMMIT")
            with staged(draft / "README.md" if request.format.is_folder else card_of(output)) as card:
                card.write_text(writer.card.text(summary), encoding="utf-8")
        if gone := names.gone:
            summary.notes.append(
                f"Podman no longer has the image of {count(len(gone), 'task')}: {some(gone)}."
                " `swestream verify`, --push and --save-images build it again."
            )
    if request.format is Format.HARBOR and not (request.push or archive):
        summary.notes.append("The tasks name images on this machine. For another, export with --push or --save-images.")
    if not summary.written and not request.format.holds_tasks:
        summary.notes.append("`swestream rollout` makes trajectories, and sft takes only the resolved ones.")
    if LeftOut.HELD in summary.left_out and request.format.holds_tasks:
        summary.notes.append("--include-held adds the held tasks.")
    return summary


async def _image_names(
    catalogue: Catalogue, request: ExportRequest, archive: Path | None, say: Callable[[str], None]
) -> images.ImageNames:
    if request.push:
        return await images.push(catalogue, request.push, say)
    if archive:
        return await images.save(catalogue, archive, say)
    return await images.keep_local(catalogue, say) if request.format.holds_tasks else images.ImageNames()


def card_of(output: Path) -> Path:
    return output.with_name(f"{output.name.removesuffix('.jsonl')}.card.md")
