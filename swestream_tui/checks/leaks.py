"""What a statement must not give away, and where a text does."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from swestream_tui.analysis.parsed_change import ParsedChange, ParsedFile, places
from swestream_tui.domain.candidate import Candidate, StageName
from swestream_tui.domain.change import Change
from swestream_tui.domain.evidence import Need, Secrets
from swestream_tui.domain.outcome import TestLists
from swestream_tui.domain.review import Check, Finding
from swestream_tui.domain.task import Task
from swestream_tui.domain.text import one_line, squeezed

MOST_LINES = 300
_HASH = re.compile(r"(?<![0-9a-zA-Z])[0-9a-f]{7,64}(?![0-9a-zA-Z])")
_DISTINCT_NAME = re.compile(r"[a-z0-9]_[a-zA-Z]|[a-z][A-Z]|^_\w{4}")


@dataclass(frozen=True)
class Leak:
    line: int
    """From 1."""
    what: str
    text: str


def judge(task: Task, secrets: Secrets) -> Finding:
    if leaks := find_leaks(task.statement.text, secrets, task.candidate, task.change):
        message = f"the statement holds {leaks[0].what}: {one_line(leaks[0].text, 100)}"
    else:
        message = "the statement holds no line, private name, hash or link of the fix, and no hidden test's name"
    lines = tuple(dict.fromkeys(leak.line for leak in leaks))
    return Finding(Check.STATEMENT_LEAK, not leaks, message, StageName.DESCRIBE, "statement", lines)


def find_secrets(study: ParsedChange, lists: TestLists, needs: Sequence[Need]) -> Secrets:
    """The lines and names that are new in the fix or the hidden tests, and that a solver has no need to know."""
    # What the tests or the interface say too is how the change is used, not how it is made.
    told = squeezed(
        "".join([*(line for edit in study.tests for line in edit.added.values()), *(n.line for n in needs)])
    )
    lines = [line for edit in study.sources for line in _telling_lines(edit) if squeezed(line) not in told]
    lines = sorted(set(lines), key=lambda line: (-len(line), line))[:MOST_LINES]
    private = {each.name for edit in study.sources for each in edit.declarations if not each.public}
    names = {name for name in private if _DISTINCT_NAME.search(name) and name not in told}
    tests = _test_names(study, lists)
    old = study.on_base([*lines, *names, *tests])
    return Secrets(*(tuple(sorted(set(group) - old)) for group in (lines, names, tests)))


def find_leaks(text: str, secrets: Secrets, candidate: Candidate, change: Change) -> list[Leak]:
    """Each place where a text holds a secret, or the fix's commit or pull request."""
    commits = (candidate.merge_commit, *change.commits)
    own_link = re.compile(rf"/(?:pulls?|merge_requests)/{candidate.number}(?!\d)|(?<![\w&])#{candidate.number}(?!\w)")
    secret_lines = {squeezed(line).rstrip(";{:,"): line for line in secrets.lines}
    leaks = []
    for number, line in enumerate(text.split("\n"), 1):
        found = [("the fix's commit", name) for name in _HASH.findall(line) if any(c.startswith(name) for c in commits)]
        found += [("the fix's pull request", link) for link in own_link.findall(line) if candidate.number]
        tight = squeezed(line)
        found += [("a line of the fix", whole) for part, whole in secret_lines.items() if part in tight]
        found += [("a private name from the fix", name) for name in secrets.names if places(line, name)]
        found += [("a hidden test's name", name) for name in secrets.tests if places(line, name)]
        leaks += [Leak(number, *each) for each in found]
    return leaks


def _telling_lines(edit: ParsedFile) -> Iterator[str]:
    """Added code with some logic in it: no signature, and no line that is only a string."""
    headers = {n for each in edit.declarations if each.parameters is not None or each.is_type for n in each.lines}
    for number, line in edit.added.items():
        bare = re.sub(r"""(["'`])(?:\\.|(?!\1).)*\1""", "''", line[:400])
        inside_string = any(number in literal.lines[1:] for literal in edit.literals)
        logic = len(re.findall(r"\w+", bare)) >= 2 and re.search(r"[(=\[<>]", bare)
        if number in edit.new.code and number not in headers and not inside_string and logic:
            stripped = re.sub(r"\s+(#|//) .*", "", line).strip()
            if len(squeezed(stripped)) >= 18:
                yield stripped[:400]


def _test_names(study: ParsedChange, lists: TestLists) -> set[str]:
    """Identifiers only: a test's title in plain words is what any statement of the behaviour would say."""
    in_ids = {word for test in lists.f2p + lists.p2p for word in re.findall(r"\w+", test)}
    names = {each.name for edit in study.tests for each in edit.declarations} & in_ids
    names |= {name.text for edit in study.tests if edit.new.traits.tests_are_macros for name in edit.names} & in_ids
    names -= {name.text for edit in study.sources for name in edit.new.names}
    files = {posixpath.basename(edit.path) for edit in study.tests if edit.new.grammar and not edit.old_text}
    files -= {posixpath.basename(edit.path) for edit in study.fix}
    return {name for name in names if _DISTINCT_NAME.search(name)} | {file for file in files if "test" in file.lower()}
