"""The changes that landed on a branch, read from its commit graph."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from swestream_tui.sources import messages
from swestream_tui.sources.git import Git

_FORMAT = "--format=%H%n%P%n%ct%n%at%n%D%n%B"


@dataclass(frozen=True)
class Commit:
    sha: str
    parents: tuple[str, ...]
    committed_at: int
    authored_at: int
    tagged: bool
    message: str


@dataclass(frozen=True)
class Landing:
    """One change as it landed on a branch: a merge, squash, rebased series or direct commit."""

    commits: tuple[Commit, ...]
    """The commit that landed it, then those that it brought in."""
    base: str
    title: str
    number: int | None
    sync: bool = False
    """It only brings one long-lived branch up to date with another."""

    @property
    def head(self) -> Commit:
        return self.commits[0]

    @property
    def on_branch(self) -> tuple[Commit, ...]:
        """Those of its commits that stand on the branch itself."""
        return self.commits[:1] if len(self.head.parents) > 1 else self.commits


def log(git: Git, *revisions: str) -> Iterator[Commit]:
    """The commits, newest first, and never a parent before its child."""
    arguments = ("log", "-z", "--date-order", "--decorate-refs=refs/tags/", _FORMAT, *revisions, "--")
    for record in git.records(*arguments, separator=b"\0"):
        sha, parents, committed, authored, tags, message = record.decode(errors="replace").split("\n", 5)
        yield Commit(sha, tuple(parents.split()), int(committed or 0), int(authored or 0), "tag: " in tags, message)


def landings(commits: Iterable[Commit], tip: str) -> Iterator[Landing]:
    """The changes, newest first. A branch-sync merge is followed by the changes that it carried."""
    stack = [_groups(commits, tip)]
    while stack:
        if not (group := next(stack[-1], None)):
            stack.pop()
            continue
        landing = _landing(group)
        yield landing
        if landing.sync:
            stack += [_groups(group[1:], parent) for parent in landing.head.parents[1:]]


def _landing(group: list[Commit]) -> Landing:
    head = group[0]
    titles = (messages.title_of(commit.message) for commit in (head, *reversed(group[1:])))
    sync = _is_sync(head, group[1:])
    title = messages.subject_of(head.message) if sync else next(filter(None, titles), messages.subject_of(head.message))
    return Landing(tuple(group), head.parents[0] if head.parents else "", title, messages.number_of(head.message), sync)


def _is_sync(head: Commit, side: list[Commit]) -> bool:
    if messages.names_sync(head.message):
        return True
    if len(head.parents) < 2:
        return False
    own = messages.number_of(head.message)
    numbered = {number: commit for commit in side if (number := messages.number_of(commit.message)) not in (None, own)}
    carries_pulls = len(numbered) > 1 or any(len(commit.parents) > 1 for commit in numbered.values())
    return not side or len(head.parents) > 2 or carries_pulls or any(commit.tagged for commit in side)


def _groups(commits: Iterable[Commit], tip: str) -> Iterator[list[Commit]]:
    """Each first-parent commit, with the commits that it brought in. One pass, holding only the open branches.

    First-parent commits are numbered from the tip. Any other commit belongs to the highest number that reaches it.
    """
    groups: dict[int, list[Commit]] = {}
    frontier = {tip: 0}
    expected, number = tip, 0
    for commit in commits:
        if (owner := frontier.pop(commit.sha, None)) is None:
            continue
        if commit.sha == expected:
            owner = number = number + 1
            expected = commit.parents[0] if commit.parents else ""
        groups.setdefault(owner, []).append(commit)
        for parent in commit.parents:
            frontier[parent] = max(frontier.get(parent, 0), owner)
        still_open = min(frontier.values(), default=math.inf)
        while groups and (first := next(iter(groups))) < still_open:
            yield groups.pop(first)
    yield from groups.values()
