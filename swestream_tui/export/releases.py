"""Recording an export as a release, writing one again, and listing the changes since one."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO

from swestream_tui.catalogue.changes import changed_fields, digests_of, withdrawn
from swestream_tui.catalogue.finished import FinishedTask
from swestream_tui.catalogue.tasks import Catalogue
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.text import digest
from swestream_tui.export.request import ExportRequest
from swestream_tui.store import releases
from swestream_tui.store.database import Database
from swestream_tui.store.releases import Digests, Release


async def earlier_release(db: Database, request: ExportRequest) -> Release | None:
    """The release that this export is to write again, if its name is taken. Refuses names that cannot be meant."""
    if request.changed_since and request.changed_since not in (known := await releases.names(db)):
        raise InputError(f"No release is called {request.changed_since!r}. There are: {', '.join(known) or 'none'}.")
    release = await releases.get(db, request.release)
    if release and release.terms != _terms(request):
        raise InputError(
            f"The release {release.name} exists, and was made with other options: {release.terms}."
            " Give those to write it again, or choose another name."
        )
    return release


async def copy_rows(db: Database, release: Release, path: Path) -> int:
    """Writes a release's rows as they were, and returns how many there are."""
    written = 0
    with path.open("wb") as file:
        async for row in releases.rows(db, release.name):
            file.write(row)
            written += 1
    return written


class Ledger:
    """Notes each task that an export writes. The notes go to a file, since there may be very many."""

    def __init__(self, catalogue: Catalogue, request: ExportRequest, file: IO[str]) -> None:
        self._catalogue, self._db, self._request, self._file = catalogue, catalogue.db, request, file
        self._withdrawn: dict[str, str] = {}
        self.tally: Counter[str] = Counter()

    def note(self, task: FinishedTask) -> None:
        if self._request.release or self._request.changed_since:
            print(
                json.dumps([task.id, digests_of(task), digest(asdict(task.spec), asdict(task.about))]), file=self._file
            )

    async def changes(self) -> str:
        """One line of JSON for each task that is new, changed or withdrawn. It is empty without --changed-since."""
        if not (since := self._request.changed_since):
            return ""
        found = []
        for name, digests, _ in self._notes():
            old = await releases.digests(self._db, since, name)
            found.append((name, "changed", ", ".join(changed_fields(old, digests))) if old else (name, "new", ""))
        self._withdrawn = await withdrawn(self._catalogue, since)
        found += [(name, "withdrawn", why) for name, why in self._withdrawn.items()]
        self.tally.update(change for _, change, _ in found)
        return "".join(
            json.dumps({"instance_id": name, "change": change, "why": why}) + "\n" for name, change, why in found
        )

    async def record(self, draft: Path, card: str, changes: str) -> None:
        request = self._request
        async with self._db.transaction() as tx:
            await releases.add(tx, Release(request.release, _terms(request), card, changes), self._written(draft))
            await releases.carry_over(tx, request.changed_since, request.release, self._withdrawn)

    async def require_same(self, release: Release) -> None:
        """For a release whose files were too large to keep, and so were made again from the workspace."""
        if [row async for row in releases.rows(self._db, release.name)] != [whole for _, _, whole in self._notes()]:
            raise InputError(
                f"The tasks have changed since the release {release.name}, so it cannot be written again in this"
                f" format. Choose another name; --changed-since {release.name} lists the changes."
            )

    def _written(self, draft: Path) -> Iterator[tuple[str, Digests, bytes]]:
        if not self._request.is_kept_whole:
            yield from self._notes()
            return
        with draft.open("rb") as rows:
            yield from ((name, digests, row) for (name, digests, _), row in zip(self._notes(), rows, strict=True))

    def _notes(self) -> Iterator[tuple[str, Digests, bytes]]:
        self._file.seek(0)
        for name, digests, whole in map(json.loads, self._file):
            yield name, digests, whole.encode()


def _terms(request: ExportRequest) -> str:
    """Options that were not given are left out, so that one which is added later changes no release's terms."""
    options = asdict(request) | asdict(request.filters) | {"archive": request.archive and request.archive.name}
    ignored = ("output", "filters", "release", "max_tokens")
    return json.dumps({name: value for name, value in options.items() if value and name not in ignored}, sort_keys=True)
