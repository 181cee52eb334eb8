"""Reading a bundle, which may be damaged, or come from a stranger or from a later release."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from swestream_tui.bundle.format import INDEX, MANIFEST, VERSION, BundledTask, IndexEntry, Manifest, decode, task_file
from swestream_tui.bundle.index import Index
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.spec import GRADER_VERSION, SPEC_VERSION
from swestream_tui.domain.text import one_line

T = TypeVar("T")
LARGEST_JSON = 2**29
_PATH = re.compile(r"(?!.*(?:^|/)\.\.?(?:/|$))[-\w.]+(?:/[-\w.]+)*", re.ASCII)
DIGEST = re.compile(r"sha256:[0-9a-f]{64}")


class Bundle:
    """Opening it checks that every file is there at its full size. A file's checksum is checked when it is read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not (path / MANIFEST).is_file():
            raise InputError(f"{path} is not a whole bundle: it has no {MANIFEST}.")
        with self.reading(MANIFEST):
            stated = json.loads(self._bytes(MANIFEST))
            self._require_known("format", stated["version"], VERSION)
            self.manifest = decode(Manifest, stated)
        with self.reading(INDEX):
            if self._file(INDEX).stat().st_size > LARGEST_JSON:
                raise self.damaged(INDEX, "is too large")
            self._require_checksum(INDEX, self.manifest.index_sha256)
            with (path / INDEX).open("rb") as index:
                self.files = Index(self._present(decode(IndexEntry, json.loads(line))) for line in index)

    def names(self, folder: str) -> Iterator[str]:
        """The names of the JSON files in a folder, without that ending."""
        inside = (name for name in self.files.under(f"{folder}/") if name.endswith(".json"))
        return (name.removeprefix(f"{folder}/").removesuffix(".json") for name in inside)

    def task(self, task_id: str) -> BundledTask:
        with self.reading(name := task_file(task_id)):
            stated = self.json(name)
            self._require_known("task", stated["spec"]["version"], SPEC_VERSION)
            self._require_known("grader", stated["spec"]["grader_version"], GRADER_VERSION)
            task = decode(BundledTask, stated)
        digest = task.spec.image_id
        if task.spec.id != task_id or not task.spec.f2p or (digest and not DIGEST.fullmatch(digest)):
            raise self.damaged(name, "lacks the task's id, its F2P tests or its image's digest")
        return task

    def read(self, name: str, kind: type[T]) -> T:
        with self.reading(name):
            return decode(kind, self.json(name))

    def json(self, name: str) -> Any:
        with self.reading(name):
            self.check([name])
            return json.loads(self._bytes(name))

    def check(self, names: Iterable[str]) -> None:
        """Compares these files with their checksums."""
        for name in names:
            if name not in self.files:
                raise self.damaged(INDEX, f"does not list {name}")
            with self.reading(name):
                self._require_checksum(name, self.files[name].sha256)

    def damaged(self, name: str, problem: str) -> InputError:
        return InputError(one_line(f"The bundle {self.path} is damaged: {name} {problem}.", 1000))

    @contextmanager
    def reading(self, name: str) -> Iterator[None]:
        """Reports whatever goes wrong in the block as damage to this file."""
        try:
            yield
        except OSError as error:
            raise self.damaged(name, f"cannot be read ({error.strerror})") from error
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "its content"
            raise self.damaged(name, f"is not valid in this release ({place}: {first['msg']})") from None
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError) as error:
            raise self.damaged(name, f"is not valid ({error!r})") from None

    def _present(self, listed: IndexEntry) -> IndexEntry:
        if not _PATH.fullmatch(name := listed.path):
            raise self.damaged(INDEX, f"lists {name!r}, which is not a path inside the bundle")
        with self.reading(name):
            if (found := self._file(name).stat().st_size) != listed.size:
                raise self.damaged(name, f"has {found:,} bytes and should have {listed.size:,}")
        return listed

    def _file(self, name: str) -> Path:
        """A pipe or a device could be read for ever."""
        if not (file := self.path / name).is_file():
            raise self.damaged(name, "is missing")
        return file

    def _bytes(self, name: str) -> bytes:
        if (file := self._file(name)).stat().st_size > LARGEST_JSON:
            raise self.damaged(name, "is too large")
        return file.read_bytes()

    def _require_checksum(self, name: str, expected: str) -> None:
        if sha256_of(self._file(name)) != expected:
            raise self.damaged(name, "does not match its checksum")

    def _require_known(self, what: str, version: int, newest: int) -> None:
        if version > newest:
            raise InputError(
                f"The bundle {self.path} is from a newer release: it has {what} version {version}, and this release"
                f" reads up to {newest}. Upgrade SWE-Stream."
            )


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
