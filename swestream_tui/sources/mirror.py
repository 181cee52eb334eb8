"""Our own bare copy of a repository. Every method blocks."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import Change, ChangedFile, FileStatus, Passage, PassageKind, Role
from swestream_tui.domain.patch import FilePatch, files_of
from swestream_tui.domain.snapshot import Snapshot
from swestream_tui.ecosystems.regions import RegionFinder
from swestream_tui.ecosystems.roles import ecosystem_of, is_changelog, language_of
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.sources import diffs, history, messages, splitting
from swestream_tui.sources.diffs import ChangedLines, Span, TreeChange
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
    """Reads changes and trees from the bare copy at a path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.git = Git(path)

    def snapshot(self, commit: str) -> Snapshot:
        return GitSnapshot(self.git, commit)

    def change(self, candidate: Candidate) -> Change:
        """The candidate's change, split into its fix and its tests. Raises `Incomplete`."""
        base, merge = candidate.base_commit, candidate.merge_commit
        if not base:
            raise Incomplete(self.why_no_parent(merge))
        [changed] = diffs.entries(self.git, [(base, merge)])
        require_blobs(changed, diffs.blob_sizes(self.git, changed))
        self.require_tree(base)
        given = self.given_tests(candidate)
        repository = SourceTree(self.snapshot(merge))
        files = {file.path: _as_given(file, given) for file in self.files(base, changed, repository)}
        # A published row's split is kept as it is.
        finders = self.changed_regions((base, merge), list(files.values()), repository) if given is None else {}
        for path in self._expectations(base, files.values(), repository) if given is None else ():
            files[path] = replace(files[path], role=Role.TEST)
        fix: list[str] = []
        tests: list[str] = []
        for section in self._sections(base, merge):
            patch = next(files_of(section))
            if files[patch.path].role is Role.TEST:
                tests.append(section)
            elif patch.path in finders and _only_edits_lines(patch):
                old, new = (self.exact_text(commit, patch.path) for commit in (base, merge))
                own_fix, own_tests = splitting.split(patch, old, new, finders[patch.path])
                fix.append(own_fix)
                tests.append(own_tests)
            else:
                fix.append(section)
        whole_tests = (file.text for file in files_of("".join(tests)) if file.path not in finders)
        edits = diffs.edits(files.values(), "".join([*fix, *whole_tests]))
        require_contents(edits)
        commits = list(history.log(self.git, f"{base}..{merge}"))
        passages = (*(_commit_passages(commits) if given is None else ()), *_changelog_passages(edits))
        return Change(
            files=tuple(replace(edit.file, holds_tests=edit.path in finders) for edit in edits),
            fix="".join(fix),
            test_patch="".join(tests),
            passages=passages,
            licence=licence_of(self.snapshot(base)),
            commits=tuple(commit.sha for commit in commits),
        )

    def files(self, base: str, changed: Sequence[TreeChange], merged: SourceTree) -> list[ChangedFile]:
        """The changed files with their roles. A deleted file has the role that it had on base."""
        before = SourceTree(self.snapshot(base))
        return [
            ChangedFile(
                each.path, (before if each.status is FileStatus.DELETED else merged).role(each.path), each.status
            )
            for each in changed
        ]

    def changed_regions(self, span: Span, files: Sequence[ChangedFile], merged: SourceTree) -> dict[str, RegionFinder]:
        """The source files in which a change adds or alters tests that the project runs, each with its finder."""
        old, new = map(self.snapshot, span)
        return {
            file.path: finder
            for file in files
            if finder_for(file) and (finder := merged.region_finder(file.path))
            if finder.changed(old.read(file.path), new.read(file.path))
        }

    def testbed(self, commit: str) -> bytes:
        """A tar of a `.git` folder. `git reset --hard` makes the work tree, around the submodules that come with it."""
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

    def exact_text(self, commit: str, path: str) -> str:
        """A file exactly as it is stored, or an empty string if it is missing or not UTF-8."""
        answer = self.git.run("cat-file", "--batch=%(objecttype)", stdin=f"{commit}:{path}\n".encode())
        kind, _, content = answer.partition(b"\n")
        try:
            return content[:-1].decode() if kind == b"blob" else ""
        except UnicodeDecodeError:
            return ""

    def _expectations(self, base: str, files: Iterable[ChangedFile], merged: SourceTree) -> list[str]:
        """The changed files that tests read as their expected output. A changelog stays with the fix, for its text."""
        paths = {file.path: file.status is FileStatus.DELETED for file in files if not is_changelog(file.path)}
        deleted = [path for path, is_deleted in paths.items() if is_deleted]
        return merged.expectations(paths.keys() - deleted) + SourceTree(self.snapshot(base)).expectations(deleted)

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


def finder_for(file: ChangedFile) -> RegionFinder | None:
    """The region finder of a source file's language, if it has one and the file exists after the change."""
    ecosystem = ecosystem_of(file.path)
    if ecosystem and file.role is Role.SOURCE and file.status != FileStatus.DELETED:
        return ecosystem.regions
    return None


def require_blobs(changed: Sequence[TreeChange], sizes: Mapping[str, int]) -> None:
    """Raises `Incomplete` if the mirror lacks a changed file's contents."""
    for entry in changed:
        if entry.submodule:
            raise Incomplete(f"it moves the submodule {entry.path}, whose files are in another repository")
        if any(blob not in sizes for blob in entry.blobs):
            raise Incomplete(_lacks(entry.path))


def require_contents(edits: Sequence[ChangedLines]) -> None:
    """Raises `Incomplete` if a changed file is only a Git LFS pointer."""
    for edit in edits:
        if edit.role is not Role.DOCS and len(edit.added) <= 3 and any(map(_LFS_OID.fullmatch, edit.added)):
            raise Incomplete(f"{edit.path} is a Git LFS pointer, and its contents are not in the repository")


def _lacks(path: str) -> str:
    return f"the clone lacks the contents of {path}; add a full clone (one made without --filter), then retry"


def _only_edits_lines(patch: FilePatch) -> bool:
    """Whether a patch changes text in a file that exists on both sides, and leaves its mode alone."""
    return bool(patch.hunks) and not re.search(r"(?m)^(old|new|new file|deleted file) mode ", patch.header)


def _as_given(file: ChangedFile, given_tests: set[str] | None) -> ChangedFile:
    """For a published row, the tests are the files of its test patch and no others."""
    if given_tests is None:
        return file
    if file.path in given_tests:
        return replace(file, role=Role.TEST)
    if file.role is Role.TEST:
        return replace(file, role=Role.SOURCE if language_of(file.path) else Role.OTHER)
    return file


def _commit_passages(commits: Sequence[history.Commit]) -> Iterator[Passage]:
    """The merge's own message, then those of its commits from the oldest."""
    head, *side = commits
    ordered = [head, *reversed(side)] if len(head.parents) > 1 else commits[::-1]
    texts = (messages.authored(commit.message) for commit in ordered if commit is head or len(commit.parents) < 2)
    for text in dict.fromkeys(filter(None, texts)):
        yield Passage(PassageKind.COMMIT, text.partition("\n")[2].strip(), title=messages.title_of(text))


def _changelog_passages(edits: Sequence[ChangedLines]) -> Iterator[Passage]:
    for edit in edits:
        if edit.role is Role.DOCS and is_changelog(edit.path):
            moved = set(edit.removed)
            if text := "\n".join(line.rstrip() for line in edit.added if line not in moved).strip("\n"):
                yield Passage(PassageKind.CHANGELOG, text)
