"""Which files a change touches, and with which lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from swestream_tui.domain.change import ChangedFile, FileStatus, Role
from swestream_tui.domain.patch import FilePatch, files_of
from swestream_tui.sources.git import Git, lines

SUBMODULE = "160000"
_DIFF = ("diff-tree", "--stdin", "--always", "-r", "--no-renames")
Span = tuple[str, str]
"""A change's base and its merge commit."""


@dataclass(frozen=True)
class TreeChange:
    """One file that differs between two trees."""

    path: str
    status: FileStatus
    blobs: tuple[str, ...]
    """Its old and new contents, where it has them."""
    submodule: bool


@dataclass(frozen=True)
class ChangedLines:
    """A changed file with its added and removed lines."""

    path: str
    role: Role
    status: FileStatus
    added: Sequence[str] = ()
    removed: Sequence[str] = ()

    @property
    def file(self) -> ChangedFile:
        return ChangedFile(self.path, self.role, self.status, len(self.added), len(self.removed))


def entries(git: Git, spans: Sequence[Span]) -> list[list[TreeChange]]:
    """The files that each change touches. It compares trees alone, so it is quick and needs no blob."""
    tokens = iter(git.text(*_DIFF, "--raw", "-z", stdin=_request(spans)).split("\0")[:-1])
    changes: list[list[TreeChange]] = []
    for token in tokens:
        if not token.startswith(":"):
            changes.append([])
            continue
        old_mode, new_mode, old, new, status = token[1:].split()
        blobs = tuple(blob for blob, mode in ((old, old_mode), (new, new_mode)) if mode not in ("000000", SUBMODULE))
        changes[-1].append(TreeChange(next(tokens), FileStatus(status), blobs, SUBMODULE in (old_mode, new_mode)))
    return changes


def blob_sizes(git: Git, changed: Iterable[TreeChange]) -> dict[str, int]:
    """The size in bytes of each blob of these files. A blob that the mirror lacks is left out."""
    wanted = lines({blob for entry in changed for blob in entry.blobs})
    answers = git.text("cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)", stdin=wanted).splitlines()
    return {blob: int(size) for blob, size in map(str.split, answers) if size.isdigit()}


def blobs_holding(git: Git, blobs: Iterable[str], text: str) -> set[str]:
    """Those of some blobs in which a text occurs."""
    wanted = sorted(set(blobs))
    batches = (wanted[start : start + 1000] for start in range(0, len(wanted), 1000))
    return {blob for batch in batches for blob in git.grep("-l", "-F", "-e", text, *batch, "--").split()}


def bare_patches(git: Git, spans: Sequence[Span]) -> Iterator[str]:
    """Each change's lines without context: enough to count and compare them, not to apply them."""
    for record in git.records(*_DIFF, "-U0", "--format=%x01", separator=b"\n\x01", stdin=_request(spans)):
        yield record.decode(errors="replace")


def edits(files: Iterable[ChangedFile], patch: str) -> list[ChangedLines]:
    """Each file with the lines that a patch adds to it and removes from it."""
    # A file that becomes a link has two sections: one removes it, the other adds it.
    sections: dict[str, list[FilePatch]] = {}
    for section in files_of(patch):
        sections.setdefault(section.path, []).append(section)

    def signed(path: str, sign: str) -> list[str]:
        return [line for section in sections.get(path, ()) for line in section.lines(sign)]

    return [
        ChangedLines(file.path, file.role, file.status, signed(file.path, "+"), signed(file.path, "-"))
        for file in files
    ]


def _request(spans: Sequence[Span]) -> bytes:
    return lines(f"{merge} {base}" for base, merge in spans)
