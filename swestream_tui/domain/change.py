"""What a merged change did, split into the fix and its tests."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    """What a file is for."""

    SOURCE = "source"
    TEST = "test"
    """Tests and whatever they read. Hidden from the solver."""
    MANIFEST = "manifest"
    DOCS = "docs"
    GENERATED = "generated"
    OTHER = "other"


class FileStatus(StrEnum):
    """What a change did to a file. The values are git's letters."""

    ADDED = "A"
    MODIFIED = "M"
    DELETED = "D"
    TYPE_CHANGED = "T"
    """It became a link, or stopped being one."""


@dataclass(frozen=True)
class ChangedFile:
    """One file of a change, with the number of lines that it gained and lost."""

    path: str
    role: Role
    status: FileStatus
    added: int = 0
    removed: int = 0
    holds_tests: bool = False
    """Whether this is a source file in which the change also adds or alters tests, such as doctests."""


class PassageKind(StrEnum):
    """Where a passage was written."""

    ISSUE = "issue"
    COMMENT = "comment"
    PULL_REQUEST = "pull_request"
    COMMIT = "commit"
    CHANGELOG = "changelog"


@dataclass(frozen=True)
class Passage:
    """Something that people wrote about the change."""

    kind: PassageKind
    text: str
    title: str = ""
    original: bool = True
    """False for text that may only serve as context, such as an issue edited after the fix."""


@dataclass(frozen=True)
class Change:
    """A merged change. Base with the test patch and then the fix is exactly the merged tree."""

    files: tuple[ChangedFile, ...]
    fix: str
    """A git patch. Files that are not UTF-8 are in git's binary form, so this is always text."""
    test_patch: str
    """A source file that holds tests can be in both patches."""
    passages: tuple[Passage, ...] = ()
    licence: str = "unknown"
    commits: tuple[str, ...] = ()
    """The merge and the commits that it brought in."""

    def paths(self, role: Role) -> list[str]:
        """The files of one role that exist after the change."""
        return [file.path for file in self.files if file.role is role and file.status != FileStatus.DELETED]
