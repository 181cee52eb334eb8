"""Writes the chosen entries in one format."""

import asyncio
import json
from collections.abc import AsyncIterator
from dataclasses import replace
from pathlib import Path

from swestream_tui.catalogue.tasks import Catalogue, FinishedTask
from swestream_tui.domain.benchmarks import benchmark_of
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.rollout import Rollout
from swestream_tui.export.card import Card
from swestream_tui.export.files import write_files
from swestream_tui.export.harbor import harbor_files
from swestream_tui.export.images import Names
from swestream_tui.export.request import ExportRequest, Format, Summary
from swestream_tui.export.rows import Row, scale_swe_row, swebench_row
from swestream_tui.export.trajectories import inspector_file, sft_row
from swestream_tui.sources.address import safe
from swestream_tui.sources.mirror import Incomplete, Mirror
from swestream_tui.store import rollouts


class Writer:
    def __init__(self, selection: Catalogue, request: ExportRequest, summary: Summary, shipped: Names | None) -> None:
        self.card = Card(request)
        self.images: dict[str, str] = {}
        """Of the tasks written, by id."""
        self._selection, self._request, self._summary, self._shipped = selection, request, summary, shipped
        self._db, self._left_out = selection.db, selection.left_out

    async def write(self, path: Path) -> None:
        if self._request.format.is_folder:
            path.mkdir()
            await (self._harbor(path) if self._request.format is Format.HARBOR else self._trajectories(path))
            return
        with path.open("w") as file:
            async for row in self._sft() if self._request.format is Format.SFT else self._rows():
                file.write(json.dumps(row) + "\n")  # ASCII, since the SWE-bench harness ends a line at U+2028.

    async def _rows(self) -> AsyncIterator[Row]:
        row_of = swebench_row if self._request.format is Format.SWEBENCH else scale_swe_row
        archive = {"image_archive": self._request.archive.name} if self._request.archive else {}
        async for entry in self._tasks():
            yield await asyncio.to_thread(row_of, entry) | archive

    async def _harbor(self, folder: Path) -> None:
        def write(entry: FinishedTask) -> None:
            candidate = entry.task.candidate
            testbed = Mirror(self._selection.workspace.mirror(candidate.repo)).testbed(candidate.base_commit)
            write_files(
                folder / entry.id, harbor_files(entry, testbed, self._selection.settings, self._request.offline)
            )

        async for entry in self._tasks():
            try:
                await asyncio.to_thread(write, entry)
            except Incomplete as error:
                raise InputError(f"{entry.id} cannot be exported: {error}.") from error

    async def _sft(self) -> AsyncIterator[Row]:
        most = self._request.max_tokens
        async for entry, rollout in self._rollouts():
            if not rollout.resolved:
                continue
            if benchmark_of(entry.task.candidate.repo):
                self._left_out["from a benchmark's repository"].append(entry.id)
            elif rollout.ending != "answered":
                self._left_out["that a limit cut short"].append(entry.id)
            elif (row := sft_row(entry, rollout, await rollouts.messages(self._db, rollout.id)))["tokens"] > most:
                self._left_out[f"longer than {most:,} tokens"].append(entry.id)
            else:
                self._count(entry, rollout.model)
                yield row

    async def _trajectories(self, folder: Path) -> None:
        async for entry, rollout in self._rollouts():
            messages, patch = await rollouts.messages(self._db, rollout.id), await rollouts.patch(self._db, rollout.id)
            name = f"{entry.id}/{safe(rollout.model)}-{rollout.id}.traj.json"
            write_files(folder, {name: json.dumps(inspector_file(rollout, messages, patch), indent=1)})
            self._count(entry, rollout.model)

    async def _tasks(self) -> AsyncIterator[FinishedTask]:
        async for entry in self._selection.entries():
            image = entry.image if self._shipped is None else self._shipped.get((entry.id, entry.image))
            if image is None:
                self._left_out["whose image was not ready"].append(entry.id)
                continue
            self.images[entry.id] = image
            self._count(entry)
            yield replace(entry, image=image)

    async def _rollouts(self) -> AsyncIterator[tuple[FinishedTask, Rollout]]:
        async for entry in self._selection.entries():
            for rollout in await self._selection.rollouts(entry):
                if rollout.finished and self._request.model in ("", rollout.model):
                    yield entry, rollout
        for cause, names in list(self._left_out.items()):  # A task with no rollout is no loss to this export.
            self._left_out[cause] = [name for name in names if await rollouts.of_candidate(self._db, name)]
            if not self._left_out[cause]:
                del self._left_out[cause]

    def _count(self, entry: FinishedTask, solver: str = "") -> None:
        self.card.add(entry, solver)
        self._summary.written += 1
        self._summary.held += entry.held
