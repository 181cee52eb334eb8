"""Writes the chosen tasks as a bundle."""

import asyncio
import hashlib
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import IO

from swestream_tui.bundle import format, repos
from swestream_tui.bundle.format import BundledTask, IndexEntry, Manifest, encode
from swestream_tui.bundle.reader import sha256_of
from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.events import Record
from swestream_tui.domain.task import Dossier
from swestream_tui.export.files import write_files
from swestream_tui.export.request import ExportRequest
from swestream_tui.sources.git import GitFailed
from swestream_tui.sources.mirror import Mirror
from swestream_tui.store import histories
from swestream_tui.store.histories import History


async def write_bundle(
    folder: Path, catalogue: Catalogue, request: ExportRequest, tasks: AsyncIterator[tuple[FinishedTask, str]]
) -> None:
    """Each task comes with its image's name in a registry, or with its manifest's digest in the folder."""
    with (folder / format.INDEX).open("wb") as file:
        index = _Index(folder, file)
        merges: dict[tuple[str, str], set[str]] = defaultdict(set)
        async for task, image in tasks:
            index.write(format.task_file(task.id), _bundled(task, image, request))
            index.write(format.history_file(task.id), await histories.read(catalogue.db, task.id))
            merges[task.spec.repo, task.location].add(task.spec.merge_commit)
        for name in await catalogue.rejected_by_people():
            index.write(format.history_file(name), _verdict_only(await histories.read(catalogue.db, name)))
        for (repo, location), commits in sorted(merges.items()):
            await asyncio.to_thread(
                _write_repo, index, Mirror(catalogue.workspace.mirror(repo)), repo, location, commits
            )
        for path in sorted((folder / format.IMAGES).rglob("*")):
            if path.is_file():  # Podman has just named each blob by its checksum.
                index.add(str(path.relative_to(folder)), path.name if path.parent.name == "sha256" else sha256_of(path))
    manifest = Manifest(format.VERSION, f"SWE-Stream {version('swestream-tui')}", sha256_of(folder / format.INDEX))
    write_files(folder, {format.MANIFEST: encode(manifest)})


class _Index:
    def __init__(self, folder: Path, file: IO[bytes]) -> None:
        self.folder, self._file = folder, file

    def write(self, name: str, value: object) -> None:
        write_files(self.folder, {name: (content := encode(value))})
        self.add(name, hashlib.sha256(content).hexdigest())

    def add(self, name: str, sha256: str) -> None:
        self._file.write(encode(IndexEntry(name, (self.folder / name).stat().st_size, sha256)))


def _bundled(task: FinishedTask, image: str, request: ExportRequest) -> BundledTask:
    bundled = BundledTask(task.spec, asdict(task.about))
    if request.push:
        return replace(bundled, image_reference=image)
    return bundled if request.no_images else replace(bundled, image_manifest=image)


def _verdict_only(history: History) -> History:
    """A rejection travels so that the task is withdrawn elsewhere too. The task itself stays here."""
    candidate = replace(history.record.candidate, stage=StageName.SELECT, validated=False)
    return History(Record(candidate, Dossier()), history.fingerprint, decisions=history.decisions)


def _write_repo(index: _Index, mirror: Mirror, repo: str, location: str, merges: set[str]) -> None:
    (pack := index.folder / format.repo_file(repo, "pack")).parent.mkdir(parents=True, exist_ok=True)
    try:
        index.write(format.repo_file(repo, "json"), repos.pack(mirror, repo, location, merges, pack))
    except GitFailed as error:
        raise InputError(
            f"The history of {repo} cannot be read: {error}. Give its source to `swestream run`."
        ) from error
    index.add(format.repo_file(repo, "pack"), sha256_of(pack))
