"""The parts of a candidate as a model is shown them: whole where they matter, and short where they only cost."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from swestream_tui.domain.change import Change, Passage, Role
from swestream_tui.domain.outcome import Outcome, Pair, TestLists
from swestream_tui.domain.patch import FilePatch, files_of
from swestream_tui.domain.task import ValidatedChange
from swestream_tui.domain.text import first_few, tail
from swestream_tui.ecosystems.roles import role_of
from swestream_tui.sources.mirror import Mirror

_MOST_PASSAGES = 20
_MOST_TESTS = 60
_MOST_PATHS = 300
_LONG_ASIDE = 4000
_MOST_CONTEXT = 20_000


def passages(change: Change) -> Sequence[Passage]:
    return change.passages[:_MOST_PASSAGES]


def readable(patch: str) -> str:
    """The patch without binary files, and without long changes to documentation, manifests and generated files."""
    return "".join(map(_section, files_of(patch)))


async def fix_in_context(mirror: Mirror, validated: ValidatedChange) -> str:
    """The fix with more of the code around each hunk, for an agent that has no shell to look with."""
    change, candidate = validated.change, validated.candidate
    git, sources = mirror.git, change.paths(Role.SOURCE)
    wide = await asyncio.to_thread(git.text, "diff-tree", "-r", "-U25", candidate.base_commit, candidate.merge_commit)
    widened = {file.path: file for file in files_of(wide + "\n") if file.path in sources}
    roomy = "".join(_section(widened.get(file.path, file)) for file in files_of(change.fix))
    return roomy if len(roomy) <= _MOST_CONTEXT else readable(change.fix)


def listed(tests: Sequence[str]) -> str:
    return "\n".join(first_few(tests, _MOST_TESTS))


def file_tree(paths: Sequence[str]) -> str:
    """The paths, or for a large tree the files at its top and the size of each folder."""
    for depth in (1000, 3, 2, 1):
        groups = Counter(_cut(path, depth) for path in paths)
        if len(groups) <= _MOST_PATHS:
            break
    return "\n".join(f"{name} ({total:,} files)" if name.endswith("/") else name for name, total in groups.items())


def trial_report(lists: TestLists, pair: Pair) -> str:
    """The lists that a trial gave, and the output of each run in which something did not pass."""
    parts = {
        "Fail before the fix and pass after it": listed(lists.f2p) or "none",
        "Not used in grading": listed([f"{test}: {cause}" for test, cause in lists.dropped.items()]) or "none",
    }
    for when, run in (("before", pair.before), ("after", pair.after)):
        if run.unloaded or set(run.outcomes.values()) != {Outcome.PASSED}:
            parts[f"Output {when} the fix"] = tail(run.output, 40)
    return "\n\n".join(f"{heading}:\n{text}" for heading, text in parts.items())


def _cut(path: str, depth: int) -> str:
    """The path, or the folder at that depth which it lies under."""
    parts = path.split("/")
    return path if len(parts) <= depth else "/".join(parts[:depth]) + "/"


def _section(file: FilePatch) -> str:
    first = file.header.partition("\n")[0]
    if not file.hunks:
        return f"{first}\n(binary, empty, or a change of mode)\n"
    if len(file.text) > _LONG_ASIDE and role_of(file.path) in (Role.GENERATED, Role.MANIFEST, Role.DOCS):
        return f"{first}\n({len(file.lines('+')):,} lines added and {len(file.lines('-')):,} removed; not shown)\n"
    return file.text
