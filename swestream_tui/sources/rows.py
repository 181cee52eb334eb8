"""SWE-bench rows as a source. Each row becomes a commit in the mirror, and from there on is a change like any other."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import ChangedFile, Passage, PassageKind, Role
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.found import Found
from swestream_tui.domain.reading import Published, SourceFilters
from swestream_tui.domain.text import count, digest, one_line
from swestream_tui.ecosystems.source_tree import SourceTree
from swestream_tui.sources import diffs, rules
from swestream_tui.sources.git import Git, GitFailed
from swestream_tui.sources.mirror import GIVEN_TESTS, Mirror
from swestream_tui.sources.records import column_key, read_records
from swestream_tui.sources.spec import NAME

_UNDECODED = re.compile("[\ud800-\udfff]")
Tests = Annotated[tuple[str, ...], BeforeValidator(lambda v: json.loads(v or "[]") if isinstance(v, str) else v or ())]
Text = Annotated[str, BeforeValidator(lambda value: value or "")]


def _matching(pattern: str) -> StringConstraints:
    return StringConstraints(strip_whitespace=True, pattern=re.compile(rf"^\s*(?:{pattern})\s*$", re.ASCII))


class Row(BaseModel):
    instance_id: Annotated[str, _matching(r"\w[-\w.]{0,199}")]
    repo: Annotated[str, _matching(NAME)]
    base_commit: Annotated[str, _matching("[0-9a-f]{7,64}")]
    patch: Annotated[str, Field(min_length=1)]
    test_patch: Text = ""
    problem_statement: Text = ""
    hints_text: Text = ""
    created_at: Annotated[datetime | None, BeforeValidator(lambda value: value or None)] = None
    f2p: Tests = Field((), alias="FAIL_TO_PASS")
    p2p: Tests = Field((), alias="PASS_TO_PASS")

    @property
    def time(self) -> int:
        made = self.created_at
        return int(made.replace(tzinfo=made.tzinfo or UTC).timestamp()) if made else 0

    @property
    def labels(self) -> Published:
        return Published(self.f2p, self.p2p)


_FIELDS = {column_key(field.alias or name): field.alias or name for name, field in Row.model_fields.items()}


def holds_rows(path: Path) -> bool:
    """Whether the file holds SWE-bench rows, as opposed to a list of repositories."""
    values = (value for _, value in islice(read_records(path, _is_header), 100))
    return _is_header(list(next((value for value in values if isinstance(value, dict)), {})))


def read_rows(path: Path) -> Iterator[Row | InputError]:
    """A bad row gives an error that names it, and the rest go on. A row that is repeated exactly counts once."""
    seen: dict[str, tuple[str, str]] = {}
    for where, value in read_records(path, _is_header):
        try:
            row = _row(value)
        except InputError as error:
            yield InputError(f"{path}, {where}: {error}")
            continue
        content = digest(repr(row))
        if row.instance_id not in seen:
            seen[row.instance_id] = where, content
            yield row
        elif seen[row.instance_id][1] != content:
            yield InputError(f"{path}, {where}: the id {row.instance_id} is taken by {seen[row.instance_id][0]}.")


def chosen_rows(path: Path, newest: int | None, filters: SourceFilters) -> Iterator[Row | InputError]:
    """The good rows that are within the dates and among their repository's newest. Two passes, to hold no patches."""
    times_by_repo: dict[str, dict[str, int]] = defaultdict(dict)
    undated = 0
    for row in read_rows(path):
        if not isinstance(row, Row):
            continue
        if not row.created_at and (filters.since is not None or filters.until is not None):
            undated += 1
        elif filters.admits(row.time):
            times_by_repo[row.repo][row.instance_id] = row.time
    if undated:
        yield InputError(f"Left out {count(undated, 'row')} of {path}: --since and --until need a created_at.")
    wanted: set[str] = set()
    for times in times_by_repo.values():
        wanted.update(sorted(times, key=times.__getitem__, reverse=True)[:newest])
    yield from (row for row in read_rows(path) if isinstance(row, Row) and row.instance_id in wanted)


def _is_header(cells: list[str]) -> bool:
    return any(column_key(cell) in ("instanceid", "basecommit") for cell in cells)


def _row(value: object) -> Row:
    if isinstance(value, InputError):
        raise value
    if not isinstance(value, dict):
        raise InputError("it is no row: it stands before the table's header, or is no JSON object.")
    if any(isinstance(cell, str) and _UNDECODED.search(cell) for cell in value.values()):
        raise InputError("it is not UTF-8 text. Save the file as UTF-8.")
    value = {_FIELDS.get(column_key(name), name): cell for name, cell in value.items()} | value
    try:
        return Row.model_validate(value)
    except ValidationError as error:
        problem = error.errors()[0]
        causes = {"missing": "is missing", "string_pattern_mismatch": "is not valid"}
        field = problem["loc"][0] if problem["loc"] else "the row"
        raise InputError(f"{field} {causes.get(problem['type'], 'is wrong: ' + problem['msg'])}.") from None


def commit_row(mirror: Mirror, repo: str, row: Row, base: str) -> Found:
    """Commits the row's patches to the mirror. The same row always gives the same commit."""
    time = max(row.time, int(mirror.git.text("log", "-1", "--format=%ct", base, "--")))
    identity = {"NAME": "SWE-Stream", "EMAIL": "swestream@example.invalid", "DATE": f"@{time} +0000"}
    env = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in identity.items()}
    with tempfile.TemporaryDirectory() as folder:
        git = Git(mirror.path, {**mirror.git.env, **env, "GIT_INDEX_FILE": f"{folder}/index"})
        git.run("read-tree", base)
        tests, merge = (_apply(git, row, base, part) for part in ("test_patch", "patch"))
    mirror.git.run("update-ref", GIVEN_TESTS + merge, tests)
    files = [
        ChangedFile(entry.path, Role.SOURCE, entry.status) for entry in diffs.entries(mirror.git, [(tests, merge)])[0]
    ]
    repository = SourceTree(mirror.snapshot(base))
    title, _, text = row.problem_statement.strip().partition("\n")
    number = re.search(r"-(\d{1,9})$", row.instance_id)
    candidate = Candidate(
        *(row.instance_id, repo, merge, base, one_line(title or row.instance_id, 200), time),
        number=int(number[1]) if number else None,
        language=rules.main_language([edit.file for edit in diffs.edits(files, row.patch)], repository)
        or repository.language,
    )
    passages = (
        Passage(PassageKind.ISSUE, text.strip(), title.strip()),
        Passage(PassageKind.COMMENT, row.hints_text, original=False),
    )
    discussion = tuple(passage for passage in passages if passage.text or passage.title)
    return Found(candidate, digest(merge), discussion, tested=bool(row.test_patch.strip()))


def _apply(git: Git, row: Row, base: str, part: str) -> str:
    """Adds one of the row's patches to the index, and commits all that is there."""
    patch: str = getattr(row, part)
    try:
        if patch.strip():
            text = patch if patch.endswith("\n") else patch + "\n"
            git.run("apply", "--cached", "--whitespace=nowarn", stdin=text.encode(errors="replace"))
    except GitFailed as error:
        raise InputError(f"its {part} does not apply to {base[:10]}: {error}") from None
    return git.text("commit-tree", git.text("write-tree", "--missing-ok"), "-p", base, "-m", row.instance_id)
