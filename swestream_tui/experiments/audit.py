"""Searching a task's image for the fix and the hidden tests."""

import asyncio
import re
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from swestream_tui.analysis.parsed_change import ParsedChange, ParsedFile
from swestream_tui.domain.candidate import StageName
from swestream_tui.domain.change import Role
from swestream_tui.domain.evidence import Audit
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import count, digest, one_line
from swestream_tui.experiments.layer_index import Index, lower_indexes, mark_of, run_indexer
from swestream_tui.experiments.workbench import Workbench
from swestream_tui.sources import diffs
from swestream_tui.sources.git import lines
from swestream_tui.workers import compute

SAMPLE = 24
"""Lines of each kind from each file."""
# An object that base can reach is the past, even if the fix brings it back. A partial clone lacks some of the past.
_GIT = """
git rev-list --objects --no-object-names --missing=allow-any HEAD >"$INPUT/past" || exit
{
    git cat-file --batch-check='%(objectname)' <"$INPUT/objects" | grep -v ' missing$'
    git cat-file --batch-all-objects --batch-check='%(objecttype) %(objectname)' | sed -n 's/^commit //p'
} | grep -vxFf "$INPUT/past" | sed 's/^/readable /'
"""


@dataclass(frozen=True)
class TelltaleLines:
    """The lines by which a copy of one changed file shows which side of the change it is from."""

    path: str
    what: str
    added: frozenset[int]
    removed: frozenset[int]
    kept: frozenset[int]

    def is_in(self, file: str, marks: set[int]) -> bool:
        added, kept = len(self.added & marks), len(self.kept & marks)
        if self.added:
            # A line or two may stand anywhere by chance, so they count only among their neighbours.
            enough = max(2, min(4, len(self.added) + len(self.kept)))
            return added * 2 >= len(self.added) and added + kept >= enough
        # What a build makes of base lacks lines too, through being rewritten.
        is_copy = kept >= max(4, len(self.kept) * 0.8) and not file.startswith("/testbed/")
        return is_copy and bool(self.removed) and not self.removed & marks


async def audit(bench: Workbench, task: Task, study: ParsedChange, earlier: Audit | None) -> Audit:
    """Searches every layer of the task's image, unless `earlier` was made of this build and these patches."""
    basis = digest(task.environment.image, task.validation.image_id, task.change.fix, task.test_patch)
    if earlier and earlier.basis == basis:
        return earlier
    image = await bench.image(task.environment)
    traces, objects = await compute(find_traces, study), await asyncio.to_thread(_objects, study)
    lineage = await bench.runtime.images.lineage(image)
    indexes = await lower_indexes(bench, lineage)
    bench.activity.say("leak audit: searching the image")
    result = await run_indexer(bench, lineage[-1], indexes, _GIT, {"objects": lines(objects)})
    indexes.append(Index(result.collected))
    readable = dict.fromkeys(re.findall(r"(?m)^readable (\w+)$", result.output))
    leaks = [f"git can read {objects.get(name, 'a commit that base cannot reach')} ({name[:10]})" for name in readable]
    day = datetime.fromtimestamp(task.candidate.merged_at, UTC).date().isoformat()
    for index in indexes:
        leaks += [*_copies(index, traces), *_compiled_copies(index, study, day)]
    sought = sum(len(trace.added or trace.removed) for trace in traces)
    files = sum(len(index.files) for index in indexes)
    return Audit(basis, len(objects), sought, files, len(indexes), tuple(one_line(leak) for leak in leaks[:20]))


def judge(found: Audit) -> Finding:
    if found.leaks:
        more = f", and {len(found.leaks) - 1} more" if len(found.leaks) > 1 else ""
        message = f"the image gives the answer away: {found.leaks[0]}{more}"
        return Finding(Check.IMAGE_LEAK, False, message, StageName.ENVIRONMENT, fatal=True)
    message = (
        f"none of the change's {count(found.objects, 'git object')} and {count(found.lines, 'distinctive line')} is in "
        f"the image ({count(found.files, 'file')} in {count(found.layers, 'layer')})"
    )
    return Finding(Check.IMAGE_LEAK, True, message)


def find_traces(study: ParsedChange) -> list[TelltaleLines]:
    # A test's data is often copied from a standard or a package, which may well be in the image.
    edits = [edit for edit in (*study.sources, *(test for test in study.tests if test.new.grammar)) if edit.new_text]
    added = [_longest(_fresh_lines(edit), 2 * SAMPLE) for edit in edits]
    old = study.on_base((line for each in added for line in each), whole_words=False)
    traces = []
    for edit, each in zip(edits, added, strict=True):
        rows = edit.new_text.split("\n")
        near = [*edit.added] or [len(rows) // 2]
        unchanged = [number for number in range(1, len(rows) + 1) if number not in edit.added]
        nearest = sorted(unchanged, key=lambda number: min(abs(number - near[0]), abs(number - near[-1])))
        kept = [rows[number - 1] for number in nearest[: 8 * SAMPLE] if number in edit.new.code or not edit.new.grammar]
        removed = _marks(edit.patch.lines("-")) - _marks(rows, len(rows))
        what = "the hidden tests of" if edit.role is Role.TEST else "the fix to"
        traces.append(
            TelltaleLines(edit.path, what, _marks(line for line in each if line not in old), removed, _marks(kept))
        )
    return traces


def _fresh_lines(edit: ParsedFile) -> list[str]:
    """Code only: a licence header, say, is new to the repository and old to the image."""
    had = {mark_of(line) for line in edit.old_text.split("\n")} | {None}
    rows = (line for number, line in edit.added.items() if number in edit.new.code or not edit.new.grammar)
    return [line.strip() for line in rows if mark_of(line) not in had]


def _longest(texts: Iterable[str], most: int) -> list[str]:
    return sorted(set(texts), key=lambda text: (-len(text), text))[:most]


def _marks(texts: Iterable[str], most: int = SAMPLE) -> frozenset[int]:
    return frozenset([mark for text in texts if (mark := mark_of(text)) is not None][:most])


def _objects(study: ParsedChange) -> dict[str, str]:
    [changed] = diffs.entries(study.git, [(study.base, study.merge)])
    blobs = {entry.blobs[-1]: f"the changed {entry.path}" for entry in changed if entry.status != "D" and entry.blobs}
    return blobs | dict.fromkeys((study.merge, *study.change.commits), "the fix's commit")


def _copies(index: Index, traces: list[TelltaleLines]) -> Iterator[str]:
    for trace in traces:
        for file, marks in index.holders(trace.added | trace.removed | trace.kept).items():
            if trace.is_in(file, marks):
                yield f"{file} holds {trace.what} {trace.path}"


def _compiled_copies(index: Index, study: ParsedChange, day: str) -> Iterator[str]:
    """Compiled code has no lines, so a changed class counts if it was built after the fix."""
    for edit in study.sources:
        if member := edit.new.traits.compiled_file(edit.path, edit.new_text):
            for file in index.holders([zlib.crc32(member.encode())]):
                if index.built.get(file, "") >= day and not file.startswith("/testbed/"):
                    yield f"{file} holds {member}, built on {index.built[file]}, after the fix"
