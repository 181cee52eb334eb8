"""Our own bare copy of a repository. Every method blocks."""

import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import Change, ChangedFile, Passage, Role
from swestream_tui.domain.patch import files_of
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.roles import is_changelog, language_of, role_of
from swestream_tui.sources import diffs, history, messages
from swestream_tui.sources.diffs import ChangedLines, TreeChange
from swestream_tui.sources.git import Git
from swestream_tui.sources.licence import licence_of
from swestream_tui.sources.snapshot import GitSnapshot
from swestream_tui.sources.testbed import pack_testbed

GIVEN_TESTS = "refs/given-tests/"
"""For a change made from a published row: the commit with its test patch alone, under the merge commit's name."""
_LFS_OID = re.compile(r"oid sha256:[0-9a-f]{64}\r?")


class Incomplete(Exception):
    """The tree cannot be had whole. The message names the cause."""


class Mirror:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.git = Git(path)

    def snapshot(self, commit: str) -> Snapshot:
        return GitSnapshot(self.git, commit)

    def change(self, candidate: Candidate) -> Change:
        base, merge = candidate.base_commit, candidate.merge_commit
        if not base:
            raise Incomplete(self.why_no_parent(merge))
        [changed] = diffs.entries(self.git, [(base, merge)])
        require_blobs(changed, diffs.blob_sizes(self.git, changed))
        given = self.given_tests(candidate)
        files = {entry.path: ChangedFile(entry.path, _role(entry.path, given), entry.status) for entry in changed}
        fix: list[str] = []
        tests: list[str] = []
        for section in self._sections(base, merge):
            (tests if files[next(files_of(section)).path].role is Role.TEST else fix).append(section)
        edits = diffs.edits(files.values(), "".join(fix + tests))
        require_contents(edits)
        commits = list(history.log(self.git, f"{base}..{merge}"))
        passages = (*(_commit_passages(commits) if given is None else ()), *_changelog_passages(edits))
        return Change(
            files=tuple(edit.file for edit in edits),
            fix="".join(fix),
            test_patch="".join(tests),
            passages=passages,
            licence=licence_of(self.snapshot(base)),
            commits=tuple(commit.sha for commit in commits),
        )

    def testbed(self, commit: str) -> bytes:
        """A tar of a `.git` folder. `git reset --hard` makes the work tree, in which submodules are empty folders."""
        self.require_tree(commit)
        return pack_testbed(self.git, commit)

    def require_tree(self, commit: str) -> None:
        listed = self.git.text("rev-list", "--objects", "--no-walk", "--no-object-names", "--missing=print", commit)
        if missing := re.search(r"^\?(\w+)", listed, re.MULTILINE):
            named = re.search(rf"{missing[1]}\t([^\0]+)", self.git.maybe("ls-tree", "-r", "-z", commit))
            raise Incomplete(_lacks(named[1] if named else f"a folder of {commit[:10]}"))

    def given_tests(self, candidate: Candidate) -> set[str] | None:
        """The files of a published row's test patch. None for a change from the history."""
        if not (tests := self.git.maybe("rev-parse", "--verify", "-q", GIVEN_TESTS + candidate.merge_commit)):
            return None
        return {entry.path for entry in diffs.entries(self.git, [(candidate.base_commit, tests)])[0]}

    def why_no_parent(self, commit: str) -> str:
        if "\nparent " in self.git.text("cat-file", "commit", commit).partition("\n\n")[0]:
            return "the clone is shallow and ends here; run `git fetch --unshallow` in it and add it again"
        return "the first commit has nothing before it"

    def _sections(self, base: str, merge: str) -> Iterator[str]:
        """Each file's patch: as text where that is clean UTF-8, else in git's binary form."""
        binary: list[bytes] = []
        for index, section in enumerate(self._diff(base, merge)):
            if b"\0" in section or section.decode(errors="replace").encode() != section:
                binary = binary or self._diff(base, merge, attributes="* -diff")
                section = binary[index]
            yield section.decode(errors="replace")

    def _diff(self, base: str, merge: str, attributes: str = "") -> list[bytes]:
        with tempfile.NamedTemporaryFile("w") as file:
            print(attributes, file=file, flush=True)
            options = ("-r", "-p", "--binary", "--no-renames", "--indent-heuristic")
            patch = self.git.run("-c", f"core.attributesFile={file.name}", "diff-tree", *options, base, merge)
        return re.split(rb"^(?=diff --git )", patch, flags=re.MULTILINE)[1:]


def require_blobs(changed: Sequence[TreeChange], sizes: Mapping[str, int]) -> None:
    for entry in changed:
        if entry.submodule:
            raise Incomplete(f"it moves the submodule {entry.path}, whose files are in another repository")
        if any(blob not in sizes for blob in entry.blobs):
            raise Incomplete(_lacks(entry.path))


def require_contents(edits: Sequence[ChangedLines]) -> None:
    for edit in edits:
        if edit.role is not Role.DOCS and len(edit.added) <= 3 and any(map(_LFS_OID.fullmatch, edit.added)):
            raise Incomplete(f"{edit.path} is a Git LFS pointer, and its contents are not in the repository")


def _lacks(path: str) -> str:
    return f"the clone lacks the contents of {path}; add a full clone (one made without --filter), then retry"


def _role(path: str, given_tests: set[str] | None) -> Role:
    role = role_of(path)
    if given_tests is None:
        return role
    if path in given_tests:
        return Role.TEST
    return role if role is not Role.TEST else Role.SOURCE if language_of(path) else Role.OTHER


def _commit_passages(commits: Sequence[history.Commit]) -> Iterator[Passage]:
    """The merge's own message, then those of its commits from the oldest."""
    head, *side = commits
    ordered = [head, *reversed(side)] if len(head.parents) > 1 else commits[::-1]
    texts = (messages.authored(commit.message) for commit in ordered if commit is head or len(commit.parents) < 2)
    for text in dict.fromkeys(filter(None, texts)):
        yield Passage("commit", text.partition("\n")[2].strip(), title=messages.title_of(text))


def _changelog_passages(edits: Sequence[ChangedLines]) -> Iterator[Passage]:
    for edit in edits:
        if edit.role is Role.DOCS and is_changelog(edit.path):
            moved = set(edit.removed)
            if text := "\n".join(line.rstrip() for line in edit.added if line not in moved).strip("\n"):
                yield Passage("changelog", text)
