"""Writes the chosen tasks or their rollouts in one format."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import assert_never

from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.rollout import Rollout
from swestream_tui.export.bundle import write_bundle
from swestream_tui.export.card import Card
from swestream_tui.export.files import write_files
from swestream_tui.export.harbor import harbor_files
from swestream_tui.export.images import ImageNames
from swestream_tui.export.request import ExportRequest, Format, Summary
from swestream_tui.export.rows import Row, scale_swe_row, swebench_row
from swestream_tui.export.trajectories import inspector_file, sft_row
from swestream_tui.sources.address import safe
from swestream_tui.sources.mirror import Incomplete, Mirror
from swestream_tui.store import rollouts

_SURROGATE = re.compile("[\ud800-\udfff]")


async def _write_lines(path: Path, rows: AsyncIterator[Row]) -> None:
    with path.open("w") as file:
        async for row in rows:
            file.write(_line(row))


def _line(row: Row) -> str:
    """It is ASCII, since the SWE-bench harness ends a line at U+2028. Arrow refuses half of a surrogate pair."""
    if "\\ud" in (line := json.dumps(row)):
        line = json.dumps(json.loads(_SURROGATE.sub("\ufffd", json.dumps(row, ensure_ascii=False))))
    return line + "\n"


class Writer:
    def __init__(
        self,
        catalogue: Catalogue,
        request: ExportRequest,
        summary: Summary,
        images: ImageNames,
        on_task: Callable[[FinishedTask], None],
    ) -> None:
        self.card, self._on_task = Card(request, catalogue.settings), on_task
        self._catalogue, self._request, self._summary, self._images = catalogue, request, summary, images
        self._db, self._left_out = catalogue.db, catalogue.left_out

    async def write(self, path: Path) -> None:
        """Fills an existing folder, or a file. Rows are JSON lines here, even if they are to become Parquet."""
        match self._request.format:
            case Format.SWEBENCH | Format.HUB:
                await _write_lines(path, self._rows(swebench_row))
            case Format.SCALE_SWE:
                await _write_lines(path, self._rows(scale_swe_row))
            case Format.SFT:
                await _write_lines(path, self._sft())
            case Format.HARBOR:
                await self._harbor(path)
            case Format.TRAJECTORIES:
                await self._trajectories(path)
            case Format.BUNDLE:
                await write_bundle(path, self._catalogue, self._request, self._tasks())
            case unwritten:
                assert_never(unwritten)

    async def _rows(self, row_of: Callable[[FinishedTask, str], Row]) -> AsyncIterator[Row]:
        archive = {"image_archive": self._request.archive.name} if self._request.archive else {}
        async for task, image in self._tasks():
            yield await asyncio.to_thread(row_of, task, image) | archive

    async def _harbor(self, folder: Path) -> None:
        def write(task: FinishedTask, image: str) -> None:
            testbed = Mirror(self._catalogue.workspace.mirror(task.spec.repo)).testbed(task.spec.base_commit)
            write_files(
                folder / task.id, harbor_files(task, image, testbed, self._catalogue.settings, self._request.online)
            )

        async for task, image in self._tasks():
            try:
                await asyncio.to_thread(write, task, image)
            except Incomplete as error:
                raise InputError(f"{task.id} cannot be exported: {error}.") from error

    async def _sft(self) -> AsyncIterator[Row]:
        most, everything = self._request.max_tokens, self._request.include_failed
        async for task, rollout in self._rollouts():
            if not (rollout.resolved or everything):
                continue
            messages = await rollouts.messages(self._db, rollout.id)
            if await self._catalogue.in_benchmark(task.spec):
                self._left_out["from a benchmark's repository"].append(task.id)
            elif len(messages) < 3 or (rollout.ending != "answered" and not everything):
                self._left_out["that a limit cut short"].append(task.id)
            elif (row := sft_row(task, rollout, messages))["tokens"] > most:
                self._left_out[f"longer than {most:,} tokens"].append(task.id)
            else:
                self._count(task, rollout.model)
                yield row

    async def _trajectories(self, folder: Path) -> None:
        async for task, rollout in self._rollouts():
            messages, patch = await rollouts.messages(self._db, rollout.id), await rollouts.patch(self._db, rollout.id)
            name = f"{task.id}/{safe(rollout.model)}-{rollout.id}.traj.json"
            write_files(folder, {name: json.dumps(inspector_file(rollout, messages, patch), indent=1)})
            self._count(task, rollout.model)

    async def _tasks(self) -> AsyncIterator[tuple[FinishedTask, str]]:
        """Each task to write, with the name of its image."""
        async for task in self._catalogue.tasks():
            image = self._images.of(task.spec)
            if image is None:
                self._left_out["whose image was not ready"].append(task.id)
                continue
            self._count(task)
            self._on_task(task)
            yield task, image

    async def _rollouts(self) -> AsyncIterator[tuple[FinishedTask, Rollout]]:
        async for task in self._catalogue.tasks():
            for rollout in await self._catalogue.rollouts(task.spec):
                if rollout.finished and self._request.model in ("", rollout.model):
                    yield task, rollout
        for cause, names in list(self._left_out.items()):  # A task with no rollout is no loss to this export.
            self._left_out[cause] = [name for name in names if await rollouts.of_candidate(self._db, name)]
            if not self._left_out[cause]:
                del self._left_out[cause]

    def _count(self, task: FinishedTask, solver: str = "") -> None:
        self.card.add(task, solver)
        self._summary.written += 1
        self._summary.held += task.held
