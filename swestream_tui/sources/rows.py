"""SWE-bench rows as a source. Each row becomes a commit in the mirror, and from there on is a change like any other."""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, StringConstraints, ValidationError

from swestream_tui.domain.candidate import Candidate
from swestream_tui.domain.change import ChangedFile, Passage, PassageKind, Role
from swestream_tui.domain.errors import InputError
from swestream_tui.domain.found import Found
from swestream_tui.domain.reading import Published, SourceFilters
from swestream_tui.domain.text import digest, one_line
from swestream_tui.ecosystems.repository import Repository
from swestream_tui.sources import diffs, records, rules
from swestream_tui.sources.git import Git, GitFailed
from swestream_tui.sources.mirror import GIVEN_TESTS, Mirror
from swestream_tui.sources.spec import NAME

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


def holds_rows(path: Path) -> bool:
    if not records.is_json(path):
        return False
    first = next((value for _, value in records.json_records(path) if isinstance(value, dict)), {})
    return "instance_id" in first or "base_commit" in first


def read_rows(path: Path) -> Iterator[Row | InputError]:
    for where, value in records.json_records(path):
        try:
            yield (
                InputError(f"{path}, {where}: {value}") if isinstance(value, InputError) else Row.model_validate(value)
            )
        except ValidationError as error:
            problem = error.errors()[0]
            cause = "is not valid" if problem["type"] == "string_pattern_mismatch" else f"is wrong: {problem['msg']}"
            field = problem["loc"][0] if problem["loc"] else "the row"
            yield InputError(f"{path}, {where}: {field} {'is missing' if problem['type'] == 'missing' else cause}.")


def chosen_rows(path: Path, newest: int | None, filters: SourceFilters) -> Iterator[Row]:
    """The good rows that are within the dates and among their repository's newest. Two passes, to hold no patches."""
    dated: dict[str, dict[str, int]] = defaultdict(dict)
    for row in read_rows(path):
        if isinstance(row, Row) and filters.admits(row.time):
            dated[row.repo].setdefault(row.instance_id, row.time)
    wanted = {name for times in dated.values() for name in sorted(times, key=times.__getitem__, reverse=True)[:newest]}
    for row in read_rows(path):
        if isinstance(row, Row) and row.instance_id in wanted:
            wanted.remove(row.instance_id)
            yield row


def commit_row(mirror: Mirror, repo: str, row: Row, base: str) -> Found:
    """The same row always gives the same commit."""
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
    repository = Repository(mirror.snapshot(base))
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
