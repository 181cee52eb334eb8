"""The selection rules that look at one change by itself."""

import re
from collections import Counter
from collections.abc import Sequence

from swestream_tui import ecosystems
from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import Change, ChangedFile, FileStatus, Role
from swestream_tui.domain.reason import Reason
from swestream_tui.domain.text import count, digest
from swestream_tui.ecosystems.roles import language_of
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.settings import Settings
from swestream_tui.sources import diffs
from swestream_tui.sources.diffs import ChangedLines
from swestream_tui.sources.mirror import Mirror

Refusal = tuple[Reason, str]
_VERSION = re.compile(r"""(?i)[\w\s#]*version\w*(:\s*\w+)?\s*[=:\s]\s*[("']*v?\d[-+\w.,"') ]*;?\s*""")
_GENERATED = re.compile(
    r"(?im)^\W*(code generated .* do not edit|@generated\b|.*\bgenerated\b.*\bdo not (edit|modify))"
)


def refusal(mirror: Mirror, candidate: Candidate, change: Change, settings: Settings) -> Refusal | None:
    """Why the change is no use as a task. Whoever lists a published row has selected it already."""
    if excluded := settings.exclude.cause(candidate, change.licence, mirror.snapshot(candidate.merge_commit)):
        return Reason.EXCLUDED, excluded
    if mirror.given_tests(candidate) is not None:
        return None
    return (
        by_paths(change.files, settings)
        or by_lines(diffs.edits(change.files, change.fix + change.test_patch), settings)
        or by_contents(mirror, candidate, change.files)
        or by_tests(change.files, settings)
    )


def by_paths(files: Sequence[ChangedFile], settings: Settings) -> Refusal | None:
    """Refuses a change with no source file, or with too many."""
    roles = Counter(file.role for file in files)
    if (sources := roles[Role.SOURCE]) > (most := settings.select.max_source_files):
        return Reason.OVERSIZED, f"it changes {sources:,} source files; select.max_source_files is {most:,}"
    if sources:
        return None
    if roles.keys() == {Role.DOCS}:
        return Reason.DOCUMENTATION, "it changes only documentation"
    if roles[Role.MANIFEST] and not roles[Role.TEST]:
        return Reason.DEPENDENCY_BUMP, "it changes dependencies or packaging, and no source file"
    if roles[Role.GENERATED]:
        return Reason.GENERATED, "the only code that it changes is generated or vendored"
    if roles[Role.TEST] and not roles[Role.OTHER]:
        return Reason.NO_SOURCE, "it changes tests, and no source file"
    return Reason.NO_SOURCE, "it changes no source file in a supported language" if files else "it changes nothing"


def by_lines(edits: Sequence[ChangedLines], settings: Settings) -> Refusal | None:
    """Refuses a change that is too long, or only sets a version number."""
    source = [line for edit in edits if edit.role is Role.SOURCE for line in (*edit.added, *edit.removed)]
    if len(source) > (most := settings.select.max_source_lines):
        return Reason.OVERSIZED, f"it changes {count(len(source), 'source line')}; select.max_source_lines is {most:,}"
    total = sum(len(edit.added) + len(edit.removed) for edit in edits)
    if total > (most := settings.select.max_total_lines):
        return Reason.OVERSIZED, f"it changes {count(total, 'line')}; select.max_total_lines is {most:,}"
    if source and all(len(line) < 200 and _VERSION.fullmatch(line) for line in source):
        return Reason.DEPENDENCY_BUMP, "it changes only a version number"
    return None


def by_contents(mirror: Mirror, candidate: Candidate, files: Sequence[ChangedFile]) -> Refusal | None:
    """Refuses a change whose code is generated, or means what it meant. These rules parse whole files, so are slow."""
    base, merged = mirror.snapshot(candidate.base_commit), mirror.snapshot(candidate.merge_commit)
    sources = [file for file in files if file.role is Role.SOURCE]
    written = [file for file in sources if not is_marked_generated(merged.read(file.path))]
    if not written:
        return Reason.GENERATED, "the only code that it changes is marked as generated"

    def is_same(file: ChangedFile) -> bool:
        if file.status != FileStatus.MODIFIED or not (language := language_of(file.path)):
            return False
        return ecosystems.for_language(language).same_code(file.path, base.read(file.path), merged.read(file.path))

    if not all(map(is_same, written)):
        return None
    if any(file.holds_tests for file in written):
        return Reason.NO_SOURCE, "it changes the tests inside its source files, and none of their code"
    return Reason.FORMATTING, "its source changes only in layout and comments"


def is_marked_generated(text: str) -> bool:
    return bool(_GENERATED.search(text[:600]))


def by_tests(files: Sequence[ChangedFile], settings: Settings) -> Refusal | None:
    """Refuses a change with no tests, unless a model can write some."""
    if has_tests(files) or settings.model.name:
        return None
    return Reason.NO_TESTS, "it changes no test; with model.name set, an agent writes them"


def has_tests(files: Sequence[ChangedFile]) -> bool:
    """Whether the change adds or alters a test file, or tests inside a source file."""
    return any(file.holds_tests or (file.role is Role.TEST and file.status != FileStatus.DELETED) for file in files)


def main_language(files: Sequence[ChangedFile], repository: SourceTree) -> str:
    """The language of most of the changed source lines.

    C and C++ files in another language's project are its extensions, and count as that language. They count as C++ or C
    only if the repository has such a build and the change has tests in that language.
    """

    def language_in_project(path: str) -> str | None:
        if language_of(path) not in ("c", "cpp"):
            return language_of(path)
        tested = {repository.language_of(file.path) for file in files if file.role is Role.TEST}
        fitting = (
            name for name in ("cpp", "c") if name in tested and ecosystems.for_language(name) in repository.in_use
        )
        return next(fitting, repository.language)

    weights: Counter[str] = Counter()
    for file in files:
        if file.role is Role.SOURCE and (language := language_in_project(file.path)):
            weights[language] += max(1, file.added + file.removed)
    # Rust code that the change tests only from another language is an extension of that language's project.
    tested_in = {language_of(file.path) for file in files if file.role is Role.TEST or file.holds_tests}
    if "rust" in weights and "rust" not in tested_in and (others := weights.keys() & tested_in):
        return max(sorted(others), key=weights.__getitem__)
    return max(weights, key=weights.__getitem__, default="")


def fingerprint(edits: Sequence[ChangedLines], undone: bool = False) -> str:
    """Names the fix's source lines, wherever they stand in their files. `undone` names the change that reverts it."""
    named = []
    for edit in edits:
        if edit.role is Role.SOURCE:
            sides = [sorted(filter(None, map(str.strip, side))) for side in (edit.added, edit.removed)]
            named.append((edit.path.rpartition("/")[2], sides[::-1] if undone else sides))
    return digest(sorted(named))
