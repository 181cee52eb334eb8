"""Applying the selection rules to a stream of changes, the cheapest rule first and a batch to a git process."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from swestream_tui.domain.candidate import Candidate, State
from swestream_tui.domain.change import ChangedFile, FileStatus, Role
from swestream_tui.domain.found import Found
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.text import one_line, size
from swestream_tui.ecosystems.roles import language_of
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.settings import Settings
from swestream_tui.sources import diffs, messages, rules
from swestream_tui.sources.diffs import Span, TreeChange
from swestream_tui.sources.history import Landing
from swestream_tui.sources.mirror import Incomplete, Mirror, finder_for, require_blobs, require_contents
from swestream_tui.sources.prefilter import Prefilter
from swestream_tui.sources.rules import Refusal

_MOST_BYTES = 64 * 2**20


@dataclass
class _Case:
    """One change on its way through the rules."""

    landing: Landing
    candidate: Candidate
    repository: SourceTree
    refusal: Refusal | None = None
    entries: list[TreeChange] = field(default_factory=list)
    files: list[ChangedFile] = field(default_factory=list)
    fingerprint: str | None = None
    suspect: bool = False
    """Whether the slow rules, which parse whole files, are to be applied."""
    lines: Sequence[diffs.ChangedLines] = ()

    @property
    def span(self) -> Span:
        return self.landing.base, self.landing.head.sha


class Selector:
    """Decides which changes become candidates. Give them newest first, so that it meets a revert before its target.

    Unless it is `thorough`, it parses whole files only where the lines look suspect. The select stage always does.
    """

    def __init__(
        self, mirror: Mirror, repo: str, settings: Settings, thorough: bool, undone: Mapping[str, str]
    ) -> None:
        self._mirror = mirror
        self._repo = repo
        self._settings = settings
        self._thorough = thorough
        self._prefilter = Prefilter(mirror.git)
        self.undone = dict(undone)
        """Commits, `#N` pull requests and fingerprints, each with the commit that reverts it."""

    def judge(self, landings: Sequence[Landing]) -> list[Found]:
        """A candidate for each change, already rejected if a rule refuses it."""
        cases = [self._case(landing) for landing in landings]
        for step in (self._read_paths, self._check_sizes, self._read_lines, self._find_regions, self._mark_suspects):
            if alive := [case for case in cases if not case.refusal]:
                step(alive)
        for case in cases:
            case.refusal = self._by_reverts(case) or case.refusal or rules.by_tests(case.files, self._settings)
        _drop_backports([case for case in cases if not case.refusal])
        return [self._conclude(case) for case in cases]

    def _case(self, landing: Landing) -> _Case:
        head = landing.head
        name = f"{self._repo.replace('/', '__')}-{landing.number or head.sha[:10]}"
        title = one_line(landing.title, 200)
        candidate = Candidate(name, self._repo, head.sha, landing.base, title, head.committed_at, landing.number)
        return _Case(landing, candidate, SourceTree(self._mirror.snapshot(head.sha)), self._by_graph(landing))

    def _by_graph(self, landing: Landing) -> Refusal | None:
        if not landing.base:
            return Reason.NO_BASE, self._mirror.why_no_parent(landing.head.sha)
        if landing.sync:
            return Reason.BRANCH_SYNC, "it merges one branch into another; the changes in it are looked at one by one"
        return None

    def _read_paths(self, cases: list[_Case]) -> None:
        # A change that only edits code and prose leaves the layout alone, so its parent need not read that again.
        known: dict[str, SourceTree] = {}
        for case, entries in zip(cases, diffs.entries(self._mirror.git, [case.span for case in cases]), strict=True):
            case.entries = entries
            case.repository = known.get(case.landing.head.sha, case.repository)
            case.files = self._mirror.files(case.landing.base, entries, case.repository)
            if all(map(_keeps_layout, case.files)):
                known[case.landing.base] = case.repository
            case.refusal = rules.by_paths(case.files, self._settings)

    def _check_sizes(self, cases: list[_Case]) -> None:
        sizes = diffs.blob_sizes(self._mirror.git, (entry for case in cases for entry in case.entries))
        for case in cases:
            try:
                require_blobs(case.entries, sizes)
            except Incomplete as cause:
                case.refusal = Reason.INCOMPLETE_TREE, str(cause)
                continue
            if (total := sum(sizes[blob] for entry in case.entries for blob in entry.blobs)) > _MOST_BYTES:
                case.refusal = Reason.OVERSIZED, f"its files hold {size(total)}; the limit is {size(_MOST_BYTES)}"

    def _read_lines(self, cases: list[_Case]) -> None:
        for case, patch in zip(cases, diffs.bare_patches(self._mirror.git, [case.span for case in cases]), strict=True):
            edits = diffs.edits(case.files, patch)
            case.files = [edit.file for edit in edits]
            # A revert goes by the fingerprint of what it undoes.
            case.fingerprint = rules.fingerprint(edits, undone=_is_revert(case.landing))
            try:
                require_contents(edits)
                case.refusal = rules.by_lines(edits, self._settings)
            except Incomplete as cause:
                case.refusal = Reason.INCOMPLETE_TREE, str(cause)
            if not case.refusal:
                case.lines = edits

    def _find_regions(self, cases: list[_Case]) -> None:
        """Looks for tests inside the source files of the changes that have no test file."""
        untested = [case for case in cases if not rules.has_tests(case.files)]
        blobs: dict[str, list[str]] = {}
        for case in untested:
            for file, entry in zip(case.files, case.entries, strict=True):
                if finder := finder_for(file):
                    blobs.setdefault(finder.marker, []).append(entry.blobs[-1])
        marked = {blob for text, each in blobs.items() for blob in diffs.blobs_holding(self._mirror.git, each, text)}
        for case in untested:
            likely = [file for file, entry in zip(case.files, case.entries, strict=True) if entry.blobs[-1] in marked]
            found = self._mirror.changed_regions(case.span, likely, case.repository)
            case.files = [replace(file, holds_tests=file.path in found) for file in case.files]

    def _mark_suspects(self, cases: list[_Case]) -> None:
        for case in cases:
            if not rules.by_tests(case.files, self._settings):
                case.suspect = self._thorough or self._prefilter.may_be_dropped(case.landing.head.sha, case.lines)

    def _conclude(self, case: _Case) -> Found:
        refusal, absorbed = case.refusal, tuple(commit.sha for commit in case.landing.on_branch[1:])
        if case.suspect and not refusal:
            refusal = rules.by_contents(self._mirror, case.candidate, case.files)
        candidate = replace(case.candidate, language=rules.main_language(case.files, case.repository))
        if refusal:
            candidate = replace(candidate, state=State.REJECTED, code=refusal[0], reason=one_line(refusal[1]))
            if refusal[0] is not Reason.NO_TESTS:
                return Found(candidate, absorbed=absorbed)
        return Found(candidate, case.fingerprint, tested=rules.has_tests(case.files), absorbed=absorbed)

    def _by_reverts(self, case: _Case) -> Refusal | None:
        landing = case.landing
        if landing.sync:
            return None
        names = {commit.sha[:length] for commit in landing.commits for length in range(7, 13)}
        names |= {f"#{landing.number}", case.fingerprint or ""}
        undoers = [self.undone.pop(name) for name in names & self.undone.keys()]
        if undoers and not _is_revert(landing):
            return Reason.REVERT, f"it was reverted by {undoers[0][:10]}"
        if not undoers:
            # A branch that undoes one of its own commits has no effect on the older history.
            targets = {name for commit in landing.commits for name in messages.reverted(commit.message)}
            self.undone |= dict.fromkeys(targets - names, landing.head.sha)
        if not _is_revert(landing):
            return None
        if case.fingerprint:
            self.undone[case.fingerprint] = landing.head.sha
        return Reason.REVERT, "it reverts an earlier change"


def _keeps_layout(file: ChangedFile) -> bool:
    is_code = file.role in (Role.SOURCE, Role.TEST) and bool(language_of(file.path))
    return file.status is FileStatus.MODIFIED and (is_code or file.role is Role.DOCS)


def _drop_backports(cases: Sequence[_Case]) -> None:
    """Of two equal fixes the store keeps the newer. But a backport has no text of its own."""
    copies = [case for case in cases if _is_backport(case.landing)]
    originals = {case.fingerprint: case.candidate.id for case in cases if not _is_backport(case.landing)}
    for case in copies:
        if original := originals.get(case.fingerprint):
            case.refusal = Reason.DUPLICATE, f"the same fix as {original}"


def _is_backport(landing: Landing) -> bool:
    return any(map(messages.is_backport, (landing.title, *(commit.message for commit in landing.commits))))


def _is_revert(landing: Landing) -> bool:
    return messages.is_revert(landing.title)
